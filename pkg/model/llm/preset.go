package llm

import (
	"net/url"
	"slices"
	"strings"
)

// The two names of the output cap.
const (
	capMaxTokens           = "max_tokens"
	capMaxCompletionTokens = "max_completion_tokens"
)

// The ways to ask for JSON, from the strongest to the weakest.
const (
	modeSchema = "json_schema"
	modeObject = "json_object"
	modeNone   = "none"
)

const (
	presetOpenAI = "openai"
	thinkingOn   = "on"
	thinkingOff  = "off"
)

// A preset is what is known of one kind of server. Vendors differ in this table and nowhere else.
type preset struct {
	name     string
	endpoint string
	keyVars  []string
	// selfHosted servers run at any address and need no key.
	selfHosted bool
	// takesBounds servers enforce maxItems and maxLength, which keeps a small model from repeating itself up to the cap.
	takesBounds bool

	capField string
	jsonMode string
	// body is a JSON object that is merged into each request.
	body string
	// thinkOn and thinkOff are the switches that the probe tries, in order.
	thinkOn, thinkOff []thinkingSwitch

	// costInUSD says that usage.cost is in US dollars. Polza has the same field, in roubles.
	costInUSD bool
	// routes says that one model name stands for several upstream hosts.
	routes bool
	// cutsPrompts says that a prompt past the context window is shortened with no error.
	cutsPrompts bool

	// A self-hosted server is known by a reply in which signPath starts with sign, or just exists if sign is empty.
	signPath, sign string
	// status is a page, beside /v1, where the server describes itself. The paths select its figures; %q is the model.
	status, slotsPath, contextPath string
}

var presets = []preset{
	{
		name: presetOpenAI, endpoint: "https://api.openai.com/v1", keyVars: []string{defaultKeyVar},
		capField: capMaxCompletionTokens, jsonMode: modeSchema, thinkOn: effortOn, thinkOff: effortOff,
	},
	{
		name: "openrouter", endpoint: "https://openrouter.ai/api/v1", keyVars: []string{"OPENROUTER_API_KEY"},
		capField: capMaxTokens, jsonMode: modeSchema, thinkOn: reasoningOn, thinkOff: reasoningOff,
		body:      `{"provider":{"require_parameters":true},"plugins":[{"id":"context-compression","enabled":false}]}`,
		costInUSD: true, routes: true,
	},
	{
		name: "vllm", endpoint: "http://localhost:8000/v1", keyVars: []string{"VLLM_API_KEY"}, selfHosted: true,
		capField: capMaxTokens, jsonMode: modeSchema,
		thinkOn: templateOn, thinkOff: slices.Concat(templateOff, effortOffOrLow),
		signPath: "prompt_logprobs",
		status:   "v1/models", contextPath: "data.#(id==%q).max_model_len",
	},
	{
		name: "llama.cpp", endpoint: "http://localhost:8080/v1", keyVars: []string{"LLAMA_API_KEY"}, selfHosted: true,
		takesBounds: true,
		capField:    capMaxTokens, jsonMode: modeSchema,
		thinkOn: templateOn, thinkOff: slices.Concat(templateOff, templateLow),
		signPath: "timings.predicted_ms",
		status:   "props", slotsPath: "total_slots", contextPath: "default_generation_settings.n_ctx",
	},
	{
		name: "ollama", endpoint: "http://localhost:11434/v1", keyVars: []string{"OLLAMA_API_KEY"}, selfHosted: true,
		takesBounds: true,
		capField:    capMaxTokens, jsonMode: modeSchema, thinkOn: effortOn, thinkOff: effortOffOrLow,
		cutsPrompts: true,
		signPath:    "system_fingerprint", sign: "fp_ollama",
		status: "api/ps", contextPath: "models.#(name==%q).context_length",
	},
	{
		name: "deepseek", endpoint: "https://api.deepseek.com/v1", keyVars: []string{"DEEPSEEK_API_KEY"},
		capField: capMaxTokens, jsonMode: modeObject,
		thinkOn:  []thinkingSwitch{{body: `{"thinking":{"type":"enabled"}}`}},
		thinkOff: []thinkingSwitch{{body: `{"thinking":{"type":"disabled"}}`}},
	},
	{
		name: "gemini", endpoint: "https://generativelanguage.googleapis.com/v1beta/openai",
		keyVars:  []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		capField: capMaxTokens, jsonMode: modeSchema, thinkOn: effortOn, thinkOff: effortOff,
	},
	{
		name: "anthropic", endpoint: "https://api.anthropic.com/v1", keyVars: []string{"ANTHROPIC_API_KEY"},
		capField: capMaxTokens, jsonMode: modeSchema,
		// 1024 is the least budget. The type "adaptive" is refused by this endpoint.
		thinkOn: []thinkingSwitch{{body: `{"thinking":{"type":"enabled","budget_tokens":1024}}`}},
		thinkOff: []thinkingSwitch{
			{body: `{"thinking":{"type":"disabled"}}`}, {body: `{"thinking":{"type":"between_tools"}}`},
		},
	},
	{
		name: "polza", endpoint: "https://polza.ai/api/v1", keyVars: []string{"POLZA_API_KEY", "POLZA_AI_API_KEY"},
		capField: capMaxTokens, jsonMode: modeSchema, thinkOn: reasoningOn, thinkOff: reasoningOff,
	},
}

// unknownServer is where the probe starts when no preset applies.
var unknownServer = preset{
	capField: capMaxTokens, jsonMode: modeSchema,
	thinkOn: slices.Concat(templateOn, effortOn), thinkOff: slices.Concat(templateOff, effortOff),
}

// Presets returns the names of the built-in providers.
func Presets() []string {
	names := make([]string, len(presets))
	for i := range presets {
		names[i] = presets[i].name
	}
	return names
}

// presetNamed returns the preset with exactly this name, or unknownServer.
func presetNamed(name string) *preset {
	return findPreset(func(p *preset) bool { return p.name == name })
}

// presetTyped is presetNamed for a name as people type it: "OpenAI", "llamacpp", "llama-cpp".
func presetTyped(name string) *preset {
	plain := strings.NewReplacer(".", "", "-", "", "_", "", " ", "")
	return findPreset(func(p *preset) bool { return strings.EqualFold(plain.Replace(p.name), plain.Replace(name)) })
}

// vendorAt returns the hosted preset that lives at an address, or unknownServer.
func vendorAt(address *url.URL) *preset {
	return findPreset(func(p *preset) bool {
		return !p.selfHosted && strings.HasPrefix(p.endpoint, "https://"+address.Hostname()+"/")
	})
}

func findPreset(matches func(*preset) bool) *preset {
	if i := slices.IndexFunc(presets, func(p preset) bool { return matches(&p) }); i >= 0 {
		return &presets[i]
	}
	return &unknownServer
}

func (p *preset) known() bool  { return p != &unknownServer }
func (p *preset) hosted() bool { return p.known() && !p.selfHosted }
