package llm

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/model/llm/llmtest"
	"github.com/masbench/masbench/proto/pb"
)

var fine = llmtest.Completion(mockAnswer, 100, 20)

func TestBytesSent(t *testing.T) {
	const messages = `{"model":"acme/m1","messages":[{"role":"system","content":"Schema. ` +
		`Write SQL.NOTE"},{"role":"user","content":"\"Выручка\"\n"}]`
	const note = `\n\nReply with one JSON object of this shape, and nothing else:\n{\"why\": string, \"sql\": string, ` +
		`\"chart\": \"line\" | \"bar\"}`
	const format = `,"response_format":{"type":"json_schema","json_schema":{"name":"query","strict":true,"schema":{"properties":{` +
		`"why":{"type":"string"},"sql":{"type":"string"},"chart":{"type":"string","enum":["line","bar"]}},` +
		`"additionalProperties":false,"type":"object","required":["why","sql","chart"]}}}`
	plain, noted := strings.Replace(messages, "NOTE", "", 1), strings.Replace(messages, "NOTE", note, 1)
	for _, c := range []struct {
		provider Provider
		want     string
	}{
		{Provider{Preset: "openai"}, plain + format + `,"max_completion_tokens":700,"temperature":0}`},
		{Provider{Preset: "deepseek", Thinking: "off"}, noted +
			`,"response_format":{"type":"json_object"},"max_tokens":700,"temperature":0,"thinking":{"type":"disabled"}}`},
		{Provider{JSONMode: "none", OmitTemperature: true}, noted + `,"max_tokens":700}`},
		{
			Provider{Preset: "openrouter", Upstream: "groq", Temperature: new(0.6),
				ExtraBody: `{"plugins":null,"provider":{"zdr":true}}`},
			plain + format +
				`,"max_tokens":700,"temperature":0.6,"provider":{"allow_fallbacks":false,"order":["groq"],"require_parameters":true,"zdr":true}}`,
		},
	} {
		client, server := serve(t, c.provider, llmtest.Always(fine))
		request := testRequest("\"Выручка\"\n")
		request.Brief, request.Messages[0].AfterBrief = "Schema. ", true
		if _, err := client.Complete(t.Context(), testModel(), request); err != nil {
			t.Fatal(err)
		}
		if got := server.Requests()[0]; got.Body != c.want || got.Path != "/v1/chat/completions" ||
			got.Header.Get("Content-Type") != "application/json" {
			t.Errorf("sent to %s\n%s\nwant\n%s", got.Path, got.Body, c.want)
		}
	}
}

func TestNothingAmbientIsSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient")
	server := llmtest.Start(t, llmtest.Always(fine))
	client := NewClient(Provider{Endpoint: server.URL + "?api-version=1"})
	defer client.Close()
	if _, err := client.Complete(t.Context(), testModel(), testRequest("?")); err != nil {
		t.Fatal(err)
	}
	got := server.Requests()[0]
	for name, values := range got.Header {
		if name == "Authorization" || strings.Contains(values[0], "ambient") {
			t.Errorf("sent %s: %s", name, values)
		}
	}
	if got.Query != "api-version=1" {
		t.Errorf("the query is %q", got.Query)
	}
}

