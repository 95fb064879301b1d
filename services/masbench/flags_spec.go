package main

import (
	"context"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
)

type stateFlag struct {
	State string `default:".masbench" placeholder:"DIR" help:"The embedded servers' data folder (default ${default})."`
}

type databaseFlag struct {
	Database string `placeholder:"URL" help:"${database}"`
}

type outsideFlag struct {
	Agent   []string `sep:"none" placeholder:"NAME=URL" help:"${agent}"`
	Command []string `sep:"none" placeholder:"NAME=COMMAND" help:"${command}"`
	Answers []string `sep:"none" placeholder:"NAME=FILE" help:"${answers_variant}"`
}

// with returns a client's configuration with the typed agents.
func (f outsideFlag) with(config experiment.Config) experiment.Config {
	config.Agents, config.Commands, config.Answers = f.Agent, f.Command, f.Answers
	return config
}

type taskFlag struct {
	Task []string `placeholder:"ID" help:"Only these tasks: ids, ranges such as 1-60, or tag:NAME."`
}

type dataFlags struct {
	databaseFlag
	Setup []string `sep:"none" placeholder:"PATH" help:"${setup}"`
}

type briefFlags struct {
	Rules    []string `sep:"none" placeholder:"FILE" help:"${rules}"`
	Tables   []string `placeholder:"PATTERN" help:"Show agents only these tables, such as sales.*,customers."`
	Examples bool     `default:"true" negatable:"" help:"Show agents example values of category columns (the default)."`
}

// agentFlags are the flags of every command that puts variants to work on a database.
type agentFlags struct {
	dataFlags  `group:"Questions and data"`
	briefFlags `group:"Questions and data"`
	modelFlags `group:"Model"`
	limitFlags `group:"Budget of one trial. On your own suite, a limit that is not given is raised to fit it"`
}

// spec returns what these flags say, for a backend.
func (f agentFlags) spec(a *app, backend string) (experiment.Spec, error) {
	spec, err := f.modelFlags.spec(a, backend)
	spec.Setup, spec.Rules, spec.Tables, spec.NoExamples, spec.Limits = f.Setup, f.Rules, f.Tables, !f.Examples, f.limits()
	return spec, err
}

// experimentFlags describe an experiment, to run it or to check it.
type experimentFlags struct {
	Suite        string     `default:"sales" placeholder:"NAME|FILE" help:"${suite}"`
	Variant      []string   `default:"workflow,single,mas" placeholder:"NAME" help:"${variant}"`
	Repeat       smallCount `default:"1" help:"Times that each task is run."`
	Seed         int64      `default:"42" help:"Fixes the order of trials, not the model's replies."`
	NoParaphrase bool       `help:"Ask each task in its own words only."`
	Label        string     `placeholder:"TEXT" help:"A name for the run, which its reports and the list of runs show."`
	Reuse        *string    `placeholder:"RUN" help:"${reuse}"`
	taskFlag
	outsideFlag
	stateFlag
	paceFlags
	agentFlags
}

// spec connects the client, and returns the experiment that the flags describe.
func (f *experimentFlags) spec(ctx context.Context, a *app) (spec experiment.Spec, err error) {
	err = a.connect(f.with(experiment.Config{State: f.State, DatabaseURL: f.Database, Endpoint: f.Endpoint}))
	if err != nil {
		return spec, err
	}
	variants, err := a.client.Variants(ctx, f.Variant...)
	if err != nil {
		return spec, err
	}
	// A variant's models count as named only if its own name was typed, so that nothing is spent by accident.
	backend := experiment.BackendDemo
	for _, v := range variants {
		named := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), v.Name) }
		if v.NamesModel() && typedValue(a.parsed, "variant") != "" && slices.ContainsFunc(f.Variant, named) {
			backend = experiment.BackendLive
		}
	}
	spec, err = f.agentFlags.spec(a, backend)
	spec.Suite, spec.Tasks, spec.NoParaphrase, spec.Variants = f.Suite, f.Task, f.NoParaphrase, variants
	spec.OptionalVariants = typedValue(a.parsed, "variant") == "" || slices.Contains(f.Variant, "all")
	spec.Repeats, spec.Seed, spec.Pace, spec.Label = int32(f.Repeat), f.Seed, f.pace(), f.Label
	if f.Reuse != nil {
		if spec.Reuse = *f.Reuse; spec.Reuse == "" {
			return spec, usererr.New("--reuse: the run's id is empty")
		}
	}
	return spec, err
}

func (f *experimentFlags) plan(ctx context.Context, a *app, spec experiment.Spec) (*experiment.Plan, error) {
	plan, err := a.client.Plan(ctx, spec)
	if err == nil && spec.Backend == experiment.BackendDemo && f.Backend == "" &&
		f.Endpoint+strings.Join(f.Provider, "") != "" {
		plan.Run.Notes = append(plan.Run.Notes,
			"No model was named, so --endpoint and --provider are not used. Add --model NAME.")
	}
	return plan, err
}
