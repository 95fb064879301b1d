//go:build linux

// Command bench measures masbench beside Inspect AI, LangGraph and promptfoo. `make bench` installs them and runs it,
// and docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The driver starts itself again for two purposes, which this variable names.
const (
	roleVariable = "MASBENCH_BENCH_ROLE"
	roleIsolated = "isolated"
	roleMock     = "mock"
)

type section struct {
	name string
	run  func(*bench, context.Context) error
}

var sections = []section{
	{"throughput", (*bench).throughput},
	{"inflight", (*bench).inFlight},
	{"handoff", (*bench).handOff},
	{"startup", (*bench).startUp},
	{"scale", (*bench).scale},
	{"commands", (*bench).commands},
}

type options struct {
	sections, harnesses           []string
	masbench, node, cache, source string
	runs, concurrency, shrink     int
	keep                          bool
	latency                       time.Duration
	// userCommand is a command to run in place of the sections.
	userCommand []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Only an unwrapped one has printed its cause.
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	role := os.Getenv(roleVariable)
	if role == roleMock {
		return serveMock(ctx)
	}
	o, err := parseOptions()
	if err != nil {
		return err
	}
	if role == roleIsolated {
		err = prepareNetwork()
	} else if err = runIsolated(ctx); !errors.Is(err, errNoNamespace) {
		return err
	} else if slices.Equal(o.harnesses, []string{masbenchName}) {
		progress("%v; going on, since masbench alone calls nothing but the mock", err)
		err = nil
	}
	if err != nil {
		return fmt.Errorf("the peers run only where they cannot reach a network: %w", err)
	}

	b := &bench{options: o}
	defer b.close()
	if err := b.open(ctx); err != nil {
		return err
	}
	if len(o.userCommand) > 0 {
		return b.runUserCommand(ctx)
	}
	return b.runSections(ctx)
}

// runSections goes on after a section fails, since the others' figures are still good.
func (b *bench) runSections(ctx context.Context) error {
	if err := b.describe(ctx); err != nil {
		return err
	}
	var failures []error
	for _, s := range sections {
		if slices.Contains(b.sections, s.name) && ctx.Err() == nil {
			began := time.Now()
			if err := s.run(b, ctx); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
				fmt.Printf("\nThe section %s failed.\n", s.name)
			}
			progress("%s took %.0f s", s.name, time.Since(began).Seconds())
		}
	}
	return errors.Join(failures...)
}

func parseOptions() (o options, err error) {
	for _, s := range sections {
		o.sections = append(o.sections, s.name)
	}
	o.harnesses = []string{masbenchName, inspectName, langGraphName, promptfooName}
	chooseFlag("section", &o.sections)
	chooseFlag("harness", &o.harnesses)
	flag.StringVar(&o.masbench, "masbench", "bin/masbench", "the `binary` to measure")
	flag.StringVar(&o.node, "node", "node", "the Node.js `program` for LangGraph and promptfoo")
	flag.StringVar(&o.cache, "cache", ".cache/bench", "the `folder` that the peers are installed in; runs work under it")
	flag.StringVar(&o.source, "source", "deploy/bench", "the `folder` of the benchmark's source")
	flag.IntVar(&o.runs, "runs", 3, "runs behind each median")
	flag.IntVar(&o.concurrency, "concurrency", 0, "trials in flight for throughput and scale, in place of the sweep")
	flag.IntVar(&o.shrink, "shrink", 1, "divide every size by this, to try the benchmark out; no target is then judged")
	flag.BoolVar(&o.keep, "keep", false, "keep the generated inputs, and each harness's last state, output and log")
	flag.DurationVar(&o.latency, "latency", 0, "the mock's time for a call, for a command given after the flags")
	flag.Parse()
	o.userCommand = flag.Args()
	if len(o.userCommand) > 0 {
		o.harnesses, o.keep = []string{masbenchName}, true
	}
	if o.runs < 1 || o.shrink < 1 || o.concurrency < 0 {
		return o, errors.New("-runs, -shrink and -concurrency must be above 0")
	}
	for _, path := range []*string{&o.masbench, &o.cache, &o.source} {
		if *path, err = filepath.Abs(*path); err != nil {
			break
		}
	}
	return o, err
}

// chooseFlag defines a flag that narrows a list.
func chooseFlag(name string, list *[]string) {
	all := *list
	flag.Func(name, "only these `names`, with commas between them: "+strings.Join(all, ", "), func(text string) error {
		*list = strings.Split(text, ",")
		for _, chosen := range *list {
			if !slices.Contains(all, chosen) {
				return fmt.Errorf("%q is not one of %s", chosen, strings.Join(all, ", "))
			}
		}
		return nil
	})
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
