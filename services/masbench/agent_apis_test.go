package main

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
)

func (v visit) responses() *responses.ResponseService {
	return new(responses.NewResponseService(
		option.WithBaseURL(v.trial.Get("base_url").Str), option.WithAPIKey(v.trial.Get("token").Str)))
}

func responsesInput(text string) responses.ResponseNewParams {
	return responses.ResponseNewParams{
		Model: "dearer", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Question: " + text)},
	}
}

// anthropic sends a request as Anthropic's clients do. With no body it is a GET.
func (v visit) anthropic(key, path, body string) (status int, reply string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	address := strings.TrimSuffix(v.trial.Get("base_url").Str, "/v1") + path
	request, _ := http.NewRequestWithContext(v.ctx, method, address, strings.NewReader(body))
	request.Header = http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (v visit) message(text, more string) (status int, reply string) {
	return v.anthropic(v.trial.Get("token").Str, "/v1/messages?beta=true", chatBody(text, more))
}

func TestResponsesAndMessagesAreMeteredAsChatCompletionsAre(t *testing.T) {
	model := startModel(t, byWord())
	metered := []string{"outcome", "success", "calls", "2", "input_tokens", "1320", "output_tokens", "40"}
	s, _ := runAgents(t, model.URL, map[string]agentCase{
		"responses": {func(v visit) string {
			first, err := v.responses().New(v.ctx, responsesInput("first"))
			if err != nil || first.OutputText() != "hi" || first.Usage.TotalTokens != 1032 {
				t.Errorf("got %v, %v", first, err)
				return ""
			}
			next := responsesInput("second")
			next.PreviousResponseID = openai.String(first.ID)
			events := v.responses().NewStreaming(v.ctx, next)
			var last responses.Response
			for events.Next() {
				last = events.Current().Response
			}
			v.expects(0, `"name":"look"`)(0, last.RawJSON())
			v.expects(0, `"total_tokens":328`)(0, last.RawJSON())

			next.Tools = []responses.ToolUnionParam{responses.ToolParamOfWebSearch(responses.WebSearchToolTypeWebSearch)}
			_, err = v.responses().New(v.ctx, next)
			if refusal, ok := errors.AsType[*openai.Error](err); !ok || refusal.Code != "invalid_request" {
				t.Errorf("a hosted tool gave %v", err)
			}
			v.expects(200, `"input_tokens":`)(v.post(v.trial.Get("base_url").Str+"/responses/input_tokens", `{"input": "a"}`))
			return rightAnswer
		}, metered},
		"responses-cut": {func(v visit) string {
			if reply, err := v.responses().New(v.ctx, responsesInput("cut")); err != nil || reply.Status != "incomplete" {
				t.Errorf("got %v, %v", reply, err)
			}
			return v.crash()
		}, []string{"outcome", "truncated", "output_tokens", "700"}},
		"responses-broken": {func(v visit) string {
			events := v.responses().NewStreaming(v.ctx, responsesInput("break off"))
			for events.Next() {
				v.expects(0, `"in_progress"`)(0, events.Current().RawJSON())
			}
			if events.Err() == nil {
				t.Error("a broken stream gave no error")
			}
			return v.crash()
		}, []string{"outcome", "provider_error", "usage_complete", "false"}},
		"messages": {func(v visit) string {
			token := v.trial.Get("token").Str
			v.expects(200, `"text":"hi"`)(v.message("a", `, "model": "dearer", "max_tokens": 99999`))
			v.expects(200, `"input_tokens":311`)(v.post(v.trial.Get("base_url").Str+"/messages",
				chatBody("by bearer token", `, "stream": true`)))
			v.expects(200, `{"input_tokens":`)(v.anthropic(token, "/v1/messages/count_tokens", chatBody("a", "")))
			v.expects(200, `"has_more":false`)(v.anthropic(token, "/v1/models", ""))
			v.expects(200, `"display_name":"m"`)(v.anthropic(token, "/v1/models/dearer", ""))
			v.expects(400, `"type":"error"`)(v.anthropic(token, "/messages", "{}"))
			v.expects(400, "Too long for [key]")(v.anthropic(token, "/v1/v1/messages", chatBody("overflow", "")))
			v.expects(401, "authentication_error")(v.anthropic("wrong", "/v1/messages", chatBody("a", "")))
			v.expects(404, "not_found_error")(v.anthropic(token, "/v1/files", ""))
			return rightAnswer
		}, []string{"outcome", "success", "input_tokens", "1320", "output_tokens", "40"}},
		"messages-broken": {func(v visit) string {
			v.expects(200, "event: error\n")(v.message("break off", `, "stream": true`))
			return v.crash()
		}, []string{"outcome", "provider_error", "usage_complete", "false"}},
		"messages-budget": {func(v visit) string {
			v.expects(402, "billing_error")(v.message(strings.Repeat("x", 1<<19), ""))
			return rightAnswer
		}, []string{"outcome", "budget", "calls", "0"}},
	})
	for _, request := range roleRequests(model) {
		if request.Get("model").Str != "m" || strings.Contains(request.Body, "9999") {
			t.Errorf("the provider was sent %.300s", request.Body)
		}
	}
	requests := gjson.Get(s.read("out/results.json"), `trials.#(variant=="responses").exchanges.#.raw_request`)
	if got := gjson.Get(requests.Get("1").Str, "messages.#.content").Raw; got !=
		`["Question: first","hi","Question: second"]` {
		t.Errorf("the record of a call that follows another is %s", requests)
	}
}
