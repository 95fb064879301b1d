package main

import (
	"cmp"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

type endpointFlag struct {
	Endpoint string `placeholder:"URL" help:"An OpenAI-compatible base URL (or LLM_ENDPOINT). The key is OPENAI_API_KEY."`
}

type modelFlags struct {
	Backend string   `enum:",demo,live" default:"" placeholder:"demo|live" help:"${backend}"`
	Model   []string `placeholder:"NAME" help:"The model (or LLM_MODEL). Several are each crossed with every variant."`
	endpointFlag
	Provider    []string `placeholder:"NAME" help:"${provider}"`
	Thinking    string   `enum:",on,off" default:"" placeholder:"on|off" help:"Turn a model's thinking on or off."`
	InputPrice  []string `placeholder:"USD" help:"Price of a million input tokens: one, or one for each --model."`
	OutputPrice []string `placeholder:"USD" help:"Price of a million output tokens."`
	CachedPrice []string `placeholder:"USD" help:"Price of a million cached input tokens."`
	Prompt      []string `placeholder:"ROLE=FILE" help:"${prompt}"`
}

// spec returns the backend, models and prompts. The backend is what was typed, or else live if a model was, or else
// the given one.
func (f modelFlags) spec(a *app, backend string) (spec experiment.Spec, err error) {
	if len(f.Model) > 0 && f.Backend == experiment.BackendDemo {
		return spec, usererr.New("--backend demo calls no model: drop it, or drop --model")
	} else if len(f.Model) > 0 {
		backend = experiment.BackendLive
	}
	spec.Backend, spec.Prompts = cmp.Or(f.Backend, backend), map[string]string{}
	for _, choice := range f.Prompt {
		name, path, _ := strings.Cut(choice, "=")
		if path == "" {
			return spec, usererr.New("--prompt %s: give ROLE=FILE", choice)
		} else if spec.Prompts[name] != "" {
			return spec, usererr.New("--prompt gives %s two prompts: "+
				"to compare them, put each in a variant of its own in masbench.yaml", name)
		}
		spec.Prompts[name] = path
	}
	spec.Models, err = f.models(a, spec.Backend)
	return spec, err
}

// models returns those of the flags or the settings. With none named, it returns one with no name.
func (f modelFlags) models(a *app, backend string) ([]experiment.Model, error) {
	var names, providers []string
	if backend == experiment.BackendLive {
		names, providers = orSetting(f.Model, a, "LLM_MODEL", "OPENAI_MODEL"), orSetting(f.Provider, a, "LLM_PROVIDER")
	}
	if len(names) == 0 {
		if names = []string{""}; backend == experiment.BackendLive && len(f.InputPrice)+len(f.OutputPrice) > 0 {
			return nil, usererr.New("the price flags are for the models of --model, and no model is named there: " +
				"name one, or put the prices of a variant's models under prices in masbench.yaml")
		}
	}
	var models []experiment.Model
	for i, name := range names {
		provider, err := forModel("--provider", providers, names, i)
		if err != nil {
			return nil, err
		}
		prices, err := f.prices(names, i)
		if err != nil {
			return nil, err
		}
		models = append(models,
			experiment.Model{Name: name, Provider: provider, Prices: prices, Thinking: f.Thinking})
	}
	return models, nil
}

func orSetting(typed []string, a *app, variables ...string) (values []string) {
	if len(typed) == 0 {
		typed = strings.Split(a.settings.Get(variables...), ",")
	}
	for _, value := range typed {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// forModel picks one model's value from a flag that has none, one for all, or one for each.
func forModel(flag string, values, models []string, i int) (string, error) {
	switch len(values) {
	case 0:
		return "", nil
	case 1:
		return values[0], nil
	case len(models):
		return values[i], nil
	}
	return "", usererr.New("%s has %d values for %d model(s): give one for all, or one for each",
		flag, len(values), len(models))
}

func (f modelFlags) prices(models []string, i int) (*pb.Prices, error) {
	if len(f.InputPrice)+len(f.OutputPrice)+len(f.CachedPrice) == 0 {
		return nil, nil //nolint:nilnil // Those of masbench.yaml are used.
	}
	var found [3]*float64
	flags := [...]string{"--input-price", "--output-price", "--cached-price"}
	for kind, values := range [...][]string{f.InputPrice, f.OutputPrice, f.CachedPrice} {
		text, err := forModel(flags[kind], values, models, i)
		if err != nil {
			return nil, err
		}
		if len(values) > 0 {
			amount, err := config.ParseAmount(strings.TrimSpace(text))
			if err != nil {
				return nil, usererr.New("%s: %w", flags[kind], err)
			}
			found[kind] = &amount
		}
	}
	if found[0] == nil || found[1] == nil {
		return nil, usererr.New("a cost needs both --input-price and --output-price")
	}
	return &pb.Prices{Input: *found[0], Output: *found[1], CachedInput: found[2]}, nil
}
