package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// thinker is the demo's model after some tokens of thought. It refuses a cap above its greatest.
func thinker(thought, greatestCap int64) chattest.Script {
	return func(request chattest.Request) chattest.Response {
		limit, response := request.Get("max_tokens").Int()+request.Get("max_completion_tokens").Int(), scripted(request)
		if request.Method != http.MethodPost {
			return response
		} else if limit > greatestCap {
			return chattest.Failure(http.StatusBadRequest, "invalid_value", "That is more than this model can write.")
		}
		set := func(path string, value any) { response.Body, _ = sjson.Set(response.Body, path, value) }
		set("system_fingerprint", "")
		set("choices.0.message.reasoning", "Hmm.")
		set("usage", map[string]int64{"prompt_tokens": 300, "completion_tokens": min(limit, thought+30)})
		if thought+30 > limit {
			set("choices.0.message.content", "")
			set("choices.0.finish_reason", "length")
		}
		return response
	}
}

func TestOpenLimitsMakeRoomForThinkingAndTypedOnesThatCannotWorkAreRefused(t *testing.T) {
	model := &cue{}
	server := chattest.Start(t, model.answer)
	stack := newStackShell(t, "LLM_ENDPOINT="+server.URL)
	for name, c := range map[string]struct {
		thought, greatestCap int64
		flags                string
		// wantCap is 0 for a run that is refused.
		wantCap int64
		says    string
	}{
		"a little":               {100, 1e6, "", 8000, "--max-output-tokens is raised to 8000"},
		"past the default":       {1500, 1e6, "", 8000, "--max-tokens is raised"},
		"past the first raise":   {9000, 1e6, "", 37_000, "raised to 37000"},
		"a provider's own bound": {1500, 4096, "", 4000, "raised to 4000"},
		"typed tokens":           {1500, 1e6, "--max-tokens 16000", 4000, "raised to 4000"},
		"a typed cap that works": {1500, 1e6, "--max-output-tokens 2000", 2000, "1530 of the cap's 2000"},
		"a typed cap":            {1500, 1e6, "--max-output-tokens 700", 0, "raise --max-output-tokens or leave it out"},
		"too few typed tokens":   {1500, 1e6, "--max-tokens 2000", 0, "raise --max-tokens or leave it out"},
		"too few for a team":     {1500, 1e6, "--max-tokens 6000", 0, "the 4 calls of mas cannot fit 6000"},
		"too few typed seconds":  {1500, 1e6, "--max-seconds 1us", 0, "raise --max-seconds or leave it out"},
	} {
		t.Run(name, func(t *testing.T) {
			s, out, before := &shell{t: t, env: stack.env}, t.TempDir(), len(roleRequests(server))
			model.play(thinker(c.thought, c.greatestCap))
			run := s.start(append([]string{"--model", "m", "--variant", "single,mas", "--task", "T1", "--out", out},
				strings.Fields(c.flags)...)...)
			if c.wantCap == 0 {
				if run.exits(exitBadInput).prints(c.says); len(roleRequests(server)) > before {
					t.Error("a trial was paid for")
				}
				return
			}
			run.exits(0).prints(c.says)
			for _, trial := range s.trials(out) {
				expect(t, trial, "outcome", "success")
			}
			if got := gjson.Get(s.read(out+"/results.json"), "run.limits.max_output_tokens").Int(); got != c.wantCap {
				t.Errorf("the cap is %d, want %d", got, c.wantCap)
			}
		})
	}
}

func TestARunsCapsHoldWhateverTheTokenizer(t *testing.T) {
	var billed atomic.Int64
	model := chattest.Start(t, func(request chattest.Request) chattest.Response {
		response := scripted(request)
		if request.Method == http.MethodPost {
			// Every byte is a token, the schema's too.
			input := len(promptOf(request)) + len(request.Get("response_format").Raw)
			billed.Add(int64(input + 40))
			response.Body, _ = sjson.Set(response.Body, "usage", map[string]int{"prompt_tokens": input, "completion_tokens": 40})
		}
		return response
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.write("rules.txt", strings.Repeat("Mind the gap. ", 1500))
	for _, tokens := range []int64{20_000, 61_000, 350_000} {
		for _, limit := range []string{
			fmt.Sprint("--max-run-tokens=", tokens), fmt.Sprint("--max-run-cost=", float64(tokens)/1e6),
		} {
			billed.Store(0)
			s.start("--model", "m", "--variant", "single,mas", "--repeat", "9", "--rules", "rules.txt", "--input-price", "1",
				"--output-price", "1", limit).
				exits(exitFailed).prints("paused", "--max-run-")
			if got := billed.Load(); got > tokens || got < tokens-25_000 {
				t.Errorf("%s billed %d tokens", limit, got)
			}
		}
	}
}
