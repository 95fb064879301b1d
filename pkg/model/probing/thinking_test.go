package probing

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
)

func effortOf(body string) string {
	efforts := gjson.Get(body, "[reasoning_effort,reasoning.effort,chat_template_kwargs.reasoning_effort]")
	return efforts.Get("0").Str
}

// alwaysThinks is a model that takes only some efforts. It refuses the others with the message, if there is one.
func alwaysThinks(message string, takes ...string) chattest.Script {
	return func(r chattest.Request) chattest.Response {
		switch effort := effortOf(r.Body); {
		case slices.Contains(takes, effort):
			return chattest.Completion("Hm.</think>"+chattest.Answer, 50, 40)
		case effort != "" && message != "":
			return chattest.Failure(400, "", message)
		}
		return chattest.With(chattest.Completion("", 50, int(r.Get("[max_tokens,max_completion_tokens].0").Int())),
			"choices.0.finish_reason", `"length"`)
	}
}

func TestThinkingOffTakesTheLeastEffortOfAModelThatCannotStop(t *testing.T) {
	const unsupported = "Unsupported value: 'reasoning_effort' does not support this value with this model."
	for name, c := range map[string]struct {
		preset string
		server chattest.Script
		want   string
	}{
		"gpt-5":                    {"openai", alwaysThinks(unsupported, "minimal", "low"), "minimal"},
		"o3":                       {"openai", alwaysThinks(unsupported, "low"), "low"},
		"Gemini 3":                 {"gemini", alwaysThinks("Thinking level is not supported.", "low"), "low"},
		"a refusal with no reason": {"gemini", alwaysThinks("Request contains an invalid argument.", "low"), "low"},
		"behind a router":          {"openrouter", alwaysThinks("Reasoning is mandatory.", "minimal", "low"), "minimal"},
		"an unknown server":        {"", alwaysThinks(unsupported, "low"), "low"},
		"gpt-oss on vLLM":          {"vllm", alwaysThinks(unsupported, "low"), "low"},
		"gpt-oss on llama.cpp":     {"llama.cpp", alwaysThinks("", "low"), "low"},
		"gpt-oss on Ollama":        {"ollama", alwaysThinks("", "low"), "low"},
	} {
		t.Run(name, func(t *testing.T) {
			wire := mustProbe(t, endpoints.Provider{Preset: c.preset, Thinking: endpoints.ThinkingOff}, c.server)
			if effortOf(wire.GetExtraBody()) != c.want || wire.GetJsonMode() != endpoints.ModeSchema ||
				wire.GetOmitTemperature() {
				t.Errorf("requests have %s and %s, want only the effort changed", wire.GetExtraBody(), wire.GetJsonMode())
			}
			if easy := wire.GetEasyQuestion(); easy.GetOutputTokens() != 40 || easy.GetCutOff() {
				t.Errorf("the easy question took %v, want the 40 tokens of that effort", easy)
			}
			wantWarning(t, wire, "reasoning effort "+c.want)
		})
	}
}

func TestASwitchThatIsDroppedIsNamed(t *testing.T) {
	for _, thinking := range []string{endpoints.ThinkingOn, endpoints.ThinkingOff} {
		wire := mustProbe(t, endpoints.Provider{Preset: "openai", Thinking: thinking},
			func(r chattest.Request) chattest.Response {
				if r.Get("reasoning_effort").Exists() {
					return chattest.Failure(400, "", "Unrecognized request argument supplied: reasoning_effort")
				}
				return chattest.OK
			})
		if wantWarning(t, wire, "no switch to turn thinking "+thinking); wire.GetExtraBody() != "" {
			t.Errorf("requests have %s", wire.GetExtraBody())
		}
	}
}

// claude answers as Anthropic's compatible endpoint does, which counts thinking and does not show it.
func claude(r chattest.Request) chattest.Response {
	refuse := func(message string) chattest.Response { return chattest.Failure(400, "", message) }
	switch kind, budget := r.Get("thinking.type").Str, r.Get("thinking.budget_tokens").Int(); {
	case kind == "adaptive":
		return refuse("Adaptive thinking is not available via the OpenAI compatibility endpoint.")
	case kind == "disabled":
		return refuse(`Send "thinking": {"type": "between_tools"} instead.`)
	case kind != "enabled":
		return chattest.OK
	case budget < 1024:
		return refuse("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024")
	case r.Get("max_tokens").Int() <= budget:
		return refuse("`max_tokens` must be greater than `thinking.budget_tokens`.")
	case r.Get("temperature").Exists():
		return refuse("`temperature` may only be set to 1 when thinking is enabled.")
	}
	return chattest.Completion(chattest.Answer, 50, 300)
}

func TestClaudeThinksWithinABudget(t *testing.T) {
	client, _ := chattest.Connect(t, endpoints.Provider{Preset: "anthropic", Thinking: endpoints.ThinkingOn}, claude)
	for outputCap, fits := range map[int]bool{700: false, 1024: false, 4000: true} {
		model := chattest.Model()
		var err error
		if model.Wire, err = Run(t.Context(), client, model, outputCap); err != nil {
			t.Fatal(err)
		}
		if easy := model.GetWire().GetEasyQuestion(); easy.GetCutOff() == fits || easy.GetOutputTokens() != 1024 {
			t.Errorf("under a cap of %d the easy question took %v", outputCap, easy)
		}
		request := chattest.Question("How many orders?")
		request.MaxOutputTokens = 4000
		if reply, err := client.Complete(t.Context(), model, request); err != nil || reply.Usage.GetOutputTokens() != 300 {
			t.Errorf("probed under a cap of %d, the model did not think: %v, %v", outputCap, reply.Usage, err)
		}
		if _, err := client.Complete(t.Context(), model, ControlRequest(model, 4000)); err != nil {
			t.Errorf("the control request: %v", err)
		}
	}
}

func TestClaudesOtherSwitchForOffIsTried(t *testing.T) {
	wire := mustProbe(t, endpoints.Provider{Preset: "anthropic", Thinking: endpoints.ThinkingOff}, claude)
	if wantWarning(t, wire, "between_tools"); !strings.Contains(wire.GetExtraBody(), "between_tools") {
		t.Errorf("requests have %s", wire.GetExtraBody())
	}
}
