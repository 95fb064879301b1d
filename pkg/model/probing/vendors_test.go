package probing

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/model/chattest"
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
	objection func(chattest.Request) string
	// shape writes an error.
	shape                       func(status int, code, message string) chattest.Response
	badKey, overflow, noBalance failure
	// dress adds its own fields to a completion.
	dress func(reply chattest.Response, input, output, thinking int) chattest.Response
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
)

var standardFields = []string{
	"model", "models", "messages", "stream", "stream_options", "n", "response_format", "temperature",
	"max_tokens", "max_completion_tokens",
}

func unknownField(r chattest.Request, known ...string) string {
	for name := range r.Get("@this").ForEach {
		if !slices.Contains(standardFields, name.Str) && !slices.Contains(known, name.Str) {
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
	plainKey    = failure{401, "invalid_api_key", "Incorrect API key provided: " + chattest.Key + "x."}
	longContext = failure{
		400, "", "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens.",
	}
)

var vendors = []vendor{
	{
		preset: "openai", caps: bothCaps[1:], offPath: "reasoning_effort", offValue: "none", shape: chattest.Failure,
		badKey: plainKey, overflow: failure{400, "context_length_exceeded", "Input tokens exceed the configured limit."},
		noBalance: failure{429, "insufficient_quota", "You exceeded your current quota."},
		objection: func(r chattest.Request) string {
			return cmp.Or(unknownField(r, "reasoning_effort"),
				when(r.Get("max_tokens").Exists(),
					"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
				when(r.Get("temperature").Exists(), "Unsupported value: 'temperature' does not support 0 with this model."))
		},
		dress: func(reply chattest.Response, _, _, thinking int) chattest.Response {
			return chattest.With(reply, "usage.completion_tokens_details.reasoning_tokens", strconv.Itoa(thinking))
		},
	},
	{
		preset: "openrouter", caps: bothCaps, offPath: "reasoning.effort", offValue: "none", reasoningField: "reasoning",
		shape:  chattest.NumericFailure,
		badKey: failure{401, "", "User not found."}, overflow: longContext,
		noBalance: failure{402, "", "This request requires more credits."},
		cost:      0.002,
		dress: func(reply chattest.Response, _, _, _ int) chattest.Response {
			return chattest.With(reply, "provider", `"DeepInfra"`, "usage.cost", "0.002")
		},
		pages: map[string]string{"/v1/models/acme/m1/endpoints": `{"data":{"endpoints":[
			{"provider_name":"Other","tag":"other","pricing":{"prompt":"0.000009","completion":"0.000009"},
				"supported_parameters":["max_tokens"]},
			{"provider_name":"DeepInfra","tag":"deepinfra/fp8","pricing":{"prompt":"0.000001","completion":"0.000002"},
			 "supported_parameters":["max_tokens","temperature","reasoning","response_format","structured_outputs"]}]}}`},
	},
	{
		preset: "vllm", caps: bothCaps, offPath: "chat_template_kwargs.enable_thinking", offValue: "false",
		reasoningField: "reasoning",
		shape:          chattest.FlatFailure, badKey: failure{401, "", "Unauthorized"}, overflow: longContext,
		dress: func(reply chattest.Response, _, _, _ int) chattest.Response {
			return chattest.With(reply, "prompt_logprobs", "null")
		},
		pages: map[string]string{"/v1/models": `{"data":[{"id":"acme/m1","max_model_len":4096}]}`},
	},
	{
		preset: "llama.cpp", caps: bothCaps, offPath: "chat_template_kwargs.enable_thinking", offValue: "false",
		reasoningField: "reasoning_content",
		shape:          chattest.NumericFailure, badKey: failure{401, "authentication_error", "Invalid API Key"},
		overflow: failure{400, "exceed_context_size_error", "the request is too long"},
		dress: func(reply chattest.Response, _, _, _ int) chattest.Response {
			return chattest.With(reply, "timings", `{"prompt_ms":0.001,"predicted_ms":0.001}`)
		},
		pages: map[string]string{"/props": `{"total_slots":1,"default_generation_settings":{"n_ctx":4096}}`},
	},
	{
		preset: "ollama", caps: bothCaps[:1], offPath: "reasoning_effort", offValue: "none", reasoningField: "reasoning",
		shape: chattest.Failure, badKey: plainKey,
		dress: func(reply chattest.Response, input, output, _ int) chattest.Response {
			input = min(input, mockWindow)
			return chattest.With(reply, "system_fingerprint", `"fp_ollama"`,
				"usage.prompt_tokens", strconv.Itoa(input), "usage.total_tokens", strconv.Itoa(input+output))
		},
		pages: map[string]string{"/api/ps": `{"models":[{"name":"acme/m1:latest","context_length":4096}]}`},
	},
	{
		preset: "deepseek", caps: bothCaps[:1], offPath: "thinking.type", offValue: "disabled",
		reasoningField: "reasoning_content",
		shape:          chattest.Failure, badKey: failure{401, "", "Authentication Fails, Your api key: ****ghij is invalid"},
		overflow:  longContext,
		noBalance: failure{402, "", "Insufficient Balance"},
		objection: func(r chattest.Request) string {
			format := r.Get("response_format.type").Str
			return cmp.Or(when(format == "json_schema", "This response_format type is unavailable now"),
				when(format == "json_object" && !strings.Contains(strings.ToLower(r.Get("messages").Raw), "json"),
					"Prompt must contain the word 'json'"))
		},
	},
	{
		preset: "gemini", caps: bothCaps, offPath: "reasoning_effort", offValue: "none", shape: chattest.ArrayFailure,
		badKey: failure{400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."},
		overflow: failure{
			400, "INVALID_ARGUMENT", "The input token count (9000) exceeds the maximum number of tokens allowed (4096).",
		},
		objection: func(r chattest.Request) string {
			return cmp.Or(unknownField(r, "reasoning_effort"),
				when(r.Get("max_tokens").Exists() && r.Get("max_completion_tokens").Exists(),
					"max_tokens and max_completion_tokens cannot both be set"))
		},
		dress: func(reply chattest.Response, _, output, thinking int) chattest.Response {
			return chattest.With(reply, "usage.completion_tokens", strconv.Itoa(output-thinking))
		},
	},
	{
		preset: "anthropic", caps: bothCaps, offPath: "thinking.type", offValue: "disabled", shape: chattest.Failure,
		badKey:    failure{401, "authentication_error", "Invalid Anthropic API Key"},
		overflow:  failure{400, "", "prompt is too long: 9000 tokens > 4096 maximum"},
		noBalance: failure{400, "", "Your credit balance is too low to access the Anthropic API."},
		objection: func(r chattest.Request) string {
			return cmp.Or(when(r.Get("temperature").Exists(), "`temperature` is deprecated for this model."),
				when(r.Get("response_format").Exists() && !r.Get("response_format.json_schema.strict").Bool(),
					"response_format.type: Input should be 'json_schema'"))
		},
	},
	{
		preset: "polza", caps: bothCaps, offPath: "reasoning.effort", offValue: "none", reasoningField: "reasoning",
		shape: chattest.Failure, badKey: plainKey, overflow: longContext,
		noBalance: failure{402, "INSUFFICIENT_BALANCE", "Недостаточно средств"},
		dress: func(reply chattest.Response, _, _, _ int) chattest.Response {
			return chattest.With(reply, "provider", `"Chutes"`, "usage.cost", "0.17", "usage.cost_rub", "0.17")
		},
	},
}

// spent is the question that finds the account empty.
const spent = "spend it all"

func (v vendor) script(r chattest.Request) chattest.Response {
	fail := func(f failure) chattest.Response { return v.shape(f.status, f.code, f.message) }
	input := len(r.Get("messages").Raw) / 3
	switch page, isPage := v.pages[r.Path]; {
	case r.Header.Get("Authorization") != "Bearer "+chattest.Key:
		return fail(v.badKey)
	case isPage:
		return chattest.Response{Body: page}
	case r.Method != http.MethodPost || r.Path != "/v1/chat/completions":
		return chattest.Response{Status: 404, Body: "404 page not found"}
	case r.Get("model").Str != chattest.Model().GetName():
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
func (v vendor) generate(r chattest.Request, input int) chattest.Response {
	thinking, answer := mockThinking, chattest.Answer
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
	reply := chattest.With(chattest.Completion(answer, input, output), "choices.0.finish_reason", finish, "model",
		r.Get("model").Raw)
	if v.reasoningField != "" && thinking > 0 {
		reply = chattest.With(reply, "choices.0.message."+v.reasoningField, strconv.Quote(strings.Repeat("m", thinking)))
	}
	if v.dress != nil {
		reply = v.dress(reply, input, output, thinking)
	}
	return reply
}