func TestFailuresAreNamed(t *testing.T) {
	raw := func(status int, body string) llmtest.Response { return llmtest.Response{Status: status, Body: body} }
	wait := func(r llmtest.Response, name, value string) llmtest.Response {
		r.Header = http.Header{name: {value}, "Date": {"Mon, 01 Jan 2024 10:00:00 GMT"}}
		return r
	}
	finish := func(reason string) llmtest.Response { return with(fine, "choices.0.finish_reason", `"`+reason+`"`) }
	limited := llmtest.Failure(429, "rate_limit_exceeded", "Slow down.")
	for name, c := range map[string]struct {
		response llmtest.Response
		want     cause
		billed   bool
		wait     time.Duration
		quotes   string
	}{
		"seconds": {response: wait(limited, "Retry-After",
			"1.5"), want: rateLimited, wait: 1500 * time.Millisecond, quotes: "Slow down."},
		"milliseconds": {response: wait(limited, "Retry-After-Ms", "20"), want: rateLimited, wait: 20 * time.Millisecond},
		"date": {
			response: wait(limited, "Retry-After", "Mon, 01 Jan 2024 10:00:07 GMT"), want: rateLimited, wait: 7 * time.Second,
		},
		"nonsense wait":  {response: wait(limited, "Retry-After", "NaN"), want: rateLimited},
		"an hour's wait": {response: wait(limited, "Retry-After", "3600"), want: noQuota, wait: time.Hour, quotes: "1h0m0s"},
		"credit held":    {response: wait(raw(402, "{}"), "Retry-After", "2"), want: rateLimited, wait: 2 * time.Second},
		"quota by type":  {response: raw(429, `{"error":{"message":"No.","type":"insufficient_quota"}}`), want: noQuota},
		"spend limit":    {response: llmtest.Failure(429, "project_spend_limit_exceeded", "No."), want: noQuota},
		"over the minute": {response: llmtest.Failure(429, "rate_limit_exceeded",
			"Request too large for m1 on tokens per min"), want: badRequest},
		"Gemini's minute": {
			response: raw(429, `[{"error":{"code":429,"message":"You exceeded your current `+
				`quota","details":[{"violations":[{"quotaId":"RequestsPerMinute"}]},{"retryDelay":"9s"}]}}]`),
			want: rateLimited, wait: 9 * time.Second,
		},
		"Gemini's day": {
			response: raw(429,
				`[{"error":{"code":429,"message":"Quota","details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}]`),
			want: noQuota,
		},
		"loading": {response: numericShape(503, "unavailable_error", "Loading model"), want: overloaded},
		"529":     {response: raw(529, ""), want: overloaded},
		"proxy page": {
			response: raw(502, "<html>\n<h1>Oops</h1></html>"), want: serverFailed, billed: true, quotes: "Bad Gateway",
		},
		"timeout": {response: raw(408, ""), want: serverFailed, billed: true},
		"text error": {
			response: raw(400, `{"error":"Invalid tool_choice"}`), want: badRequest, quotes: "Invalid tool_choice",
		},
		"detail": {
			response: raw(422, `{"detail":[{"msg":"field required"}]}`), want: badRequest, quotes: "field required",
		},
		"template": {
			response: numericShape(500, "server_error", "System message must be at the beginning."), want: badTemplate,
		},
		"old overflow": {response: numericShape(500, "exceed_context_size_error", "too long"), want: overflow},
		"moderation":   {response: numericShape(403, "", "Your input was flagged"), want: filtered},
		"redirect": {
			response: llmtest.Response{Status: 307, Header: http.Header{"Location": {"/elsewhere?key=" + testKey}}},
			want:     misdirected, quotes: "/elsewhere",
		},
		"noisy": {
			response: raw(400, "\x1b[2J\n"+strings.Repeat("é", 195)+testKey+strings.Repeat("é", 1<<20)), want: badRequest,
		},
		"429 in a 200": {response: raw(200,
			`{"error":{"code":429,"message":"Upstream","metadata":{"raw":"busy"}}}`), want: rateLimited, quotes: "busy"},
		"name in a 200":  {response: raw(200, `{"error":{"code":"rate_limit_exceeded"}}`), want: rateLimited},
		"array in a 200": {response: raw(200, arrayShape(503, "UNAVAILABLE", "Busy").Body), want: overloaded},
		"flat in a 200":  {response: raw(200, flatShape(400, "", longContext.message).Body), want: overflow},
		"text in a 200":  {response: raw(200, `{"error":"It broke"}`), want: serverFailed, billed: true},
		"choice's error": {response: with(finish("error"), "choices.0.error",
			`{"code":502,"message":"Died"}`), want: serverFailed, billed: true, quotes: "Died"},
		"never begun": {response: raw(200, "\n\n\n"), want: overloaded},
		"no choices":  {response: with(fine, "choices", "[]"), want: unreadable, billed: true},
		"a page":      {response: raw(200, "<html>"+testKey), want: unreadable, billed: true},
		"reset":       {response: llmtest.Response{Drop: true}, want: brokenOff, billed: true},
		"reset midway": {
			response: llmtest.Response{Body: strings.Repeat(" ", 1<<16), Drop: true}, want: brokenOff, billed: true,
		},
		"huge":        {response: raw(200, strings.Repeat(" ", maxReplyBytes+1)), want: tooLarge, billed: true},
		"cut off":     {response: finish("length"), want: cutOff, billed: true},
		"filter":      {response: finish("content_filter"), want: filtered, billed: true},
		"no resource": {response: finish("insufficient_system_resource"), want: serverFailed, billed: true},
		"declined": {
			response: with(fine, "choices.0.message", `{"content":null,"refusal":"I can't."}`), want: filtered, billed: true,
		},
		"ignored cap": {response: llmtest.Completion(mockAnswer, 100, 900), want: capIgnored, billed: true},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := serve(t, Provider{}, llmtest.Always(c.response))
			reply, err := client.Complete(t.Context(), testModel(), testRequest("?"))
			got := wantCause(t, err, c.want)
			if got.Kind != c.want.kind || got.Billed != c.billed || got.RetryAfter != c.wait ||
				!strings.Contains(got.Message, c.quotes) || !utf8.ValidString(got.Message) {
				t.Errorf("got %+v", got)
			}
			if free := proto.Equal(reply.Usage, &pb.Usage{}); free == c.billed {
				t.Errorf("usage is %v", reply.Usage)
			}
			if sent := len(server.Requests()); sent != 1 {
				t.Errorf("made %d attempts", sent)
			}
		})
	}
}

