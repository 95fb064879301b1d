package endpoints

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// reservedFields are the members of a request that masbench writes, or that would get round its budget.
var reservedFields = []string{
	"model", "models", "messages", "stream", "stream_options", "n", "response_format", "temperature",
	CapMaxTokens, CapMaxCompletionTokens,
}

func (s Settings) namedProvider(name string, declared config.Provider) (Provider, error) {
	p, err := s.declaredProvider(name, declared)
	if err != nil {
		return Provider{}, usererr.New("%s: provider %s: %w", cmp.Or(declared.Place, "masbench.yaml"), name, err)
	}
	return p, nil
}

func (s Settings) declaredProvider(name string, declared config.Provider) (Provider, error) {
	p, err := overrides(declared)
	if err != nil {
		return Provider{}, err
	}
	p.Name = name
	preset := presetByLooseName(cmp.Or(declared.Preset, name))
	keyVars := preset.keyVars
	if declared.KeyEnv != "" {
		if s.get(declared.KeyEnv) == "" && !s.keyless {
			return Provider{}, missingKeyVar(declared.KeyEnv)
		}
		keyVars = []string{declared.KeyEnv}
	}
	switch {
	case !preset.Known() && declared.Preset != "":
		return Provider{}, fmt.Errorf("unknown preset %q; choose one of %s",
			declared.Preset, strings.Join(PresetNames(), ", "))
	case declared.Endpoint == "" && preset.Known():
		return s.presetProvider(p, preset, keyVars)
	case declared.Endpoint == "" && s.Endpoint == "":
		return Provider{}, errors.New("it needs an endpoint or a preset")
	}

	address, err := parseEndpoint(cmp.Or(s.Endpoint, declared.Endpoint))
	if err != nil {
		return Provider{}, fmt.Errorf("its endpoint %w", err)
	}
	vendor := vendorAt(address)
	if !preset.Known() {
		preset = vendor
	}
	if declared.KeyEnv == "" && !preset.SelfHosted {
		// A vendor's preset may describe another server's dialect, and that server gets no key unless it is named one.
		keyVars = vendor.keyVars
	}
	return s.withKey(p, preset, address, keyVars)
}

// missingKeyVar names the variable only if it looks like one, since people paste the key itself there.
func missingKeyVar(name string) error {
	if name != strings.ToUpper(name) || strings.Contains(name, "-") {
		return errors.New("key_env must name a variable that is set and holds the key")
	}
	return fmt.Errorf("no key: set %s", name)
}

// overrides checks the settings that replace a preset's.
func overrides(declared config.Provider) (Provider, error) {
	p := Provider{
		CapField: strings.ToLower(declared.CapField), JSONMode: strings.ToLower(declared.JSONMode),
		Thinking: strings.ToLower(declared.Thinking), Upstream: declared.Upstream, ExtraBody: declared.ExtraBody,
	}
	if declared.Temperature != "" {
		temperature, err := config.ParseTemperature(declared.Temperature)
		if err != nil {
			return p, fmt.Errorf("temperature %w", err)
		}
		p.Temperature, p.OmitTemperature = temperature, temperature == nil
	}
	return p, cmp.Or(
		oneOf("cap_field", p.CapField, CapMaxTokens, CapMaxCompletionTokens),
		oneOf("json_mode", p.JSONMode, ModeSchema, ModeObject, ModeNone),
		CheckThinking("thinking", p.Thinking),
		checkExtraBody(p.ExtraBody),
	)
}

// CheckThinking returns an error, which names the setting, unless value is ThinkingOn, ThinkingOff or empty.
func CheckThinking(setting, value string) error {
	return oneOf(setting, value, ThinkingOn, ThinkingOff)
}

func oneOf(setting, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; choose %s", setting, value, strings.Join(allowed, " or "))
}

func checkExtraBody(body string) error {
	if body != "" && (!gjson.Valid(body) || !gjson.Parse(body).IsObject()) {
		return errors.New("extra_body must be an object")
	}
	for name := range gjson.Parse(body).ForEach {
		if slices.Contains(reservedFields, name.Str) {
			return fmt.Errorf("extra_body cannot set %s, which the run or another setting decides", name.Str)
		}
	}
	return nil
}
