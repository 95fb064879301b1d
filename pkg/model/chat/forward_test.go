package chat_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
)

const (
	hello     = `"messages":[{"role":"user","content":"Hi"}]`
	openChunk = `{"choices":[{"delta":{"role":"assistant","content":""}}]}`
	textChunk = `{"choices":[{"delta":{"content":"Hello"}}],"usage":null}`
	toolChunk = `{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"sql","arguments":"{\"q\""}}]}}]}`
	argsChunk = `{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]},` +
		`"finish_reason":"tool_calls"}]}`
	usageChunk = `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":4}}`
)

func forward(t *testing.T, client *chat.Client, body string) (result chat.Forwarded, chunks []string, err error) {
	t.Helper()
	request, err := chat.ParseForwardRequest([]byte(body))
	if err != nil {
		t.Fatal(err)
	}
	request.MaxOutputTokens = 700
	result, err = client.Forward(t.Context(), chattest.Model(), request, func(chunk []byte) {
		chunks = append(chunks, string(chunk))
	})
	return result, chunks, err
}

func TestForwardAppliesTheRunsSettings(t *testing.T) {
	client, server := chattest.Connect(t, endpoints.Provider{Preset: "deepseek", Thinking: "off"},
		chattest.Always(chattest.OK))
	result, _, err := forward(t, client,
		`{"model":"dear","models":["dearer"],`+hello+`,"max_completion_tokens":9999,"n_predict":-1,"temperature":0.5,
		"thinking":{"type":"enabled"},"tools":[{"type":"function","function":{"name":"sql"}}],"stop":null,
		"response_format":{"type":"json_schema","json_schema":{"schema":{"type": "object"}}}}`)
	if err != nil || string(result.Body) != chattest.OK.Body || result.Usage.Tokens() != 120 {
		t.Errorf("got %+v, %v", result, err)
	}
	const want = `{"model":"acme/m1","messages":[{"role":"user","content":"Hi\n\nReply with one JSON object, ` +
		`and nothing else. {\"type\":\"object\"}"}],` +
		`"response_format":{"type":"json_object"},"tools":[{"type":"function","function":{"name":"sql"}}],` +
		`"max_tokens":700,"temperature":0.5,"thinking":{"type":"disabled"}}`
	if got := server.Requests()[0].Body; got != want {
		t.Errorf("sent\n%s\nwant\n%s", got, want)
	}
}

func TestParseForwardRequestRefuses(t *testing.T) {
	for _, body := range []string{
		``, `[]`, `null`, `{"messages":[]}`, `{"messages":"Hi"}`, `{` + hello + `,"n":2}`,
		`{` + hello + `,"temperature":1e999}`,
		`{` + hello + `,"tools":[{"type":"web_search"}]}`, `{"messages":[{"role":"user","content":[{"type":"image_url"}]}]}`,
	} {
		if _, err := chat.ParseForwardRequest([]byte(body)); err == nil {
			t.Errorf("took %s", body)
		}
	}
}

func TestForwardStreams(t *testing.T) {
	whole := []string{openChunk, textChunk, toolChunk, argsChunk, usageChunk}
	client, server := chattest.Connect(t, endpoints.Provider{},
		chattest.Always(chattest.Response{Body: ": keep-alive\n\n", Events: append(whole, "[DONE]")}))
	for options, want := range map[string][]string{`{"include_usage":true}`: whole, `{"include_usage":false}`: whole[:4]} {
		result, chunks, err := forward(t, client, `{`+hello+`,"stream":true,"stream_options":`+options+`}`)
		if err != nil || !slices.Equal(chunks, want) {
			t.Errorf("got %q, %v", chunks, err)
		}
		if result.Content != "Hello" || result.ToolCalls != `sql {"q":1}` || result.Usage.Tokens() != 13 ||
			result.Usage.GetIncomplete() {
			t.Errorf("got %+v", result)
		}
	}
	for _, request := range server.Requests() {
		if !request.Get("stream_options.include_usage").Bool() {
			t.Errorf("usage was not asked for: %s", request.Body)
		}
	}
}

func TestForwardNamesABrokenStream(t *testing.T) {
	const limited = `{"error":{"code":429,"message":"Busy ` + chattest.Key + `"}}`
	for name, c := range map[string]struct {
		response chattest.Response
		want     chat.Kind
		chunks   int
	}{
		"refused":              {chattest.Failure(429, "", "Busy"), chat.Refused, 0},
		"refused in the event": {chattest.Response{Events: []string{openChunk, limited}}, chat.Refused, 0},
		"refused too late":     {chattest.Response{Events: []string{textChunk, limited}}, chat.Lost, 1},
		"ends early":           {chattest.Response{Events: []string{textChunk}}, chat.Lost, 1},
		"reset":                {chattest.Response{Events: []string{textChunk, usageChunk}, Drop: true}, chat.Lost, 1},
	} {
		client, _ := chattest.Connect(t, endpoints.Provider{}, chattest.Always(c.response))
		result, chunks, err := forward(t, client, `{`+hello+`,"stream":true}`)
		if chat.KindOf(err) != c.want || len(chunks) != c.chunks || result.Usage.GetIncomplete() != (c.want == chat.Lost) ||
			strings.Contains(err.Error(), chattest.Key) {
			t.Errorf("%s: got %q, %v, %v", name, chunks, result.Usage, err)
		}
	}
}

func TestForwardPassesChunksOnAsTheyCome(t *testing.T) {
	seen := make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "data: %s\n\n", textChunk)
		_ = http.NewResponseController(w).Flush()
		<-seen
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}))
	defer server.Close()
	client := chat.NewClient(endpoints.Provider{Endpoint: server.URL})
	defer client.Close()
	request, _ := chat.ParseForwardRequest([]byte(`{` + hello + `,"stream":true}`))
	if _, err := client.Forward(t.Context(), chattest.Model(), request, func([]byte) { seen <- struct{}{} }); err != nil {
		t.Error(err)
	}
}

func TestForwardStreamsFromAServerThatDoesNot(t *testing.T) {
	client, _ := chattest.Connect(t, endpoints.Provider{},
		chattest.Always(chattest.With(chattest.OK, "choices.0.message.tool_calls", "[\n"+`{"function":{"name":"sql"}}]`)))
	_, chunks, err := forward(t, client, `{`+hello+`,"stream":true}`)
	if err != nil || len(chunks) != 1 || strings.Contains(chunks[0], "\n") ||
		gjson.Get(chunks[0], "choices.0.delta.content").Str != chattest.Answer ||
		gjson.Get(chunks[0], "choices.0.delta.tool_calls.0.index").Raw != "0" {
		t.Errorf("got %q, %v", chunks, err)
	}
}
