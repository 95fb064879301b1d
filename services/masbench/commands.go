package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/masbench/masbench/db/suites"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

type commands struct {
	Run      runCmd      `cmd:"" default:"withargs" help:"Run an experiment and write its report (the default)."`
	Check    checkCmd    `cmd:"" help:"Validate a suite, its database and the provider before anything is spent."`
	Init     initCmd     `cmd:"" help:"Write a suite to start from, or convert a table of questions."`
	Resume   resumeCmd   `cmd:"" help:"Continue a run."`
	Cancel   cancelCmd   `cmd:"" help:"Stop a run."`
	Runs     runsCmd     `cmd:"" help:"List runs."`
	Delete   deleteCmd   `cmd:"" help:"Remove runs, and the databases that nothing else needs. Reports stay."`
	Report   reportCmd   `cmd:"" help:"Write a stored run's report again."`
	View     viewCmd     `cmd:"" help:"Follow runs, open any trial and compare runs in a browser."`
	Review   reviewCmd   `cmd:"" help:"Go through the tasks of a run whose references are in doubt, and decide."`
	Regrade  regradeCmd  `cmd:"" help:"Score a stored run again, as a new run."`
	Compare  compareCmd  `cmd:"" help:"Compare two stored runs, task by task."`
	Grade    gradeCmd    `cmd:"" help:"Grade queries that were made elsewhere."`
	Ask      askCmd      `cmd:"" help:"Answer one question from a database."`
	Research researchCmd `cmd:"" help:"Research one question and write a cited report."`
	Serve    serveCmd    `cmd:"" help:"Run services against NATS_URL and RESULTS_URL."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = "Finds out which design pays off on your SQL questions: a fixed workflow, " +
	"one LLM agent or a team of agents.\n\n" +
	"With no arguments it runs a scripted demo, which needs no key. `masbench run --help` lists the experiment's flags."

// helpShown is how kong's request to exit, after it prints help or the version, gets back to dispatch.
type helpShown struct{}

func (a *app) dispatch(ctx context.Context, args []string) (err error) {
	if a.settings, err = config.Load(a.dir, a.environ); err != nil {
		return err
	}
	if err := a.refuseMisplacedURL(args); err != nil {
		return err
	}
	parser, err := kong.New(&commands{},
		kong.Name("masbench"), kong.Description(description), kong.Writers(a.stdout, a.stderr),
		kong.Exit(func(int) { panic(helpShown{}) }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.WithHyphenPrefixedParameters(true),
		kong.Vars{"version": "masbench " + versionText()}, longHelp(),
		kong.Resolvers(kong.ResolverFunc(a.flagDefault)),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(a),
	)
	if err != nil {
		return err
	}
	if err := a.settings.CheckFlags(flagNames(parser.Model.DefaultCmd)); err != nil {
		return err
	}
	if origin := a.settings.FlagOrigin("backend"); origin != "" {
		return usererr.New("%s: type --backend or --model each time, so that nothing is spent by accident", origin)
	}
	defer func() {
		if exit := recover(); exit != nil && exit != (helpShown{}) {
			panic(exit)
		}
	}()
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return usererr.New("%w", a.placeFlagError(err))
	}
	if err := refuseRepeats(parsed); err != nil {
		return err
	}
	a.parsed = parsed
	return parsed.Run()
}

func flagNames(command *kong.Node) (names []string) {
	for _, flag := range command.Flags {
		names = append(names, flag.Name)
	}
	return names
}

// sharedDefaults are the flags whose default in masbench.yaml holds for every command.
// The others are for an experiment.
var sharedDefaults = []string{"state", "thinking", "input-price", "output-price", "cached-price", "examples"}

// flagDefault gives a flag that was not typed its value from masbench.yaml.
func (a *app) flagDefault(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	value, ok := a.settings.Flags[flag.Name]
	command, _, _ := strings.Cut(ctx.Command(), " ")
	if flag.Name == "setup" {
		// The file's setup is for the user's own suite, and gives way to a typed database.
		name := cmp.Or(typedValue(ctx, "suite"), a.settings.Flags["suite"], "sales")
		ok = ok && typedValue(ctx, "database") == "" && !slices.Contains(suites.Names, strings.ToLower(name))
	}
	if ok &&
		(slices.Contains([]string{"", "run", "check", "grade"}, command) || slices.Contains(sharedDefaults, flag.Name)) {
		if flag.IsSlice() && flag.Tag.Sep == -1 { // A comma may be part of a value.
			return a.settings.FlagList(flag.Name), nil
		}
		if on, known := sheet.ParseBool(value); known && flag.IsBool() {
			return on, nil
		}
		return value, nil
	}
	return nil, nil //nolint:nilnil // It is how a resolver declines.
}

func typedValue(ctx *kong.Context, name string) string {
	for _, step := range ctx.Path {
		if step.Flag != nil && step.Flag.Name == name && !step.Resolved {
			return fmt.Sprint(ctx.FlagValue(step.Flag))
		}
	}
	return ""
}

// placeFlagError adds the place in masbench.yaml to an error about a flag that has a default there.
func (a *app) placeFlagError(err error) error {
	if _, ok := errors.AsType[*kong.ParseError](err); ok {
		for name := range a.settings.Flags {
			if strings.Contains(err.Error(), "--"+name+":") {
				return fmt.Errorf("%w (it has a default in %s)", err, a.settings.FlagOrigin(name))
			}
		}
	}
	return err
}
