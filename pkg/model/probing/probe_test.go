package probing

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

// probeOnFakeClock also returns how long the probe took.
func probeOnFakeClock(
	t *testing.T, p endpoints.Provider, newScript func() chattest.Script,
) (wire *pb.Wire, took time.Duration, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		wire, err = Run(t.Context(), chattest.InMemory(p, newScript()), chattest.Model(), 700)
		took = time.Since(start)
	})
	return wire, took, err
}

func mustProbe(t *testing.T, p endpoints.Provider, script chattest.Script) *pb.Wire {
	t.Helper()
	wire, _, err := probeOnFakeClock(t, p, func() chattest.Script { return script })
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func TestOneCallWhenAllGoesWell(t *testing.T) {
	for _, preset := range []string{"", "openai", "deepseek", "ollama"} {
		wire := mustProbe(t, endpoints.Provider{Preset: preset},
			chattest.Always(chattest.Completion(chattest.Answer, 100, 60)))
		wantWarning(t, wire, "")
		if calls := wire.GetProbe(); len(calls) != 1 || calls[0].GetUsage().Tokens() != 160 ||
			calls[0].GetRole() != Name || wire.GetScripted() {
			t.Errorf("%q: got %v", preset, wire)
		}
	}
}

func TestTheDemoIsRecognisedInOneCall(t *testing.T) {
	wire := mustProbe(t, endpoints.Provider{}, func(chattest.Request) chattest.Response {
		time.Sleep(time.Second)
		return chattest.With(chattest.OK, "system_fingerprint", `"`+DemoFingerprint+`"`)
	})
	if !wire.GetScripted() || len(wire.GetProbe()) != 1 {
		t.Errorf("got %v", wire)
	}
}

func TestProbeGivesUpNoMoreThanItMust(t *testing.T) {
	schema := func(r chattest.Request) bool { return r.Get("response_format.type").Str == endpoints.ModeSchema }
	has := func(path string) func(chattest.Request) bool {
		return func(r chattest.Request) bool { return r.Get(path).Exists() }
	}
	type agreed struct {
		capField, jsonMode string
		omitTemperature    bool
	}
	for _, c := range []struct {
		refuses func(chattest.Request) bool
		message string
		want    agreed
	}{
		{schema, "Bad request", agreed{endpoints.CapMaxTokens, endpoints.ModeObject, false}},
		{has("response_format"), "Bad request", agreed{endpoints.CapMaxTokens, endpoints.ModeNone, false}},
		{has("response_format"), "response_format is not supported", agreed{
			endpoints.CapMaxTokens, endpoints.ModeNone, false,
		}},
		{has("temperature"), "Bad request", agreed{endpoints.CapMaxTokens, endpoints.ModeSchema, true}},
		{has("temperature"), "temperature cannot be used with JSON output", agreed{
			endpoints.CapMaxTokens, endpoints.ModeSchema, true,
		}},
		{has("temperature"), `Invalid JSON payload. Unknown name "temperature"`, agreed{
			endpoints.CapMaxTokens, endpoints.ModeSchema, true,
		}},
		{has("max_tokens"), "Bad request", agreed{endpoints.CapMaxCompletionTokens, endpoints.ModeSchema, false}},
		{func(r chattest.Request) bool {
			return r.Get("max_tokens").Int() < 100 && has("max_tokens")(r) || has(endpoints.CapMaxCompletionTokens)(r)
		}, "max_tokens was reached", agreed{endpoints.CapMaxTokens, endpoints.ModeSchema, false}},
	} {
		wire := mustProbe(t, endpoints.Provider{}, func(r chattest.Request) chattest.Response {
			if c.refuses(r) {
				return chattest.Failure(400, "", c.message)
			}
			return chattest.OK
		})
		if got := (agreed{wire.GetCapField(), wire.GetJsonMode(), wire.GetOmitTemperature()}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.message, got, c.want)
		}
		for said, changed := range map[string]bool{
			"json_mode is " + c.want.jsonMode: c.want.jsonMode != endpoints.ModeSchema,
			"no temperature":                  c.want.omitTemperature,
			"sent as " + c.want.capField:      c.want.capField != endpoints.CapMaxTokens,
		} {
			if strings.Contains(strings.Join(wire.GetWarnings(), "\n"), said) != changed {
				t.Errorf("%s: with %+v it says %q", c.message, c.want, wire.GetWarnings())
			}
		}
	}
}

