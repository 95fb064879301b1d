package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

func load(t *testing.T, yaml, dotenv string, environ ...string) (*Settings, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"masbench.yaml": yaml, ".env": dotenv} {
		if text != "" {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	s, err := Load(dir, environ)
	if err != nil {
		return nil, err
	}
	return s, s.CheckFlags([]string{"model", "max-calls", "max-tokens", "variant", "open"})
}

func mustLoad(t *testing.T, yaml, dotenv string, environ ...string) *Settings {
	t.Helper()
	s, err := load(t, yaml, dotenv, environ...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// wantError also holds that no test's secret, which all spell "hush", is shown.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if !usererr.Is(err) || !strings.Contains(err.Error(), text) || strings.Contains(strings.ToLower(err.Error()), "hush") {
		t.Errorf("got the error %v, want the user's, with %q and no secret", err, text)
	}
}

func TestLayers(t *testing.T) {
	for _, c := range []struct{ yaml, dotenv, environ, want, origin string }{
		{"model: a", "LLM_MODEL=b", "OPENAI_MODEL=c", "c", "OPENAI_MODEL in the environment"},
		{"model: a", "\nOPENAI_MODEL=b", "LLM_MODEL=", "b", ".env, line 2"},
		{"run:\n  Model: [a, b]", "LLM_MODEL=", "", "a,b", "masbench.yaml, line 2"},
		{"", "OPENAI_MODEL=a\nllm_model=b", "", "b", "llm_model in "},
		{"", "", "", "", ""},
	} {
		s := mustLoad(t, c.yaml, c.dotenv, c.environ)
		if got, origin := s.Get("LLM_MODEL", "OPENAI_MODEL"), s.Origin("LLM_MODEL", "OPENAI_MODEL"); got != c.want ||
			!strings.Contains(origin, c.origin) {
			t.Errorf("%+v: got %q from %q", c, got, origin)
		}
	}
}

func TestYAML(t *testing.T) {
	s := mustLoad(t, `
max_tokens: 9000
research_max_tokens: 100
DATABASE_URL: postgres://h/d
open:
run: {maxCalls: 20, variant: [single, mas]}
providers:
  Local:
    Preset: vLLM
    base_url: http://localhost:8000/v1
    key_env: ${LOCAL_KEY}
    cap_field: max_tokens
    json-mode: none
    temperature: 0,5
    thinking: false
    extra_body: {top_k: 5, kwargs: {think: false}}
    upstream: DeepInfra
  bare: {temperature: None, extra_body: '{"a": 1}'}
agents: {key: http://localhost:9000/answer}
prices:
  qwen3:8b:
    input: 0,1
    output: 0.4
    cached_input: 0
`, "")
	want := &Settings{
		Flags: map[string]string{"max-tokens": "9000", "max-calls": "20", "variant": "single,mas"},
		Providers: map[string]Provider{
			"Local": {
				Preset: "vllm", Endpoint: "http://localhost:8000/v1", KeyEnv: "LOCAL_KEY", CapField: "max_tokens", JSONMode: "none",
				Temperature: "0.5", Thinking: "off", ExtraBody: `{"kwargs":{"think":false},"top_k":5}`, Upstream: "DeepInfra",
			},
			"bare": {Temperature: "none", ExtraBody: `{"a":1}`},
		},
		Agents: map[string]Agent{"key": {URL: "http://localhost:9000/answer"}},
		Prices: map[string]*pb.Prices{"qwen3:8b": {Input: 0.1, Output: 0.4, CachedInput: new(0.0)}},
	}
	if diff := cmp.Diff(want, s, cmpopts.IgnoreUnexported(Settings{}), cmpopts.IgnoreFields(Provider{}, "Place"),
		cmpopts.IgnoreFields(Agent{}, "Place"), protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
	if s.Get("MAX_TOKENS") != "100" || s.Get("DATABASE_URL") != "postgres://h/d" ||
		!strings.HasSuffix(s.FlagOrigin("max-calls"), "line 6") {
		t.Errorf("got %v, and max-calls from %q", s.file, s.FlagOrigin("max-calls"))
	}
}

func TestYAMLRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"model: a\nmax_cals: 3":                             `line 2: unknown key "max_cals"; did you mean "max_calls"?`,
		"modell: a":                                         `did you mean "model"?`,
		"provders: {a: {}}":                                 "is no section",
		"model: a\nrun: {model: b}":                         "line 2: model is given twice",
		"max-calls: 1\nmaxCalls: 2":                         "is given twice",
		"OPENAI_API_KEY: hush":                              "line 1: a key or password does not belong",
		"OPENAI_API_KEY=hush":                               "key: value",
		"providers:\n  a:\n    api_key: hush":               "line 3: a key or password does not belong",
		"providers: {a: {api_key:hush}}":                    "unknown key",
		"providers: {a: {key_env: sk-hush}}":                "key_env takes the name",
		"providers: {a: {key_env: gsk_hush0123456789abcd}}": "key_env takes the name",
		"providers: {a: {extra_body: {api_key: hush}}}":     "must not hold a key",
		"providers: {a: {extra_body: [hush]}}":              "extra_body takes a mapping",
		"providers: {a: {temperature: warm}}":               "temperature takes",
		"providers: {a: {thinking: deep}}":                  "thinking takes",
		"providers: {a: {endpont: x}}":                      `did you mean "endpoint"?`,
		"database: *hush":                                   "put it in quotes",
		"agents: {mine: }":                                  "needs a URL",
		"prices: {m: {input: 1}}":                           "need both",
		"prices: {m: {input: -1, output: 1}}":               "negative",
		"prices: {m: {input: 0,1, output: 1}}":              "unknown key",
	} {
		_, err := load(t, text, "")
		wantError(t, err, want)
	}
}
