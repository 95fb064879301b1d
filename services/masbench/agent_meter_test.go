package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

var streamed = []string{
	`{"choices":[{"index":0,"delta":{"role":"assistant",` +
		`"tool_calls":[{"index":0,"id":"c","function":{"name":"look","arguments":"{}"}}]}}]}`,
	`{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}`,
	`{"choices":[],"usage":{"prompt_tokens":311,"completion_tokens":17}}`,
	"[DONE]",
}

// byWord is a model that does what the question says.
func byWord() chattest.Script {
	var lost atomic.Bool
	return func(request chattest.Request) chattest.Response {
		switch word := strings.TrimPrefix(request.Get("messages.0.content").Str, "Question: "); {
		case word == "lose once" && !lost.Swap(true), word == "lose":
			return chattest.Response{Drop: true}
		case word == "break off":
			return chattest.Response{Events: streamed[:1], Drop: true}
		case word == "no usage":
			return chattest.Response{Body: `{"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}`}
		case word == "cut":
			return chattest.Response{Body: strings.Replace(chattest.Completion("hi", 100, 700).Body, `"stop"`, `"length"`, 1)}
		case word == "overflow":
			return chattest.Failure(http.StatusBadRequest, "context_length_exceeded", "Too long for "+agentsProviderKey)
		case request.Get("stream").Bool():
			return chattest.Response{Events: streamed}
		}
		return chattest.Completion("hi", 1009, 23)
	}
}

func TestAnAgentsTokensAreTheUpstreams(t *testing.T) {
	model := startModel(t, byWord())
	s, _ := runAgents(t, model.URL, map[string]agentCase{
		"plain": {func(v visit) string {
			v.expects(200, `"hi"`)(v.chat("forced",
				`, "model": "dearer", "max_tokens": 99999, "n_predict": 99999, "best_of": 9`))
			v.expects(400, "n must be 1")(v.chat("many", `, "n": 2`))
			v.expects(400, "functions")(v.chat("search", `, "tools": [{"type": "web_search"}]`))
			v.expects(400, "must be text")(v.post(v.completions(),
				`{"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}`))
			v.expects(404, "chat/completions")(v.post(v.trial.Get("base_url").Str+"/embeddings", "{}"))
			return rightAnswer
		}, []string{"outcome", "success", "calls", "1", "input_tokens", "1009", "output_tokens", "23"}},
		"streamed": {func(v visit) string {
			v.expects(200, `"tool_calls"}]}`+"\n\ndata: [DONE]")(v.chat("a", `, "stream": true`))
			v.expects(200, "311")(v.chat("b", `, "stream": true, "stream_options": {"include_usage": true}`))
			return rightAnswer
		}, []string{"outcome", "success", "calls", "2", "input_tokens", "622", "output_tokens", "34"}},
		"escaped": {func(v visit) string {
			// These are 20,000 bytes of text, which fit. Their 60,000 bytes of escapes would not.
			v.expects(200, "hi")(v.chat(strings.Repeat(`\u044f`, 10000), ""))
			return rightAnswer
		}, []string{"outcome", "success"}},
		"unmetered": {func(visit) string { return rightAnswer },
			[]string{"outcome", "success", "calls", "0", "input_tokens", "", "cost_usd", "", "usage_complete", "false"}},
		"no-usage": {func(v visit) string {
			v.expects(200, "hi")(v.chat("no usage", ""))
			v.expects(200, "hi")(v.chat("more", ""))
			return rightAnswer
		}, []string{"outcome", "success", "calls", "2", "usage_complete", "false"}},
		"lost-once": {func(v visit) string {
			v.expects(200, "hi")(v.chat("lose once", ""))
			return rightAnswer
		}, []string{"outcome", "success", "calls", "1", "known_tokens", "1032", "usage_complete", "false"}},
		"lost": {func(v visit) string {
			v.expects(400, "provider_error")(v.chat("lose", ""))
			return v.crash()
		}, []string{"outcome", "provider_error"}},
		"broken-stream": {func(v visit) string {
			status, reply := v.chat("break off", `, "stream": true`)
			if v.expects(200, `data: {"error"`)(status, reply); strings.Count(reply, "look") != 1 {
				t.Errorf("a stream that had begun was made again: %s", reply)
			}
			return v.crash()
		}, []string{"outcome", "provider_error", "usage_complete", "false"}},
		"cut": {func(v visit) string {
			v.expects(200, `"length"`)(v.chat("cut", ""))
			return v.crash()
		}, []string{"outcome", "truncated", "output_tokens", "700"}},
		"recovers": {func(v visit) string {
			v.expects(400, "Too long for [key]")(v.chat("overflow", ""))
			v.expects(200, "hi")(v.chat("shorter", ""))
			return rightAnswer
		}, []string{"outcome", "success", "input_tokens", "1009"}},
	}, "--input-price", "1", "--output-price", "1")

	for _, request := range roleRequests(model) {
		if request.Get("model").Str != "m" ||
			request.Get("max_tokens").Int()+request.Get("max_completion_tokens").Int() != 700 ||
			strings.Contains(request.Body, "9999") || strings.Contains(request.Body, "best_of") {
			t.Errorf("the provider was sent %.300s", request.Body)
		}
	}
	if results := s.read("out/results.json"); !strings.Contains(results, "Question: forced") ||
		!strings.Contains(results, "look {}") {
		t.Error("results.json lacks a request or a tool call")
	}
}

