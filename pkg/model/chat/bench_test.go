package chat_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
)

// cannedTransport answers with no network, so that a benchmark sees only the client's own work.
type cannedTransport struct{}

func (cannedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	_, _ = io.Copy(io.Discard, request.Body)
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}},
		ContentLength: int64(len(chattest.OK.Body)), Body: io.NopCloser(strings.NewReader(chattest.OK.Body)),
	}, nil
}

var benchPrompt = strings.Repeat("orders(id integer, region text, \"status\" text)\n", 50)

func BenchmarkComplete(b *testing.B) {
	p := endpoints.Provider{Endpoint: "http://127.0.0.1:1/v1", Key: chattest.Key}
	client, model, request := chat.NewClientWithTransport(p, cannedTransport{}), chattest.Model(),
		chattest.Question(benchPrompt)
	b.ReportAllocs()
	for b.Loop() {
		if client.Wait(b.Context()) != nil {
			b.Fatal("no turn")
		}
		if _, err := client.Complete(b.Context(), model, request); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkTypedCall makes the same call through openai-go's own request and response types, for comparison.
func BenchmarkTypedCall(b *testing.B) {
	service := openai.NewChatCompletionService(option.WithBaseURL("http://127.0.0.1:1/v1"),
		option.WithAPIKey(chattest.Key),
		option.WithHTTPClient(&http.Client{Transport: cannedTransport{}}))
	params := openai.ChatCompletionNewParams{
		Model: "acme/m1", MaxTokens: openai.Int(700), Temperature: openai.Float(0),
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage("Write SQL."), openai.UserMessage(benchPrompt),
		},
		ResponseFormat: openai.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{
				Name: "query", Strict: openai.Bool(true), Schema: chattest.QuerySchema.JSON(),
			},
		}},
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := service.New(b.Context(), params); err != nil {
			b.Fatal(err)
		}
	}
}
