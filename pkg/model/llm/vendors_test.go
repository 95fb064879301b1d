package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/model/llm/llmtest"
)

// A vendor is a mock of one preset's documented behaviour, with a thinking model behind it.
// It is written from the vendors' side, and reads nothing of the preset table.
type vendor struct {
	preset string
	// caps are the cap fields that it honours. It ignores the other.
	caps []string
	// offPath and offValue are the switch that stops thinking.
	offPath, offValue string
	// reasoningField is where the thinking is shown, if it is.
	reasoningField string
	// objection returns why it refuses a request, or "".
	objection func(llmtest.Request) string
	// shape writes an error.
	shape                       func(status int, code, message string) llmtest.Response
	badKey, overflow, noBalance failure
	// dress adds its own fields to a completion.
	dress func(reply llmtest.Response, input, output, thinking int) llmtest.Response
	pages map[string]string
	// cost is what a call reports in US dollars.
	cost float64
}

type failure struct {
	status        int
	code, message string
}

const (
	mockWindow   = 4096
	mockThinking = 100
	mockAnswer   = `{"why":"a count","sql":"SELECT 1","chart":"bar"}`
)

func numericShape(status int, code, message string) llmtest.Response {
	return llmtest.Response{
		Status: status, Body: fmt.Sprintf(`{"error":{"code":%d,"message":%q,"type":%q}}`, status, message, code),
	}
}

func flatShape(status int, _, message string) llmtest.Response {
	return llmtest.Response{
		Status: status,
		Body:   fmt.Sprintf(`{"object":"error","message":%q,"type":"BadRequestError","code":%d}`, message, status),
	}
}

func arrayShape(status int, code, message string) llmtest.Response {
	return llmtest.Response{
		Status: status, Body: fmt.Sprintf(`[{"error":{"code":%d,"message":%q,"status":%q}}]`, status, message, code),
	}
}

func unknownField(r llmtest.Request, known ...string) string {
	for name := range r.Get("@this").ForEach {
		if !slices.Contains(ownFields, name.Str) && !slices.Contains(known, name.Str) {
			return fmt.Sprintf("Unknown name %q", name.Str)
		}
	}
	return ""
}

func when(condition bool, message string) string {
	if condition {
		return message
	}
	return ""
}

var (
	bothCaps    = []string{"max_tokens", "max_completion_tokens"}
	plainKey    = failure{401, "invalid_api_key", "Incorrect API key provided: " + testKey + "x."}
	longContext = failure{
		400, "", "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens.",
	}
)