func TestAStreamThatTheAgentDropsIsMeteredOrMarked(t *testing.T) {
	dropped := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(strings.NewReader(string(body))); !gjson.GetBytes(body, "stream").Bool() {
			chattest.Script(scripted).ServeHTTP(w, r)
			return
		}
		chattest.Always(chattest.Response{Events: streamed[:1]}).ServeHTTP(w, r)
		if strings.Contains(string(body), "never ends") {
			<-r.Context().Done()
			return
		}
		<-dropped
		fmt.Fprint(w, "data: "+strings.Join(streamed[1:], "\n\ndata: ")+"\n\n")
	}))
	t.Cleanup(model.Close)
	// The first chunk must come while the provider is still writing.
	readOneChunk := func(v visit, text string) {
		response := v.open(v.completions(), chatBody(text, `, "stream": true`))
		defer response.Body.Close()
		line, _ := bufio.NewReader(response.Body).ReadString('\n')
		v.expects(200, "look")(response.StatusCode, line)
	}
	runAgents(t, model.URL+"/v1", map[string]agentCase{
		"drops": {func(v visit) string {
			readOneChunk(v, "ends")
			close(dropped)
			return rightAnswer
		}, []string{"outcome", "success", "input_tokens", "311", "output_tokens", "17"}},
		"leaves": {func(v visit) string {
			readOneChunk(v, "never ends")
			return rightAnswer
		}, []string{"outcome", "success", "calls", "1", "usage_complete", "false"}},
	})
}

// atOnce makes calls in parallel, and counts those that were answered.
func atOnce(v visit, calls int, text string) int {
	var group sync.WaitGroup
	var answered atomic.Int32
	for range calls {
		group.Go(func() {
			if status, reply := v.chat(text, ""); status == http.StatusOK {
				answered.Add(1)
			} else {
				v.expects(http.StatusPaymentRequired, `"code":"budget"`)(status, reply)
			}
		})
	}
	group.Wait()
	return int(answered.Load())
}

func TestTheBudgetHoldsUnderParallelCalls(t *testing.T) {
	var dense sync.WaitGroup
	dense.Add(2)
	model := startModel(t, func(request chattest.Request) chattest.Response {
		switch {
		case strings.Contains(request.Body, "dear"):
			return chattest.Completion("hi", 200, 700)
		case strings.Contains(request.Body, "dense"):
			dense.Done()
			dense.Wait()
			return chattest.Completion("hi", 3000, 1)
		}
		return chattest.Completion("hi", 10, 1)
	})
	answers := func(calls int, text string, want int) func(visit) string {
		return func(v visit) string {
			if got := atOnce(v, calls, text); got != want {
				t.Errorf("%d of %d %s calls were answered, want %d", got, calls, text, want)
			}
			return rightAnswer
		}
	}
	runAgents(t, model.URL, map[string]agentCase{
		// Only four reserves fit at once, so the others must wait their turn.
		"thrifty": {answers(12, "cheap", 12), []string{"outcome", "success", "calls", "12", "known_tokens", "132"}},
		"calls": {answers(40, "cheap", 12), []string{
			"outcome", "budget", "first_success", "false", "calls", "12", "usage_complete", "true",
		}},
		"tokens": {answers(40, "dear", 4), []string{"outcome", "budget", "known_tokens", "3600", "usage_complete", "true"}},
		"dense":  {answers(2, "dense", 2), []string{"outcome", "budget", "known_tokens", "6002"}},
		"deaf": {func(v visit) string {
			for v.ctx.Err() == nil {
				v.chat("cheap", "")
			}
			return ""
		}, []string{"outcome", "budget", "calls", "12"}},
		"huge": {func(v visit) string {
			v.chat(strings.Repeat("x", 2<<20), "")
			return rightAnswer
		}, []string{"outcome", "budget", "calls", "0"}},
	}, "--max-tokens", "4000")
}

func TestWaitingOnARateLimitIsNotTheAgentsTime(t *testing.T) {
	const limit = 2
	var refused atomic.Bool
	model := startModel(t, func(chattest.Request) chattest.Response {
		if refused.Swap(true) {
			return chattest.Completion("hi", 10, 1)
		}
		refusal := chattest.Failure(http.StatusTooManyRequests, "rate_limit_exceeded", "Slow down.")
		refusal.Header = http.Header{"Retry-After": {strconv.Itoa(limit + 1)}}
		return refusal
	})
	_, trials := runAgents(t, model.URL, map[string]agentCase{
		"waits": {func(v visit) string {
			v.expects(200, "hi")(v.chat("a", ""))
			return rightAnswer
		}, []string{"outcome", "success", "calls", "1", "usage_complete", "true"}},
		"hangs": {func(v visit) string {
			<-v.ctx.Done()
			return ""
		}, []string{"outcome", "budget"}},
	}, "--max-seconds", strconv.Itoa(limit))
	for agent, column := range map[string]string{"waits": "queue_seconds", "hangs": "seconds"} {
		if got, _ := time.ParseDuration(trials[agent][column] + "s"); got < limit*time.Second {
			t.Errorf("%s of %s is %s, want at least %d s", column, agent, got, limit)
		}
	}
}
