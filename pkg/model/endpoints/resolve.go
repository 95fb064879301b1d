package endpoints

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	defaultKeyVar  = "OPENAI_API_KEY"
	endpointVar    = "LLM_ENDPOINT"
	openAIBaseVar  = "OPENAI_BASE_URL"
	endpointOption = "--endpoint"
)

// Settings are the variables, flags and named providers that Resolve reads.
type Settings struct {
	// Get returns the value of the first of the variables that is set.
	Get func(names ...string) string
	// Named holds the providers of masbench.yaml.
	Named map[string]config.Provider
	// Endpoint is the --endpoint flag. It redirects the provider, and so its key. A variable never redirects a vendor's
	// own key, since it may have been set for another provider.
	Endpoint string

	// keyless says that no call will be made, so keys are neither read nor needed.
	keyless bool
}

// Locate is Resolve without the key, for a process that only needs to know where calls go.
func Locate(name string, s Settings) (Provider, error) {
	s.keyless = true
	return Resolve(name, s)
}

// Resolve returns the default provider for "", or else the named provider or the preset of that name.
// Its errors are marked with usererr.
func Resolve(name string, s Settings) (Provider, error) {
	if name == "" {
		return s.defaultProvider()
	}
	if declared, ok := s.Named[name]; ok {
		return s.namedProvider(name, declared)
	}
	if preset := presetByLooseName(name); preset.Known() {
		return s.presetProvider(Provider{Name: name}, preset, preset.keyVars)
	}
	known := append(slices.Sorted(maps.Keys(s.Named)), PresetNames()...)
	return Provider{}, usererr.New("unknown provider %q; choose one of %s, or add it to masbench.yaml",
		name, strings.Join(known, ", "))
}

func (s Settings) defaultProvider() (Provider, error) {
	address, err := s.endpoint(PresetNamed(presetOpenAI).endpoint, endpointVar, openAIBaseVar)
	if err != nil {
		return Provider{}, err
	}
	preset := vendorAt(address)
	keyVars := slices.Compact(append(slices.Clone(preset.keyVars), defaultKeyVar))
	return s.withKey(Provider{}, preset, address, keyVars)
}

// presetProvider resolves a preset. A vendor keeps its own address.
// A self-hosted server follows the endpoint variables.
func (s Settings) presetProvider(p Provider, preset *Preset, keyVars []string) (Provider, error) {
	var vars []string
	switch {
	case preset.SelfHosted:
		vars = []string{endpointVar, openAIBaseVar}
	case slices.Contains(keyVars, defaultKeyVar):
		vars = []string{openAIBaseVar} // people set it together with that key
	}
	address, err := s.endpoint(preset.endpoint, vars...)
	if err == nil && preset.SelfHosted && s.Endpoint == "" && vendorAt(address).Known() {
		address, err = s.endpoint(preset.endpoint)
	}
	if err != nil {
		return Provider{}, err
	}
	if other, err := parseEndpoint(s.get(endpointVar)); err == nil && s.Endpoint == "" && !s.keyless &&
		slices.Contains(keyVars, defaultKeyVar) && !isLocal(other) && other.Host != address.Host {
		return Provider{}, usererr.New("%s is the key for %s (%s), so it is not sent to %s; unset %[2]s, "+
			"or name a provider with its own key_env in masbench.yaml",
			defaultKeyVar, endpointVar, other.Host, address.Host)
	}
	return s.withKey(p, preset, address, keyVars)
}

// endpoint returns the typed address, or else that of the first of vars that is set, or else the fallback.
func (s Settings) endpoint(fallback string, vars ...string) (*url.URL, error) {
	typed, source := s.Endpoint, endpointOption
	if typed == "" && len(vars) > 0 {
		typed = s.get(vars...)
		source = "the endpoint (" + strings.Join(vars, " or ") + ")"
	}
	address, err := parseEndpoint(cmp.Or(typed, fallback))
	if err != nil {
		return nil, usererr.New("%s %w", source, err)
	}
	return address, nil
}

// withKey gives a provider its address and the key in the first of keyVars that is set.
func (s Settings) withKey(p Provider, preset *Preset, address *url.URL, keyVars []string) (Provider, error) {
	p.Preset, p.Endpoint = preset.name, address.String()
	if s.keyless {
		return p, nil
	}
	for i, name := range keyVars {
		if key := s.get(name); key != "" || i == 0 {
			p.KeyVar, p.Key = name, strings.TrimPrefix(key, "Bearer ")
		}
		if p.Key != "" {
			break
		}
	}
	if strings.ContainsFunc(p.Key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return Provider{}, usererr.New("%s holds a character that no key has; paste it again", p.KeyVar)
	}
	needsKey := !preset.SelfHosted && !isLocal(address) && address.Scheme == "https"
	if p.Key == "" && needsKey && len(keyVars) > 0 {
		hint := ""
		if !preset.Known() {
			hint = " (to any text, if that server takes no key)"
		}
		return Provider{}, usererr.New("no key for %s: set %s%s", address.Host, strings.Join(keyVars, " or "), hint)
	}
	return p, nil
}

func (s Settings) get(names ...string) string {
	if s.Get == nil {
		return ""
	}
	return strings.TrimSpace(s.Get(names...))
}
