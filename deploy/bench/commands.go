//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/masbench/masbench/deploy/bench/mock"
	"github.com/masbench/masbench/deploy/bench/workload"
	"github.com/masbench/masbench/services/demomodel"
)

// An input is a folder of generated files, and a state folder with runs on them.
type input struct {
	dir                        string
	tasks, tables, runs, pages int
}

// The first two of an input's stored runs cover all its tasks, and have their reports here.
const firstRun, secondRun = "run-0", "run-1"

// A commandCase is one command on one input.
type commandCase struct {
	size string
	line []string
	// expected is a part of the output, which shows that the work was done.
	expected string
}

func (b *bench) cases(in input, demoEndpoint string) []commandCase {
	tasks, trials := fmt.Sprint(in.tasks, " tasks"), fmt.Sprint(in.tasks, " trials")
	first, second := filepath.Join(in.dir, firstRun), filepath.Join(in.dir, secondRun)
	stored := func(command string, more ...string) []string {
		return append([]string{b.masbench, command, "--state", stateDir}, more...)
	}
	team := teamFlags(mock.Endpoint(b.model.root, 0))
	_, revenue := workload.Revenue(1, 0)
	return []commandCase{
		{tasks, b.masbenchOn(in.dir, "check", team...), tasks + " accepted"},
		{fmt.Sprint(in.tasks, " answers"),
			b.masbenchOn(in.dir, "grade", "--answers", filepath.Join(in.dir, workload.AnswersFile)),
			fmt.Sprintf("%d of %[1]d answers right", in.tasks)},
		{trials, stored("regrade", first, "--out", outDir), " 0 outcomes changed"},
		{trials, stored("report", first, "--out", outDir), "report.html"},
		{"2 runs of " + trials, stored("compare", first, second), "mas"},
		{fmt.Sprint(in.runs, " runs"), stored("runs"), "bench"},
		{fmt.Sprint(in.tables, " tables"), b.masbenchOn(filepath.Join(in.dir, "wide"), "ask",
			append(team, workload.Question(1))...), strconv.Itoa(revenue)},
		{fmt.Sprint(in.pages, " pages"), stored("research", "--model", demomodel.Model, "--endpoint", demoEndpoint,
			"--docs", filepath.Join(in.dir, workload.PagesDir), demomodel.ResearchQuestion("")), "reports/"},
	}
}

// generate writes an input, and stores its runs.
func (b *bench) generate(ctx context.Context, in input) error {
	progress("generating %s", in.dir)
	wide := filepath.Join(in.dir, "wide")
	if err := errors.Join(
		workload.Write(in.dir, in.tasks, 1), workload.Write(wide, 1, in.tables), workload.WritePages(in.dir, in.pages),
		os.CopyFS(filepath.Join(in.dir, workload.PagesDir), demomodel.Pages()),
	); err != nil {
		return err
	}
	endpoint := mock.Endpoint(b.model.root, 0)
	// Loading the wide database now keeps it out of ask's time.
	lines := [][]string{b.masbenchOn(wide, "check")}
	for n := range in.runs {
		inputs := b.work
		more := []string{"--task", "1"}
		if n < 2 {
			inputs, more = in.dir, []string{"--concurrency", strconv.Itoa(usualConcurrency)}
		}
		lines = append(lines, b.masbenchRun(inputs, endpoint, append(more, "--out", fmt.Sprint("run-", n))...))
	}
	for _, line := range lines {
		if text, err := b.command(ctx, in.dir, line...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(line, " "), err, text)
		}
	}
	return errors.Join(expectSuccesses(filepath.Join(in.dir, firstRun), in.tasks),
		expectSuccesses(filepath.Join(in.dir, secondRun), in.tasks))
}

func (b *bench) timeCommand(ctx context.Context, in input, u commandCase) (sample, error) {
	dir := filepath.Join(b.work, "command")
	if err := b.resetDir(ctx, dir, filepath.Join(in.dir, stateDir)); err != nil {
		return sample{}, err
	}
	s, err := b.measure(ctx, dir, nil, u.line)
	if err != nil {
		return s, err
	}
	progress("%s, %s: %.2f s", u.line[1], u.size, s.wall.Seconds())
	said, err := os.ReadFile(filepath.Join(dir, logFile))
	if err == nil && !strings.Contains(string(said), u.expected) {
		err = withLog(fmt.Errorf("%s on %s did not say %q", u.line[1], u.size, u.expected), dir)
	}
	return s, err
}

// commands times the other commands. One that fails does not hold up the rest.
func (b *bench) commands(ctx context.Context) error {
	if b.own == nil {
		return nil
	}
	inputs := []input{
		{dir: filepath.Join(b.work, "small"), tasks: 10, tables: 5, runs: 2, pages: 10},
		{
			dir:   filepath.Join(b.work, "large"),
			tasks: 10 * b.size(500), tables: 5 * b.size(100), runs: 2 * b.size(15), pages: 10 * b.size(200),
		},
	}
	for _, in := range inputs {
		if err := b.generate(ctx, in); err != nil {
			return err
		}
	}
	// Research follows the demo's script, and has to find the demo's pages among the generated ones.
	demo := httptest.NewServer(demomodel.Handler(0))
	defer demo.Close()
	cases := [][]commandCase{b.cases(inputs[0], demo.URL+"/v1"), b.cases(inputs[1], demo.URL+"/v1")}
	results := newTable("Command", "Small input", "Seconds", "Peak MB", "Large input", "Runs", "Seconds", "Peak MB")
	var failures []error
	slowest, longest := "none", 0.0
	for n, small := range cases[0] {
		all, err := b.interleave(len(inputs), 5*time.Second, func(i int) (sample, error) {
			return b.timeCommand(ctx, inputs[i], cases[i][n])
		})
		if err != nil {
			failures = append(failures, err)
			continue
		}
		name := small.line[1]
		results.add(name, small.size, all[0].median(seconds), all[0].median(megabytes), cases[1][n].size, len(all[1]),
			all[1].spread(seconds), all[1].median(megabytes))
		if took := all[1].median(seconds); took > longest {
			slowest, longest = name, took
		}
	}
	results.print("Other commands")
	b.target("Each is timed on both inputs", len(failures) == 0,
		fmt.Sprintf("%d failed; the slowest is %s, at %s s", len(failures), slowest, short(longest)))
	return errors.Join(failures...)
}