func TestProbeKeepsTheUsersSettings(t *testing.T) {
	_, _, err := probeOnFakeClock(t, endpoints.Provider{JSONMode: endpoints.ModeSchema}, func() chattest.Script {
		return func(r chattest.Request) chattest.Response {
			if r.Get("response_format.type").Str == endpoints.ModeSchema {
				return chattest.Failure(400, "", "json_schema is unavailable")
			}
			return chattest.OK
		}
	})
	if chattest.WantCause(t, err, chat.BadRequest); !strings.Contains(err.Error(), "unavailable") {
		t.Errorf("got %v", err)
	}
}

func TestProbeTestsTheCap(t *testing.T) {
	only := func(caps ...string) chattest.Script {
		v := vendor{caps: caps, offPath: "model", offValue: chattest.Model().GetName()}
		return func(r chattest.Request) chattest.Response { return v.generate(r, 50) }
	}
	wire := mustProbe(t, endpoints.Provider{}, only(endpoints.CapMaxCompletionTokens))
	if wantWarning(t, wire, "sent as max_completion_tokens"); wire.GetCapField() != endpoints.CapMaxCompletionTokens {
		t.Errorf("got %v", wire)
	}
	wantWarning(t, mustProbe(t, endpoints.Provider{}, only()), "ignores the output cap")
}

func TestProbeWarnings(t *testing.T) {
	wantWarning(t, mustProbe(t, endpoints.Provider{}, chattest.Always(chattest.With(chattest.OK, "usage", ""))),
		"no token usage")
	wantWarning(t, mustProbe(t, endpoints.Provider{Thinking: "on"}, chattest.Always(chattest.OK)), "no sign")
	wantWarning(t, mustProbe(t, endpoints.Provider{Preset: "llama.cpp"},
		chattest.Always(chattest.With(chattest.OK, "model", `"other.gguf"`))),
		"other.gguf")
	wantWarning(t, mustProbe(t, endpoints.Provider{Preset: "openrouter"}, chattest.Always(chattest.OK)), "which host")
}

func TestProbeSaysHowMuchAModelThinks(t *testing.T) {
	for content, want := range map[string]int64{"Hm.</think>{}": 50, "{}": 0} {
		wire := mustProbe(t, endpoints.Provider{Preset: "openai"}, chattest.Always(chattest.Completion(content, 50, 50)))
		if easy := wire.GetEasyQuestion(); easy.GetOutputTokens() != want || easy.GetCutOff() {
			t.Errorf("after %q the easy question took %v, want %d tokens", content, easy, want)
		}
	}
}

func TestProbeDropsASchemaThatBindsTheThinking(t *testing.T) {
	wire := mustProbe(t, endpoints.Provider{}, func(r chattest.Request) chattest.Response {
		if r.Get("response_format").Exists() {
			return chattest.With(chattest.OK, "choices.0.message", `{"content":"","reasoning_content":"{\"answer\":\"1\"}"}`)
		}
		return chattest.OK
	})
	if wire.GetJsonMode() != endpoints.ModeNone {
		t.Errorf("got %v", wire)
	}
}

func TestProbePinsOneUpstream(t *testing.T) {
	router := vendors[1]
	wire := mustProbe(t, endpoints.Provider{Preset: "openrouter", Key: chattest.Key}, router.script)
	routing := gjson.Get(wire.GetExtraBody(), "provider").Raw
	if wire.GetUpstream() != "deepinfra/fp8" || wire.GetListedPrices().GetOutput() != 2 || len(wire.GetProbe()) != 1 ||
		routing != `{"allow_fallbacks":false,"order":["deepinfra/fp8"],"require_parameters":true}` {
		t.Errorf("got %v", wire)
	}
	wire = mustProbe(t, endpoints.Provider{Preset: "openrouter", Key: chattest.Key, Upstream: "other"}, router.script)
	if wire.GetUpstream() != "other" || wire.GetJsonMode() != endpoints.ModeNone || !wire.GetOmitTemperature() {
		t.Errorf("a host that takes little: got %v", wire)
	}
	wantWarning(t, wire, "json_mode is none")
	wantWarning(t, wire, "no temperature")
}

