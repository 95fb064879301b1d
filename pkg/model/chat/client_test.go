package chat_test

import (
	"context"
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

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

func TestBytesSent(t *testing.T) {
	const messages = `{"model":"acme/m1","messages":[{"role":"system","content":"Schema. ` +
		`Write SQL.NOTE"},{"role":"user","content":"\"Выручка\"\n"}]`
	const note = `\n\nReply with one JSON object of this shape, and nothing else:\n{\"why\": string, \"sql\": string, ` +
		`\"chart\": \"line\" | \"bar\"}`
	const format = `,"response_format":{"type":"json_schema","json_schema":{"name":"query","strict":true,` +
		`"schema":{"properties":{` +
		`"why":{"type":"string"},"sql":{"type":"string"},"chart":{"type":"string","enum":["line","bar"]}},` +
		`"additionalProperties":false,"type":"object","required":["why","sql","chart"]}}}`
	plain, noted := strings.Replace(messages, "NOTE", "", 1), strings.Replace(messages, "NOTE", note, 1)
	for _, c := range []struct {
		provider endpoints.Provider
		want     string
	}{
		{endpoints.Provider{Preset: "openai"}, plain + format + `,"max_completion_tokens":700,"temperature":0}`},
		{endpoints.Provider{Preset: "deepseek", Thinking: "off"}, noted +
			`,"response_format":{"type":"json_object"},"max_tokens":700,"temperature":0,"thinking":{"type":"disabled"}}`},
		{endpoints.Provider{JSONMode: "none", OmitTemperature: true}, noted + `,"max_tokens":700}`},
		{
			endpoints.Provider{Preset: "openrouter", Upstream: "groq", Temperature: new(0.6),
				ExtraBody: `{"plugins":null,"provider":{"zdr":true}}`},
			plain + format +
				`,"max_tokens":700,"temperature":0.6,"provider":{"allow_fallbacks":false,"order":["groq"],` +
				`"require_parameters":true,"zdr":true}}`,
		},
	} {
		client, server := chattest.Connect(t, c.provider, chattest.Always(chattest.OK))
		request := chattest.Question("\"Выручка\"\n")
		request.Brief, request.Messages[0].AfterBrief = "Schema. ", true
		if _, err := client.Complete(t.Context(), chattest.Model(), request); err != nil {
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
	server := chattest.Start(t, chattest.Always(chattest.OK))
	client := chat.NewClient(endpoints.Provider{Endpoint: server.URL + "?api-version=1"})
	defer client.Close()
	if _, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?")); err != nil {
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
	raw := func(status int, body string) chattest.Response { return chattest.Response{Status: status, Body: body} }
	wait := func(r chattest.Response, name, value string) chattest.Response {
		r.Header = http.Header{name: {value}, "Date": {"Mon, 01 Jan 2024 10:00:00 GMT"}}
		return r
	}
	finish := func(reason string) chattest.Response {
		return chattest.With(chattest.OK, "choices.0.finish_reason", `"`+reason+`"`)
	}
	limited := chattest.Failure(429, "rate_limit_exceeded", "Slow down.")
	for name, c := range map[string]struct {
		response chattest.Response
		want     chat.Cause
		billed   bool
		wait     time.Duration
		quotes   string
	}{
		"seconds": {response: wait(limited, "Retry-After",
			"1.5"), want: chat.RateLimited, wait: 1500 * time.Millisecond, quotes: "Slow down."},
		"milliseconds": {
			response: wait(limited, "Retry-After-Ms", "20"), want: chat.RateLimited, wait: 20 * time.Millisecond,
		},
		"date": {
			response: wait(limited, "Retry-After", "Mon, 01 Jan 2024 10:00:07 GMT"), want: chat.RateLimited,
			wait: 7 * time.Second,
		},
		"nonsense wait": {response: wait(limited, "Retry-After", "NaN"), want: chat.RateLimited},
		"an hour's wait": {
			response: wait(limited, "Retry-After", "3600"), want: chat.NoQuota, wait: time.Hour, quotes: "1h0m0s",
		},
		"credit held":   {response: wait(raw(402, "{}"), "Retry-After", "2"), want: chat.RateLimited, wait: 2 * time.Second},
		"quota by type": {response: raw(429, `{"error":{"message":"No.","type":"insufficient_quota"}}`), want: chat.NoQuota},
		"spend limit":   {response: chattest.Failure(429, "project_spend_limit_exceeded", "No."), want: chat.NoQuota},
		"over the minute": {response: chattest.Failure(429, "rate_limit_exceeded",
			"Request too large for m1 on tokens per min"), want: chat.BadRequest},
		"Gemini's minute": {
			response: raw(429, `[{"error":{"code":429,"message":"You exceeded your current `+
				`quota","details":[{"violations":[{"quotaId":"RequestsPerMinute"}]},{"retryDelay":"9s"}]}}]`),
			want: chat.RateLimited, wait: 9 * time.Second,
		},
		"Gemini's day": {
			response: raw(429,
				`[{"error":{"code":429,"message":"Quota","details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}]`),
			want: chat.NoQuota,
		},
		"loading": {response: chattest.NumericFailure(503, "unavailable_error", "Loading model"), want: chat.Overloaded},
		"529":     {response: raw(529, ""), want: chat.Overloaded},
		"proxy page": {
			response: raw(502, "<html>\n<h1>Oops</h1></html>"), want: chat.ServerFailed, billed: true, quotes: "Bad Gateway",
		},
		"timeout": {response: raw(408, ""), want: chat.ServerFailed, billed: true},
		"text error": {
			response: raw(400, `{"error":"Invalid tool_choice"}`), want: chat.BadRequest, quotes: "Invalid tool_choice",
		},
		"detail": {
			response: raw(422, `{"detail":[{"msg":"field required"}]}`), want: chat.BadRequest, quotes: "field required",
		},
		"template": {
			response: chattest.NumericFailure(500, "server_error", "System message must be at the beginning."),
			want:     chat.BadTemplate,
		},
		"old overflow": {
			response: chattest.NumericFailure(500, "exceed_context_size_error", "too long"), want: chat.Overflow,
		},
		"moderation": {response: chattest.NumericFailure(403, "", "Your input was flagged"), want: chat.Filtered},
		"redirect": {
			response: chattest.Response{Status: 307, Header: http.Header{"Location": {"/elsewhere?key=" + chattest.Key}}},
			want:     chat.WrongEndpoint, quotes: "/elsewhere",
		},
		"noisy": {
			response: raw(400, "\x1b[2J\n"+strings.Repeat("é", 195)+chattest.Key+strings.Repeat("é", 1<<20)),
			want:     chat.BadRequest,
		},
		"429 in a 200": {response: raw(200,
			`{"error":{"code":429,"message":"Upstream","metadata":{"raw":"busy"}}}`), want: chat.RateLimited, quotes: "busy"},
		"name in a 200":  {response: raw(200, `{"error":{"code":"rate_limit_exceeded"}}`), want: chat.RateLimited},
		"array in a 200": {response: raw(200, chattest.ArrayFailure(503, "UNAVAILABLE", "Busy").Body), want: chat.Overloaded},
		"flat in a 200": {response: raw(200,
			chattest.FlatFailure(400, "", "This model's maximum context length is 4096 tokens.").Body), want: chat.Overflow},
		"text in a 200": {response: raw(200, `{"error":"It broke"}`), want: chat.ServerFailed, billed: true},
		"choice's error": {response: chattest.With(finish("error"), "choices.0.error",
			`{"code":502,"message":"Died"}`), want: chat.ServerFailed, billed: true, quotes: "Died"},
		"never begun": {response: raw(200, "\n\n\n"), want: chat.Overloaded},
		"no choices":  {response: chattest.With(chattest.OK, "choices", "[]"), want: chat.Unreadable, billed: true},
		"a page":      {response: raw(200, "<html>"+chattest.Key), want: chat.Unreadable, billed: true},
		"reset":       {response: chattest.Response{Drop: true}, want: chat.ConnectionBroke, billed: true},
		"reset midway": {
			response: chattest.Response{Body: strings.Repeat(" ", 1<<16), Drop: true}, want: chat.ConnectionBroke, billed: true,
		},
		"huge":        {response: raw(200, strings.Repeat(" ", 16<<20+1)), want: chat.TooLarge, billed: true},
		"cut off":     {response: finish("length"), want: chat.CutOff, billed: true},
		"filter":      {response: finish("content_filter"), want: chat.Filtered, billed: true},
		"no resource": {response: finish("insufficient_system_resource"), want: chat.ServerFailed, billed: true},
		"declined": {
			response: chattest.With(chattest.OK, "choices.0.message", `{"content":null,"refusal":"I can't."}`),
			want:     chat.Filtered, billed: true,
		},
		"ignored cap": {response: chattest.Completion(chattest.Answer, 100, 900), want: chat.CapIgnored, billed: true},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := chattest.Connect(t, endpoints.Provider{}, chattest.Always(c.response))
			reply, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?"))
			got := chattest.WantCause(t, err, c.want)
			if got.Kind != c.want.Kind || got.Billed != c.billed || got.RetryAfter != c.wait ||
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
	for endpoint, want := range map[string]chat.Cause{
		closed.URL: chat.Unreachable, untrusted.URL: chat.WrongEndpoint,
		strings.Replace(plain.URL, "http", "https", 1):     chat.WrongEndpoint,
		strings.Replace(untrusted.URL, "https", "http", 1): chat.WrongEndpoint,
	} {
		client := chat.NewClient(endpoints.Provider{Endpoint: endpoint})
		_, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?"))
		if chattest.WantCause(t, err, want).Billed {
			t.Errorf("%v is billed", err)
		}
		client.Close()
	}
}

func TestCancellationIsTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	client, _ := chattest.Connect(t, endpoints.Provider{}, func(chattest.Request) chattest.Response {
		cancel()
		<-returned
		return chattest.OK
	})
	defer close(returned)
	if reply, err := client.Complete(ctx, chattest.Model(), chattest.Question("?")); !errors.Is(err, context.Canceled) ||
		!reply.Usage.GetIncomplete() {
		t.Errorf("in flight: got %v, %v", reply.Usage, err)
	}
	if reply, err := client.Complete(ctx, chattest.Model(), chattest.Question("?")); !errors.Is(err, context.Canceled) ||
		reply.Usage.GetIncomplete() {
		t.Errorf("before sending: got %v, %v", reply.Usage, err)
	}
}

func TestRepliesAreFitToStore(t *testing.T) {
	for content, want := range map[string]string{
		"\"a\xffb " + chattest.Key + `"`: "a\uFFFDb [key]",
		`[{"type":"thinking","text":"hm"},{"type":"text","text":"a"},{"type":"text","text":"b"}]`: "ab",
		"null": "",
	} {
		response := chattest.With(chattest.OK, "choices.0.message.content", content, "error", "null",
			"choices.0.finish_reason", "null")
		if want == "" {
			response = chattest.With(response, "choices.0.finish_reason", `"stop"`)
		}
		client, _ := chattest.Connect(t, endpoints.Provider{}, chattest.Always(response))
		if reply, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?")); err != nil ||
			reply.Content != want {
			t.Errorf("got %q, %v; want %q", reply.Content, err, want)
		}
	}
}

func TestAnEmptyReplyThatTheModelDidNotWriteIsLost(t *testing.T) {
	empty := chattest.Completion("", 50, 1)
	for _, response := range []chattest.Response{
		chattest.With(empty, "choices.0.finish_reason", "null"), chattest.Completion("", 50, 0),
	} {
		client, _ := chattest.Connect(t, endpoints.Provider{}, chattest.Always(response))
		if _, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?")); chat.KindOf(err) != chat.Lost {
			t.Errorf("%s gives %v, want a lost call", response.Body, err)
		}
	}
}

func TestConnectionsAreReused(t *testing.T) {
	const callers = 200
	var opened atomic.Int32
	var arrived sync.WaitGroup
	server := httptest.NewUnstartedServer(chattest.Script(func(chattest.Request) chattest.Response {
		arrived.Done()
		arrived.Wait()
		return chattest.OK
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	client := chat.NewClient(endpoints.Provider{Endpoint: server.URL})
	defer client.Close()
	for range 3 {
		arrived.Add(callers)
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				if _, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?")); err != nil {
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