func TestConnectionFailures(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	plain, untrusted := httptest.NewServer(nil), httptest.NewTLSServer(nil)
	defer plain.Close()
	defer untrusted.Close()
	for endpoint, want := range map[string]cause{
		closed.URL: unreachable, untrusted.URL: misdirected,
		strings.Replace(plain.URL, "http", "https", 1):     misdirected,
		strings.Replace(untrusted.URL, "https", "http", 1): misdirected,
	} {
		client := NewClient(Provider{Endpoint: endpoint})
		_, err := client.Complete(t.Context(), testModel(), testRequest("?"))
		if wantCause(t, err, want).Billed {
			t.Errorf("%v is billed", err)
		}
		client.Close()
	}
}

func TestCancellationIsTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	client, _ := serve(t, Provider{}, func(llmtest.Request) llmtest.Response {
		cancel()
		<-returned
		return fine
	})
	defer close(returned)
	if reply, err := client.Complete(ctx, testModel(), testRequest("?")); !errors.Is(err, context.Canceled) ||
		!reply.Usage.GetIncomplete() {
		t.Errorf("in flight: got %v, %v", reply.Usage, err)
	}
	if reply, err := client.Complete(ctx, testModel(), testRequest("?")); !errors.Is(err, context.Canceled) ||
		reply.Usage.GetIncomplete() {
		t.Errorf("before sending: got %v, %v", reply.Usage, err)
	}
}

func TestRepliesAreFitToStore(t *testing.T) {
	for content, want := range map[string]string{
		"\"a\xffb " + testKey + `"`: "a\uFFFDb [key]",
		`[{"type":"thinking","text":"hm"},{"type":"text","text":"a"},{"type":"text","text":"b"}]`: "ab",
		"null": "",
	} {
		response := with(fine, "choices.0.message.content", content, "error", "null", "choices.0.finish_reason", "null")
		if want == "" {
			response = with(response, "choices.0.finish_reason", `"stop"`)
		}
		client, _ := serve(t, Provider{}, llmtest.Always(response))
		if reply, err := client.Complete(t.Context(), testModel(), testRequest("?")); err != nil || reply.Content != want {
			t.Errorf("got %q, %v; want %q", reply.Content, err, want)
		}
	}
}

func TestAnEmptyReplyThatTheModelDidNotWriteIsLost(t *testing.T) {
	empty := llmtest.Completion("", 50, 1)
	for _, response := range []llmtest.Response{
		with(empty, "choices.0.finish_reason", "null"), llmtest.Completion("", 50, 0),
	} {
		client, _ := serve(t, Provider{}, llmtest.Always(response))
		if _, err := client.Complete(t.Context(), testModel(), testRequest("?")); KindOf(err) != Lost {
			t.Errorf("%s gives %v, want a lost call", response.Body, err)
		}
	}
}

func TestConnectionsAreReused(t *testing.T) {
	const callers = 200
	var opened atomic.Int32
	var arrived sync.WaitGroup
	server := httptest.NewUnstartedServer(llmtest.Script(func(llmtest.Request) llmtest.Response {
		arrived.Done()
		arrived.Wait()
		return fine
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	client := NewClient(Provider{Endpoint: server.URL})
	defer client.Close()
	for range 3 {
		arrived.Add(callers)
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				if _, err := client.Complete(t.Context(), testModel(), testRequest("?")); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	}
	if opened.Load() > callers+callers/10 {
		t.Errorf("%d callers opened %d connections", callers, opened.Load())
	}
}

func TestBoundsGoOnlyToServersThatTakeThem(t *testing.T) {
	type bounded struct {
		Notes []string `json:"notes" jsonschema:"maxItems=2"`
		Why   string   `json:"why" jsonschema:"maxLength=9"`
	}
	for preset, want := range map[string]int{"llama.cpp": 2, "ollama": 2, "anthropic": 0, "openai": 0, "": 0} {
		format := responseFormat(&pb.Wire{Preset: preset}, SchemaOf[bounded]("bounded"))
		if got := strings.Count(format, `"max`); got != want || !json.Valid([]byte(format)) {
			t.Errorf("%q is sent %s", preset, format)
		}
	}
}
