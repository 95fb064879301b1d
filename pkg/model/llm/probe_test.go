package llm

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/llm/llmtest"
	"github.com/masbench/masbench/proto/pb"
)

// probeOnFakeClock also returns how long the probe took.
func probeOnFakeClock(
	t *testing.T, p Provider, newScript func() llmtest.Script,
) (wire *pb.Wire, took time.Duration, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		wire, err = inMemory(p, newScript()).Probe(t.Context(), testModel(), 700)
		took = time.Since(start)
	})
	return wire, took, err
}

func mustProbe(t *testing.T, p Provider, script llmtest.Script) *pb.Wire {
	t.Helper()
	wire, _, err := probeOnFakeClock(t, p, func() llmtest.Script { return script })
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func TestOneCallWhenAllGoesWell(t *testing.T) {
	for _, preset := range []string{"", "openai", "deepseek", "ollama"} {
		wire := mustProbe(t, Provider{Preset: preset}, llmtest.Always(llmtest.Completion(mockAnswer, 100, 60)))
		wantWarning(t, wire, "")
		if calls := wire.GetProbe(); len(calls) != 1 || calls[0].GetUsage().Tokens() != 160 ||
			calls[0].GetRole() != ProbeName || wire.GetScripted() {
			t.Errorf("%q: got %v", preset, wire)
		}
	}
}

func TestTheDemoIsRecognisedInOneCall(t *testing.T) {
	wire := mustProbe(t, Provider{}, func(llmtest.Request) llmtest.Response {
		time.Sleep(time.Second)
		return with(fine, "system_fingerprint", `"`+DemoFingerprint+`"`)
	})
	if !wire.GetScripted() || len(wire.GetProbe()) != 1 {
		t.Errorf("got %v", wire)
	}
}

func TestProbeGivesUpNoMoreThanItMust(t *testing.T) {
	schema := func(r llmtest.Request) bool { return r.Get("response_format.type").Str == modeSchema }
	has := func(path string) func(llmtest.Request) bool {
		return func(r llmtest.Request) bool { return r.Get(path).Exists() }
	}
	type settled struct {
		capField, jsonMode string
		omitTemperature    bool
	}
	for _, c := range []struct {
		refuses func(llmtest.Request) bool
		message string
		want    settled
	}{
		{schema, "Bad request", settled{capMaxTokens, modeObject, false}},
		{has("response_format"), "Bad request", settled{capMaxTokens, modeNone, false}},
		{has("response_format"), "response_format is not supported", settled{capMaxTokens, modeNone, false}},
		{has("temperature"), "Bad request", settled{capMaxTokens, modeSchema, true}},
		{has("temperature"), "temperature cannot be used with JSON output", settled{capMaxTokens, modeSchema, true}},
		{has("temperature"), `Invalid JSON payload. Unknown name "temperature"`, settled{capMaxTokens, modeSchema, true}},
		{has("max_tokens"), "Bad request", settled{capMaxCompletionTokens, modeSchema, false}},
		{func(r llmtest.Request) bool {
			return r.Get("max_tokens").Int() < 100 && has("max_tokens")(r) || has(capMaxCompletionTokens)(r)
		}, "max_tokens was reached", settled{capMaxTokens, modeSchema, false}},
	} {
		wire := mustProbe(t, Provider{}, func(r llmtest.Request) llmtest.Response {
			if c.refuses(r) {
				return llmtest.Failure(400, "", c.message)
			}
			return fine
		})
		if got := (settled{wire.GetCapField(), wire.GetJsonMode(), wire.GetOmitTemperature()}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.message, got, c.want)
		}
		for said, changed := range map[string]bool{
			"json_mode is " + c.want.jsonMode: c.want.jsonMode != modeSchema,
			"no temperature":                  c.want.omitTemperature,
			"sent as " + c.want.capField:      c.want.capField != capMaxTokens,
		} {
			if strings.Contains(strings.Join(wire.GetWarnings(), "\n"), said) != changed {
				t.Errorf("%s: with %+v it says %q", c.message, c.want, wire.GetWarnings())
			}
		}
	}
}

func TestProbeKeepsTheUsersSettings(t *testing.T) {
	_, _, err := probeOnFakeClock(t, Provider{JSONMode: modeSchema}, func() llmtest.Script {
		return func(r llmtest.Request) llmtest.Response {
			if r.Get("response_format.type").Str == modeSchema {
				return llmtest.Failure(400, "", "json_schema is unavailable")
			}
			return fine
		}
	})
	if wantCause(t, err, badRequest); !strings.Contains(err.Error(), "unavailable") {
		t.Errorf("got %v", err)
	}
}

func TestProbeTestsTheCap(t *testing.T) {
	only := func(caps ...string) llmtest.Script {
		v := vendor{caps: caps, offPath: "model", offValue: testModel().GetName()}
		return func(r llmtest.Request) llmtest.Response { return v.generate(r, 50) }
	}
	wire := mustProbe(t, Provider{}, only(capMaxCompletionTokens))
	if wantWarning(t, wire, "sent as max_completion_tokens"); wire.GetCapField() != capMaxCompletionTokens {
		t.Errorf("got %v", wire)
	}
	wantWarning(t, mustProbe(t, Provider{}, only()), "ignores the output cap")
}

func TestProbeWarnings(t *testing.T) {
	wantWarning(t, mustProbe(t, Provider{}, llmtest.Always(with(fine, "usage", ""))), "no token usage")
	wantWarning(t, mustProbe(t, Provider{Thinking: "on"}, llmtest.Always(fine)), "no sign")
	wantWarning(t, mustProbe(t, Provider{Preset: "llama.cpp"}, llmtest.Always(with(fine, "model", `"other.gguf"`))),
		"other.gguf")
	wantWarning(t, mustProbe(t, Provider{Preset: "openrouter"}, llmtest.Always(fine)), "which host")
}

func TestProbeSaysHowMuchAModelThinks(t *testing.T) {
	for content, want := range map[string]int64{"Hm.</think>{}": 50, "{}": 0} {
		wire := mustProbe(t, Provider{Preset: "openai"}, llmtest.Always(llmtest.Completion(content, 50, 50)))
		if easy := wire.GetEasyQuestion(); easy.GetOutputTokens() != want || easy.GetCutOff() {
			t.Errorf("after %q the easy question took %v, want %d tokens", content, easy, want)
		}
	}
}

func TestProbeDropsASchemaThatBindsTheThinking(t *testing.T) {
	wire := mustProbe(t, Provider{}, func(r llmtest.Request) llmtest.Response {
		if r.Get("response_format").Exists() {
			return with(fine, "choices.0.message", `{"content":"","reasoning_content":"{\"answer\":\"1\"}"}`)
		}
		return fine
	})
	if wire.GetJsonMode() != modeNone {
		t.Errorf("got %v", wire)
	}
}

func TestProbePinsOneUpstream(t *testing.T) {
	router := vendors[1]
	wire := mustProbe(t, Provider{Preset: "openrouter", Key: testKey}, router.script)
	routing := gjson.Get(wire.GetExtraBody(), "provider").Raw
	if wire.GetUpstream() != "deepinfra/fp8" || wire.GetListedPrices().GetOutput() != 2 || len(wire.GetProbe()) != 1 ||
		routing != `{"allow_fallbacks":false,"order":["deepinfra/fp8"],"require_parameters":true}` {
		t.Errorf("got %v", wire)
	}
	wire = mustProbe(t, Provider{Preset: "openrouter", Key: testKey, Upstream: "other"}, router.script)
	if wire.GetUpstream() != "other" || wire.GetJsonMode() != modeNone || !wire.GetOmitTemperature() {
		t.Errorf("a host that takes little: got %v", wire)
	}
	wantWarning(t, wire, "json_mode is none")
	wantWarning(t, wire, "no temperature")
}

func TestProbeWaitsOutAShortLimitOnly(t *testing.T) {
	limitedFor := func(seconds string, times int32) func() llmtest.Script {
		return func() llmtest.Script {
			var calls atomic.Int32
			return func(llmtest.Request) llmtest.Response {
				if calls.Add(1) > times {
					return fine
				}
				return llmtest.Response{Status: 429, Header: http.Header{"Retry-After": {seconds}}}
			}
		}
	}
	wire, took, err := probeOnFakeClock(t, Provider{}, limitedFor("3", 2))
	if err != nil || took != 6*time.Second || len(wire.GetProbe()) != 1 || wire.GetProbe()[0].GetRefusals() != 2 {
		t.Errorf("got %v, %v after %v", wire, err, took)
	}
	for _, seconds := range []string{"", "200"} {
		_, took, err = probeOnFakeClock(t, Provider{}, limitedFor(seconds, 1000))
		if wantCause(t, err, rateLimited); took > probePatience+maxBackoff || usererr.Is(err) {
			t.Errorf("got %v after %v", err, took)
		}
	}
}

func TestProbeFailsClearly(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	_, err := NewClient(Provider{Endpoint: closed.URL}).Probe(t.Context(), testModel(), 700)
	if wantCause(t, err, unreachable); !usererr.Is(err) ||
		!strings.Contains(err.Error(), closed.Listener.Addr().String()) {
		t.Errorf("got %v", err)
	}
	client, _ := serve(t, Provider{}, vendors[2].script)
	if _, err = client.Probe(t.Context(), &pb.Model{Name: "m2"}, 700); !strings.Contains(err.Error(),
		"it serves acme/m1") {
		t.Errorf("got %v", err)
	}
	if _, err = client.Probe(t.Context(), &pb.Model{Wire: &pb.Wire{Thinking: "maybe"}}, 700); !usererr.Is(err) {
		t.Errorf("got %v", err)
	}
}

// slots serves so many calls at a time, each for as long as work says.
func slots(count int, work func() time.Duration) func() llmtest.Script {
	return func() llmtest.Script {
		free := make(chan struct{}, count)
		return func(llmtest.Request) llmtest.Response {
			free <- struct{}{}
			time.Sleep(work())
			<-free
			return fine
		}
	}
}

func TestProbeMeasuresALocalServer(t *testing.T) {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	about := func(spread float64) func() time.Duration {
		return func() time.Duration {
			mu.Lock()
			defer mu.Unlock()
			return time.Duration(float64(time.Second) * (1 + spread*(2*random.Float64()-1)))
		}
	}
	shared := func() llmtest.Script {
		processor := make(chan struct{}, 1)
		return func(llmtest.Request) llmtest.Response {
			for range 20 {
				processor <- struct{}{}
				time.Sleep(50 * time.Millisecond)
				<-processor
			}
			return fine
		}
	}
	for name, c := range map[string]struct {
		server func() llmtest.Script
		want   int32
		// tries counts the probes, and misses how many may be wrong.
		tries, misses int
		within        time.Duration
	}{
		"one at a time":          {slots(1, about(0)), 1, 1, 0, 5 * time.Second},
		"one at a time, uneven":  {slots(1, about(0.5)), 1, 100, 0, 20 * time.Second},
		"two at a time":          {slots(2, about(0)), 2, 1, 0, 3 * time.Second},
		"one shared processor":   {shared, 1, 1, 0, 12 * time.Second},
		"slow, but parallel":     {slots(100, about(0)), 0, 1, 0, 2 * time.Second},
		"parallel and uneven":    {slots(100, about(0.5)), 0, 200, 3, 10 * time.Second},
		"parallel, quite random": {slots(100, about(0.95)), 0, 200, 8, 12 * time.Second},
	} {
		misses := 0
		for range c.tries {
			wire, took, err := probeOnFakeClock(t, Provider{}, c.server)
			if err != nil || took > c.within {
				t.Fatalf("%s: got %v after %v", name, err, took)
			}
			if wire.GetParallelCalls() != c.want {
				misses++
			}
			wantWarning(t, wire, when(wire.GetParallelCalls() > 0, "calls at once are limited"))
		}
		t.Logf("%s: wrong in %d of %d probes", name, misses, c.tries)
		if misses > c.misses {
			t.Errorf("%s: wrong too often", name)
		}
	}
}
