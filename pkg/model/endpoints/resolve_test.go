package endpoints

import (
	"fmt"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// settings has a key for OpenAI and DeepSeek, and the variables given as NAME=value. Resolving does no I/O.
func settings(variables ...string) Settings {
	values := map[string]string{"OPENAI_API_KEY": "openai-key", "DEEPSEEK_API_KEY": "deepseek-key", "TEAM_KEY": "team-key"}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	return Settings{
		Get: func(names ...string) string {
			for _, name := range names {
				if values[name] != "" {
					return values[name]
				}
			}
			return ""
		},
		Named: map[string]config.Provider{
			"team":    {Endpoint: "https://llm.example.com/v1", KeyEnv: "TEAM_KEY"},
			"dialect": {Preset: "openai", Endpoint: "https://llm.example.com/v1"},
			"cheap":   {Preset: "DeepSeek", Thinking: "off"},
			"byhost":  {Endpoint: "api.deepseek.com"},
			"ollama":  {Endpoint: "gpu:11434"},
		},
	}
}

func typed(s Settings, endpoint string) Settings {
	s.Endpoint = endpoint
	return s
}

func TestAKeyGoesOnlyWhereItBelongs(t *testing.T) {
	const local, other = "LLM_ENDPOINT=localhost:9", "LLM_ENDPOINT=https://other.example.com"
	for _, c := range []struct {
		name     string
		settings Settings
		want     string // preset, endpoint and key
	}{
		{"", settings(), "openai https://api.openai.com/v1 openai-key"},
		{"", settings(other, "OPENAI_BASE_URL=x"), " https://other.example.com/v1 openai-key"},
		{"", settings(local, "OPENAI_API_KEY="), " http://localhost:9/v1 "},
		{"", settings("OPENAI_BASE_URL=https://api.deepseek.com/"), "deepseek https://api.deepseek.com/v1 deepseek-key"},
		{"", settings("LLM_ENDPOINT=polza.ai"), "polza https://polza.ai/api/v1 openai-key"},
		{"", settings("LLM_ENDPOINT=https://api.deepseek.com.example.com"),
			" https://api.deepseek.com.example.com/v1 openai-key"},
		{"", settings("OPENAI_API_KEY= Bearer k \n"), "openai https://api.openai.com/v1 k"},
		{"deepseek", settings(other), "deepseek https://api.deepseek.com/v1 deepseek-key"},
		{"deepseek", typed(settings(), "localhost:9"), "deepseek http://localhost:9/v1 deepseek-key"},
		{"OpenAI", settings(local), "openai https://api.openai.com/v1 openai-key"},
		{"openai", settings("OPENAI_BASE_URL=localhost:9"), "openai http://localhost:9/v1 openai-key"},
		{"gemini", settings("GOOGLE_API_KEY=g"), "gemini https://generativelanguage.googleapis.com/v1beta/openai g"},
		{"llamacpp", settings(), "llama.cpp http://localhost:8080/v1 "},
		{"vllm", settings(other, "VLLM_API_KEY=v"), "vllm https://other.example.com/v1 v"},
		{"vllm", settings("LLM_ENDPOINT=openrouter.ai", "VLLM_API_KEY=v"), "vllm http://localhost:8000/v1 v"},
		{"team", settings(other), " https://llm.example.com/v1 team-key"},
		{"dialect", settings(), "openai https://llm.example.com/v1 "},
		{"cheap", settings(other), "deepseek https://api.deepseek.com/v1 deepseek-key"},
		{"byhost", settings(), "deepseek https://api.deepseek.com/v1 deepseek-key"},
		{"ollama", settings(local), "ollama http://gpu:11434/v1 "},
	} {
		p, err := Resolve(c.name, c.settings)
		if got := p.Preset + " " + p.Endpoint + " " + p.Key; err != nil || got != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.name, got, err, c.want)
		}
		if located, err := Locate(c.name, c.settings); err != nil || located.Key != "" ||
			located.Fingerprint() != p.Fingerprint() {
			t.Errorf("%q: located %v, %v", c.name, located, err)
		}
	}
}

func TestBadSettingsGetOneClearLine(t *testing.T) {
	named := func(p config.Provider) Settings {
		s := settings()
		p.Place = "masbench.yaml:3"
		s.Named["x"] = p
		return s
	}
	for _, c := range []struct {
		name     string
		settings Settings
		want     string
	}{
		{"", settings("OPENAI_API_KEY="), "no key for api.openai.com: set OPENAI_API_KEY"},
		{"", settings("OPENAI_API_KEY=", "LLM_ENDPOINT=llm.example.com"), "set OPENAI_API_KEY"},
		{"", settings("OPENAI_API_KEY=secret…"), "OPENAI_API_KEY holds a character"},
		{"", settings("LLM_ENDPOINT=http://me:secret@localhost"), "password"},
		{"", settings("LLM_ENDPOINT=http://me:secret@local host"), "not an HTTP address"},
		{"", typed(settings(), "ftp://localhost"), "--endpoint is not an HTTP address"},
		{"", typed(settings(), "http://api.openai.com/v1"), "unencrypted"},
		{"anthropic", settings(), "set ANTHROPIC_API_KEY"},
		{"openai", settings("LLM_ENDPOINT=polza.ai"), "is the key for LLM_ENDPOINT"},
		{"opnai", settings(), "team, openai"},
		{"x", named(config.Provider{}), "masbench.yaml:3: provider x: it needs an endpoint"},
		{"x", named(config.Provider{Preset: "groq"}), "unknown preset"},
		{"x", named(config.Provider{Preset: "vllm", KeyEnv: "UNSET"}), "set UNSET"},
		{"x", named(config.Provider{Preset: "vllm", KeyEnv: "sk-secret"}), "key_env must name a variable"},
		{"x", named(config.Provider{Preset: "vllm", CapField: "limit"}), "cap_field"},
		{"x", named(config.Provider{Preset: "vllm", JSONMode: "yes"}), "json_mode"},
		{"x", named(config.Provider{Preset: "vllm", Temperature: "NaN"}), "temperature"},
		{"x", named(config.Provider{Preset: "vllm", ExtraBody: "[]"}), "must be an object"},
		{"x", named(config.Provider{Preset: "vllm", ExtraBody: `{"max_tokens":9999}`}), "cannot set max_tokens"},
	} {
		_, err := Resolve(c.name, c.settings)
		if !usererr.Is(err) || !strings.Contains(err.Error(), c.want) ||
			strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestEndpointsAsPeopleTypeThem(t *testing.T) {
	for want, forms := range map[string][]string{
		"http://localhost:8080/v1": {
			"localhost:8080", " HTTP://LocalHost:8080/ ", "http://localhost:8080/v1//", "localhost:8080/v1/chat/completions/",
			"localhost:8080/v1/models", "http://localhost:8080/#/chat",
		},
		"http://localhost:11434/v1":      {"localhost:11434/api/chat", "localhost:11434/api/generate"},
		"http://localhost:8080":          {"localhost:8080/chat/completions"},
		"http://[::1]:8080/v1":           {"[::1]:8080"},
		"http://192.168.1.5/v1":          {"192.168.1.5"},
		"https://example.com/llm/v2?v=1": {"example.com/llm/v2/?v=1"},
		"https://openrouter.ai/api/v1": {
			"openrouter.ai", "https://openrouter.ai/api/", "https://openrouter.ai/api/v1/chat/completions",
		},
		"http://gpu.example.com:8000/v1":  {"gpu.example.com:8000"},
		"http://host.docker.internal/api": {"host.docker.internal/api"},
	} {
		for _, form := range forms {
			if got, err := parseEndpoint(form); err != nil || got.String() != want {
				t.Errorf("%q: got %v, %v; want %s", form, got, err, want)
			}
		}
	}
}

func TestWhatIsRecordedHoldsNoSecret(t *testing.T) {
	p := Provider{Name: "team", Endpoint: "https://llm.example.com/v1?key=secret", Key: "secret"}
	if shown := fmt.Sprintf("%v %+v %s", p, p, p.Host()); strings.Contains(shown, "secret") {
		t.Errorf("shows %s", shown)
	}
	if p.Fingerprint() != (Provider{Endpoint: "https://llm.example.com/v1"}).Fingerprint() ||
		p.Fingerprint() == (Provider{Endpoint: "https://llm.example.com/v2"}).Fingerprint() {
		t.Error("the fingerprint must follow the address, and nothing else")
	}
}
