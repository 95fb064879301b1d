package main

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/demomodel"
)

const (
	backendDemo = "demo"
	backendLive = "live"
)

type endpointFlag struct {
	Endpoint string `placeholder:"URL" help:"An OpenAI-compatible base URL (or LLM_ENDPOINT). The key is OPENAI_API_KEY."`
}

func (f endpointFlag) providers(a *app) endpoints.Settings {
	return endpoints.Settings{Get: a.settings.Get, Named: a.settings.Providers, Endpoint: f.Endpoint}
}

type modelFlags struct {
	Backend string   `enum:",demo,live" default:"" placeholder:"demo|live" help:"demo is scripted and free. An experiment is a demo unless this or --model says otherwise."`
	Model   []string `placeholder:"NAME" help:"The model (or LLM_MODEL). Several are each crossed with every variant."`
	endpointFlag
	Provider    []string `placeholder:"NAME" help:"A preset or a provider of masbench.yaml (or LLM_PROVIDER): one for all models, or one for each."`
	Thinking    string   `enum:",on,off" default:"" placeholder:"on|off" help:"Turn a model's thinking on or off."`
	InputPrice  []string `placeholder:"USD" help:"Price of a million input tokens: one for all models, or one for each."`
	OutputPrice []string `placeholder:"USD" help:"Price of a million output tokens."`
	CachedPrice []string `placeholder:"USD" help:"Price of a million cached input tokens."`
}

// backend returns what was typed, or else live if a model was, or else the command's default.
func (f modelFlags) backend(otherwise string) (string, error) {
	switch {
	case f.Backend == backendDemo && len(f.Model) > 0:
		return "", usererr.New("--backend demo calls no model: drop it, or drop --model")
	case f.Backend != "":
		return f.Backend, nil
	case len(f.Model) > 0:
		return backendLive, nil
	}
	return otherwise, nil
}

func (f modelFlags) models(a *app, backend string) ([]*pb.Model, error) {
	names, providers := []string{demomodel.Model}, []string{worker.DemoProvider}
	if backend == backendLive {
		names, providers = orSetting(f.Model, a, "LLM_MODEL", "OPENAI_MODEL"), orSetting(f.Provider, a, "LLM_PROVIDER")
	}
	if len(names) == 0 {
		return nil, usererr.New("no model is named: give --model NAME or set LLM_MODEL, or try --backend demo")
	}
	var models []*pb.Model
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, usererr.New("--model names %q twice", name)
		}
		provider, err := forModel("--provider", providers, names, i)
		if err != nil {
			return nil, err
		}
		prices, err := f.prices(a, names, i)
		if err != nil {
			return nil, err
		}
		models = append(models,
			&pb.Model{Name: name, Provider: provider, Prices: prices, Wire: &pb.Wire{Thinking: f.Thinking}})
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

func (f modelFlags) prices(a *app, models []string, i int) (*pb.Prices, error) {
	if len(f.InputPrice)+len(f.OutputPrice)+len(f.CachedPrice) == 0 {
		return a.settings.Prices[models[i]], nil
	}
	var found [3]*float64
	flags := [...]string{"--input-price", "--output-price", "--cached-price"}
	for kind, values := range [...][]string{f.InputPrice, f.OutputPrice, f.CachedPrice} {
		text, err := forModel(flags[kind], values, models, i)
		if err != nil {
			return nil, err
		}
		if len(values) > 0 {
			amount, err := parseAmount(strings.TrimSpace(text))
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