var vendors = []vendor{
	{
		preset: "openai", caps: bothCaps[1:], offPath: "reasoning_effort", offValue: "none", shape: llmtest.Failure,
		badKey: plainKey, overflow: failure{400, "context_length_exceeded", "Input tokens exceed the configured limit."},
		noBalance: failure{429, "insufficient_quota", "You exceeded your current quota."},
		objection: func(r llmtest.Request) string {
			return cmp.Or(unknownField(r, "reasoning_effort"),
				when(r.Get("max_tokens").Exists(),
					"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
				when(r.Get("temperature").Exists(), "Unsupported value: 'temperature' does not support 0 with this model."))
		},
		dress: func(reply llmtest.Response, _, _, thinking int) llmtest.Response {
			return with(reply, "usage.completion_tokens_details.reasoning_tokens", strconv.Itoa(thinking))
		},
	},
	{
		preset: "openrouter", caps: bothCaps, offPath: "reasoning.effort", offValue: "none", reasoningField: "reasoning",
		shape:  numericShape,
		badKey: failure{401, "", "User not found."}, overflow: longContext,
		noBalance: failure{402, "", "This request requires more credits."},
		cost:      0.002,
		dress: func(reply llmtest.Response, _, _, _ int) llmtest.Response {
			return with(reply, "provider", `"DeepInfra"`, "usage.cost", "0.002")
		},
		pages: map[string]string{"/v1/models/acme/m1/endpoints": `{"data":{"endpoints":[
			{"provider_name":"Other","tag":"other","pricing":{"prompt":"0.000009","completion":"0.000009"},"supported_parameters":["max_tokens"]},
			{"provider_name":"DeepInfra","tag":"deepinfra/fp8","pricing":{"prompt":"0.000001","completion":"0.000002"},
			 "supported_parameters":["max_tokens","temperature","reasoning","response_format","structured_outputs"]}]}}`},
	},
	{
		preset: "vllm", caps: bothCaps, offPath: "chat_template_kwargs.enable_thinking", offValue: "false",
		reasoningField: "reasoning",
		shape:          flatShape, badKey: failure{401, "", "Unauthorized"}, overflow: longContext,
		dress: func(reply llmtest.Response, _, _, _ int) llmtest.Response {
			return with(reply, "prompt_logprobs", "null")
		},
		pages: map[string]string{"/v1/models": `{"data":[{"id":"acme/m1","max_model_len":4096}]}`},
	},
	{
		preset: "llama.cpp", caps: bothCaps, offPath: "chat_template_kwargs.enable_thinking", offValue: "false",
		reasoningField: "reasoning_content",
		shape:          numericShape, badKey: failure{401, "authentication_error", "Invalid API Key"},
		overflow: failure{400, "exceed_context_size_error", "the request is too long"},
		dress: func(reply llmtest.Response, _, _, _ int) llmtest.Response {
			return with(reply, "timings", `{"prompt_ms":0.001,"predicted_ms":0.001}`)
		},
		pages: map[string]string{"/props": `{"total_slots":1,"default_generation_settings":{"n_ctx":4096}}`},
	},
	{
		preset: "ollama", caps: bothCaps[:1], offPath: "reasoning_effort", offValue: "none", reasoningField: "reasoning",
		shape: llmtest.Failure, badKey: plainKey,
		dress: func(reply llmtest.Response, input, output, _ int) llmtest.Response {
			input = min(input, mockWindow)
			return with(reply, "system_fingerprint", `"fp_ollama"`,
				"usage.prompt_tokens", strconv.Itoa(input), "usage.total_tokens", strconv.Itoa(input+output))
		},
		pages: map[string]string{"/api/ps": `{"models":[{"name":"acme/m1:latest","context_length":4096}]}`},
	},
	{
		preset: "deepseek", caps: bothCaps[:1], offPath: "thinking.type", offValue: "disabled",
		reasoningField: "reasoning_content",
		shape:          llmtest.Failure, badKey: failure{401, "", "Authentication Fails, Your api key: ****ghij is invalid"},
		overflow:  longContext,
		noBalance: failure{402, "", "Insufficient Balance"},
		objection: func(r llmtest.Request) string {
			format := r.Get("response_format.type").Str
			return cmp.Or(when(format == "json_schema", "This response_format type is unavailable now"),
				when(format == "json_object" && !strings.Contains(strings.ToLower(r.Get("messages").Raw), "json"),
					"Prompt must contain the word 'json'"))
		},
	},
	{
		preset: "gemini", caps: bothCaps, offPath: "reasoning_effort", offValue: "none", shape: arrayShape,
		badKey: failure{400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."},
		overflow: failure{
			400, "INVALID_ARGUMENT", "The input token count (9000) exceeds the maximum number of tokens allowed (4096).",
		},
		objection: func(r llmtest.Request) string {
			return cmp.Or(unknownField(r, "reasoning_effort"),
				when(r.Get("max_tokens").Exists() && r.Get("max_completion_tokens").Exists(),
					"max_tokens and max_completion_tokens cannot both be set"))
		},
		dress: func(reply llmtest.Response, _, output, thinking int) llmtest.Response {
			return with(reply, "usage.completion_tokens", strconv.Itoa(output-thinking))
		},
	},
	{
		preset: "anthropic", caps: bothCaps, offPath: "thinking.type", offValue: "disabled", shape: llmtest.Failure,
		badKey:    failure{401, "authentication_error", "Invalid Anthropic API Key"},
		overflow:  failure{400, "", "prompt is too long: 9000 tokens > 4096 maximum"},
		noBalance: failure{400, "", "Your credit balance is too low to access the Anthropic API."},
		objection: func(r llmtest.Request) string {
			return cmp.Or(when(r.Get("temperature").Exists(), "`temperature` is deprecated for this model."),
				when(r.Get("response_format").Exists() && !r.Get("response_format.json_schema.strict").Bool(),
					"response_format.type: Input should be 'json_schema'"))
		},
	},
	{
		preset: "polza", caps: bothCaps, offPath: "reasoning.effort", offValue: "none", reasoningField: "reasoning",
		shape: llmtest.Failure, badKey: plainKey, overflow: longContext,
		noBalance: failure{402, "INSUFFICIENT_BALANCE", "Недостаточно средств"},
		dress: func(reply llmtest.Response, _, _, _ int) llmtest.Response {
			return with(reply, "provider", `"Chutes"`, "usage.cost", "0.17", "usage.cost_rub", "0.17")
		},
	},
}

// spent is the question that finds the account empty.
const spent = "spend it all"

func (v vendor) script(r llmtest.Request) llmtest.Response {
	fail := func(f failure) llmtest.Response { return v.shape(f.status, f.code, f.message) }
	input := len(r.Get("messages").Raw) / 3
	switch page, isPage := v.pages[r.Path]; {
	case r.Header.Get("Authorization") != "Bearer "+testKey:
		return fail(v.badKey)
	case isPage:
		return llmtest.Response{Body: page}
	case r.Method != http.MethodPost || r.Path != "/v1/chat/completions":
		return llmtest.Response{Status: 404, Body: "404 page not found"}
	case r.Get("model").Str != testModel().GetName():
		return fail(failure{404, "model_not_found", "The model does not exist."})
	case v.objection != nil && v.objection(r) != "":
		return fail(failure{400, "", v.objection(r)})
	case input > mockWindow && v.overflow.status != 0:
		return fail(v.overflow)
	case r.Get("messages.1.content").Str == spent:
		return fail(v.noBalance)
	}
	return v.generate(r, input)
}

// generate thinks and then answers, at a token a byte, until it meets a cap that it honours.
func (v vendor) generate(r llmtest.Request, input int) llmtest.Response {
	thinking, answer := mockThinking, mockAnswer
	if r.Get(v.offPath).String() == v.offValue {
		thinking = 0
	}
	if r.Get("messages.1.content").Str == countingQuestion {
		answer = `{"answer":"` + strings.Repeat("1, ", 60) + `"}`
	}
	finish := `"stop"`
	for _, field := range v.caps {
		if limit := int(r.Get(field).Int()); limit > 0 && thinking+len(answer) > limit {
			thinking = min(thinking, limit)
			answer, finish = answer[:limit-thinking], `"length"`
		}
	}
	output := thinking + len(answer)
	reply := with(llmtest.Completion(answer, input, output), "choices.0.finish_reason", finish, "model",
		r.Get("model").Raw)
	if v.reasoningField != "" && thinking > 0 {
		reply = with(reply, "choices.0.message."+v.reasoningField, strconv.Quote(strings.Repeat("m", thinking)))
	}
	if v.dress != nil {
		reply = v.dress(reply, input, output, thinking)
	}
	return reply
}
