package main

import (
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

const fiveVariants = `
prices:
  small: {input: 1, output: 2}
  large: {input: 10, output: 30}
variants:
  terse: {design: single, prompt: terse.txt}
  wordy: {design: single, prompt: wordy.txt, rules: extra.txt, temperature: 0.6}
  once: {design: mas, max_attempts: 1}
  Thrice: {design: mas, Max-Attempts: 3}
  mixed:
    design: mas
    model: small
    roles:
      sql_agent: {model: large, prompt: careful.txt}
`

func writeFiveVariants(s *shell) {
	s.write("masbench.yaml", fiveVariants)
	for _, name := range []string{"terse", "wordy", "careful", "extra"} {
		s.write(name+".txt", "MARK-"+name+`. Reply in JSON: {"sql": the query}.`)
	}
}

func TestOneRunComparesPromptsAttemptsAndModels(t *testing.T) {
	for name, open := range map[string]func(testing.TB, ...string) *shell{"embedded": newShell, "stack": newStackShell} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var tokens, cost float64
			model := chattest.Start(t, func(request chattest.Request) chattest.Response {
				response := scripted(request)
				usage := gjson.Get(response.Body, "usage")
				in, out := usage.Get("prompt_tokens").Float(), usage.Get("completion_tokens").Float()
				price := map[string][2]float64{"small": {1, 2}, "large": {10, 30}}[request.Get("model").Str]
				mu.Lock()
				defer mu.Unlock()
				tokens, cost = tokens+in+out, cost+(in*price[0]+out*price[1])/1e6
				return response
			})
			s := open(t, "LLM_ENDPOINT="+model.URL)
			writeFiveVariants(s)
			s.run("--variant", "terse,wordy,once,thrice,mixed", "--model", "small", "--label", "five ways", "--out", "out").
				prints("terse.txt", "extra.txt", "large", "five ways")

			seen := map[string]int{}
			for _, request := range roleRequests(model) {
				has := func(mark string) bool { return strings.Contains(request.Body, "MARK-"+mark) }
				if large := request.Get("model").Str == "large"; large != has("careful") || large && asked(request) != "query" ||
					has("wordy") != has("extra") || has("wordy") != (request.Get("temperature").Float() == 0.6) {
					t.Errorf("a request mixes the variants' settings: %s", request.Body)
				}
				for _, mark := range []string{"terse", "wordy", "careful"} {
					seen[mark] += strings.Count(request.Body, "MARK-"+mark)
				}
			}
			trials := s.trials("out")
			if float64(seen["terse"]) != total(t, trials, "terse", "calls") || seen["wordy"] == 0 || seen["careful"] < 6 {
				t.Errorf("the prompts were sent %v times", seen)
			}
			if once, thrice := total(t, trials, "once", "final_success"), total(t, trials, "thrice",
				"final_success"); once != 4 || thrice != 6 {
				t.Errorf("one attempt gets %v right and three get %v", once, thrice)
			}
			spent := gjson.Get(s.read("out/results.json"), "analysis.spent")
			if spent.Get("input_tokens").Float()+spent.Get("output_tokens").Float() != tokens ||
				math.Abs(spent.Get("cost_usd").Float()-cost) > 1e-9 {
				t.Errorf("the run spent %s, and the model counted %v tokens for $%v", spent.Raw, tokens, cost)
			}
			s.run("runs").prints("five ways", "small, large", "once 4/6, thrice 6/6")
			if line := s.run("runs", "--json").stdout.String(); gjson.Get(line, "scores.4.variant").Str != "mixed" ||
				gjson.Get(line, "label").Str != "five ways" || gjson.Get(line, "models.1").Str != "large" {
				t.Errorf("runs gives %s", line)
			}
		})
	}
}

func TestAVariantsModelsAreCalledOnlyWhenItIsTyped(t *testing.T) {
	model := startModel(t, scripted)
	s := newShell(t, "LLM_ENDPOINT="+model.URL)
	writeFiveVariants(s)
	s.write("masbench.yaml", fiveVariants+"variant: mixed\n")
	s.run("--task", "T1").prints("The script stands in")
	s.run("--task", "T1", "--variant", "all")
	if sent := len(model.Requests()); sent > 0 {
		t.Fatalf("%d requests were sent", sent)
	}
	s.start("--variant", "mixed,once").exits(2).prints("variant once: not every role has a model")
	s.start("--variant", "mixed", "--input-price", "1", "--output-price", "1").exits(2).prints("under prices")
	s.run("--task", "T1", "--variant", "mixed", "--out", "out")
	expect(t, s.trials("out")[0], "variant", "mixed", "model", "small+large")
	// Only a variant that leaves a model open runs with each of the run's.
	s.run("--task", "T1", "--variant", "mixed,once", "--model", "a,b").prints("once@a", "once@b", "3 trials")
}

func TestAFaultInAVariantIsNamedWithItsLine(t *testing.T) {
	s := newShell(t)
	s.write("empty.txt", "\n")
	for definition, want := range map[string]string{
		"v: {model: m}":                                          "needs a design",
		"v: {design: singel}":                                    `did you mean "single"`,
		"v: {design: single, max_atempts: 3}":                    "max_attempts",
		"v: {design: single, max_calls: 0}":                      "max_calls must be a whole number above 0",
		"v: {design: single, temperature: 7}":                    "from 0 to 2",
		"v: {design: single, api_key: hunter2}":                  "does not belong in this file",
		"v: {design: single, model: 'postgres://u:hunter2@h/d'}": "database's URL",
		"v: {design: single, prompt: gone.txt}":                  "gone.txt",
		"v: {design: single, rules: empty.txt}":                  "empty.txt is empty",
		"v: {design: mas, prompt: empty.txt}":                    "put prompt under roles",
		"v: {design: mas, roles: {critik: {model: m}}}":          `did you mean "critic"`,
		"v: {design: mas, roles: {critic: {max_calls: 1}}}":      "max_calls",
		"v: {design: mas, roles: {critic: large}}":               "{model: large}",
		"v: {design: single, max_rows: 1}":                       "every reference must fit",
		"v: {design: workflow, model: m}":                        "calls no model",
		"single: {design: single}":                               "has that name",
		"a@b: {design: single}":                                  "a variant's name is",
		"- v":                                                    "use the key variant",
	} {
		s.write("masbench.yaml", "variants:\n  "+definition+"\n")
		if c := s.start("check", "--variant", "v").exits(2).prints(want,
			"line 2"); strings.Contains(c.stderr.String(), "hunter2") {
			c.fail("a secret is shown")
		}
	}
}
