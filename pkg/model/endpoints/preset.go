package endpoints

import (
	"net/url"
	"slices"
	"strings"
)

// The two names of the output cap.
const (
	CapMaxTokens           = "max_tokens"
	CapMaxCompletionTokens = "max_completion_tokens"
)

// The ways to ask for JSON, from the strongest to the weakest.
const (
	ModeSchema = "json_schema"
	ModeObject = "json_object"
	ModeNone   = "none"
)

const presetOpenAI = "openai"

// The choices of thinking, beside "" for the model's default.
const (
	ThinkingOn  = "on"
	ThinkingOff = "off"
)

// A Preset is what is known of one kind of server. Vendors differ in this table and nowhere else.
type Preset struct {
	name     string
	endpoint string
	keyVars  []string
	// SelfHosted servers run at any address and need no key.
	SelfHosted bool
	// TakesBounds servers enforce maxItems and maxLength, which keeps a small model from repeating itself up to the cap.
	TakesBounds bool

	capField string
	jsonMode string
	// body is a JSON object that is merged into each request.
	body string
	// thinkOn and thinkOff are the switches that the probe tries, in order.
	thinkOn, thinkOff []ThinkingSwitch

	// costInUSD says that usage.cost is in US dollars. Polza has the same field, in roubles.
	costInUSD bool
	// ThinkingIgnoresTemperature says that a temperature is accepted, but has no effect, while the model thinks.
	ThinkingIgnoresTemperature bool
	// Routes says that one model name stands for several upstream hosts.
	Routes bool
	// CutsPrompts says that a prompt past the context window is shortened with no error.
	CutsPrompts bool

	// A self-hosted server is recognised by a reply whose value at signaturePath exists and starts with signature.
	signaturePath, signature string
	// StatusPage is where, beside /v1, the server describes itself.
	// The gjson paths select its figures; %q is the model.
	StatusPage, SlotsPath, ContextPath string
}

var presets = []Preset{
	{
		name: presetOpenAI, endpoint: "https://api.openai.com/v1", keyVars: []string{defaultKeyVar},
		capField: CapMaxCompletionTokens, jsonMode: ModeSchema, thinkOn: effortOn, thinkOff: effortOff,
	},
	{
		name: "openrouter", endpoint: "https://openrouter.ai/api/v1", keyVars: []string{"OPENROUTER_API_KEY"},
		capField: CapMaxTokens, jsonMode: ModeSchema, thinkOn: reasoningOn, thinkOff: reasoningOff,
		body:      `{"provider":{"require_parameters":true},"plugins":[{"id":"context-compression","enabled":false}]}`,
		costInUSD: true, Routes: true,
	},
	{
		name: "vllm", endpoint: "http://localhost:8000/v1", keyVars: []string{"VLLM_API_KEY"}, SelfHosted: true,
		capField: CapMaxTokens, jsonMode: ModeSchema,
		thinkOn: templateOn, thinkOff: slices.Concat(templateOff, effortOffOrLow),
		signaturePath: "prompt_logprobs",
		StatusPage:    "v1/models", ContextPath: "data.#(id==%q).max_model_len",
	},
	{
		name: "llama.cpp", endpoint: "http://localhost:8080/v1", keyVars: []string{"LLAMA_API_KEY"}, SelfHosted: true,
		TakesBounds: true,
		capField:    CapMaxTokens, jsonMode: ModeSchema,
		thinkOn: templateOn, thinkOff: slices.Concat(templateOff, templateLow),
		signaturePath: "timings.predicted_ms",
		StatusPage:    "props", SlotsPath: "total_slots", ContextPath: "default_generation_settings.n_ctx",
	},
	{
		name: "ollama", endpoint: "http://localhost:11434/v1", keyVars: []string{"OLLAMA_API_KEY"}, SelfHosted: true,
		TakesBounds: true,
		capField:    CapMaxTokens, jsonMode: ModeSchema, thinkOn: effortOn, thinkOff: effortOffOrLow,
		CutsPrompts:   true,
		signaturePath: "system_fingerprint", signature: "fp_ollama",
		StatusPage: "api/ps", ContextPath: "models.#(name==%q).context_length",
	},
	{
		name: "deepseek", endpoint: "https://api.deepseek.com/v1", keyVars: []string{"DEEPSEEK_API_KEY"},
		capField: CapMaxTokens, jsonMode: ModeObject, ThinkingIgnoresTemperature: true,
		thinkOn:  []ThinkingSwitch{{Body: `{"thinking":{"type":"enabled"}}`}},
		thinkOff: []ThinkingSwitch{{Body: `{"thinking":{"type":"disabled"}}`}},
	},
	{
		name: "gemini", endpoint: "https://generativelanguage.googleapis.com/v1beta/openai",
		keyVars:  []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		capField: CapMaxTokens, jsonMode: ModeSchema, thinkOn: effortOn, thinkOff: effortOff,
	},
	{
		name: "anthropic", endpoint: "https://api.anthropic.com/v1", keyVars: []string{"ANTHROPIC_API_KEY"},
		capField: CapMaxTokens, jsonMode: ModeSchema,
		// 1024 is the least budget. The type "adaptive" is refused by this endpoint.
		thinkOn: []ThinkingSwitch{{Body: `{"thinking":{"type":"enabled","budget_tokens":1024}}`}},
		thinkOff: []ThinkingSwitch{
			{Body: `{"thinking":{"type":"disabled"}}`}, {Body: `{"thinking":{"type":"between_tools"}}`},
		},
	},
	{
		name: "polza", endpoint: "https://polza.ai/api/v1", keyVars: []string{"POLZA_API_KEY", "POLZA_AI_API_KEY"},
		capField: CapMaxTokens, jsonMode: ModeSchema, thinkOn: reasoningOn, thinkOff: reasoningOff,
	},
}

// unknownServer is where the probe starts when no preset applies.
var unknownServer = Preset{
	capField: CapMaxTokens, jsonMode: ModeSchema,
	thinkOn: slices.Concat(templateOn, effortOn), thinkOff: slices.Concat(templateOff, effortOff),
}

// PresetNames returns the names of the built-in providers.
func PresetNames() []string {
	names := make([]string, len(presets))
	for i := range presets {
		names[i] = presets[i].name
	}
	return names
}

// PresetNamed returns the preset with exactly this name, or else one that is not Known.
func PresetNamed(name string) *Preset {
	return findPreset(func(p *Preset) bool { return p.name == name })
}

// presetByLooseName is PresetNamed for a name as people type it: "OpenAI", "llamacpp", "llama-cpp".
func presetByLooseName(name string) *Preset {
	plain := strings.NewReplacer(".", "", "-", "", "_", "", " ", "")
	return findPreset(func(p *Preset) bool { return strings.EqualFold(plain.Replace(p.name), plain.Replace(name)) })
}

// vendorAt returns the hosted preset that lives at an address, or unknownServer.
func vendorAt(address *url.URL) *Preset {
	return findPreset(func(p *Preset) bool {
		return !p.SelfHosted && strings.HasPrefix(p.endpoint, "https://"+address.Hostname()+"/")
	})
}

func findPreset(matches func(*Preset) bool) *Preset {
	if i := slices.IndexFunc(presets, func(p Preset) bool { return matches(&p) }); i >= 0 {
		return &presets[i]
	}
	return &unknownServer
}

// Known reports whether p is a built-in preset, and not the default for a server of unknown kind.
func (p *Preset) Known() bool { return p != &unknownServer }

// Hosted reports whether p is a vendor's service.
func (p *Preset) Hosted() bool { return p.Known() && !p.SelfHosted }