func TestProbeWaitsOutAShortLimitOnly(t *testing.T) {
	limitedFor := func(seconds string, times int32) func() chattest.Script {
		return func() chattest.Script {
			var calls atomic.Int32
			return func(chattest.Request) chattest.Response {
				if calls.Add(1) > times {
					return chattest.OK
				}
				return chattest.Response{Status: 429, Header: http.Header{"Retry-After": {seconds}}}
			}
		}
	}
	wire, took, err := probeOnFakeClock(t, endpoints.Provider{}, limitedFor("3", 2))
	if err != nil || took != 6*time.Second || len(wire.GetProbe()) != 1 || wire.GetProbe()[0].GetRefusals() != 2 {
		t.Errorf("got %v, %v after %v", wire, err, took)
	}
	for _, seconds := range []string{"", "200"} {
		_, took, err = probeOnFakeClock(t, endpoints.Provider{}, limitedFor(seconds, 1000))
		if chattest.WantCause(t, err, chat.RateLimited); took > patience+2*time.Second || usererr.Is(err) {
			t.Errorf("got %v after %v", err, took)
		}
	}
}

func TestProbeFailsClearly(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	_, err := Run(t.Context(), chat.NewClient(endpoints.Provider{Endpoint: closed.URL}), chattest.Model(), 700)
	if chattest.WantCause(t, err, chat.Unreachable); !usererr.Is(err) ||
		!strings.Contains(err.Error(), closed.Listener.Addr().String()) {
		t.Errorf("got %v", err)
	}
	client, _ := chattest.Connect(t, endpoints.Provider{}, vendors[2].script)
	if _, err = Run(t.Context(), client, &pb.Model{Name: "m2"}, 700); !strings.Contains(err.Error(),
		"it serves acme/m1") {
		t.Errorf("got %v", err)
	}
	if _, err = Run(t.Context(), client, &pb.Model{Wire: &pb.Wire{Thinking: "maybe"}}, 700); !usererr.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheServerSaysHowManyCallsItWorksOn(t *testing.T) {
	for props, want := range map[string]int32{`{"total_slots":3}`: 3, `{}`: 0} {
		wire := mustProbe(t, endpoints.Provider{Preset: "llama.cpp"}, func(r chattest.Request) chattest.Response {
			if r.Path == "/props" {
				return chattest.Response{Body: props}
			}
			time.Sleep(time.Second)
			return chattest.OK
		})
		if wire.GetParallelCalls() != want || len(wire.GetProbe()) != 1 {
			t.Errorf("after %s: got %v", props, wire)
		}
		wantWarning(t, wire, when(want > 0, "calls at once are limited to 3"))
	}
}

func TestARetiredModelIsUnknown(t *testing.T) {
	client, server := chattest.Connect(t, endpoints.Provider{Preset: "deepseek"},
		chattest.Always(chattest.Failure(400, "invalid_request_error",
			"The supported API model names are deepseek-flash, deepseek-v4-pro, but you passed deepseek-chat.")))
	_, err := Run(t.Context(), client, chattest.Model(), 700)
	if chattest.WantCause(t, err, chat.NotFound); !usererr.Is(err) || !strings.Contains(err.Error(), "deepseek-flash") {
		t.Errorf("got %v", err)
	}
	if asked := len(server.Requests()); asked != 2 {
		t.Errorf("it made %d requests, want one call and one for the list of models", asked)
	}
}

func wantWarning(t *testing.T, wire *pb.Wire, part string) {
	t.Helper()
	if all := strings.Join(wire.GetWarnings(), "\n"); !strings.Contains(all, part) || part == "" && all != "" {
		t.Errorf("warnings are %q, want %q", all, part)
	}
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }
