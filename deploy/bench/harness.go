//go:build linux

package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/deploy/bench/mock"
	"github.com/masbench/masbench/deploy/bench/workload"
)

const masbenchName, inspectName, langGraphName, promptfooName = "masbench", "inspect", "langgraph", "promptfoo"

// A harness is masbench or a peer.
type harness struct {
	name, title string
	version     func(context.Context) (string, error)
	command     func(j job, endpoint string) (environment, line []string)
	// countRight reads what a run in the folder has stored.
	countRight func(ctx context.Context, dir string) (int, error)

	warmed bool
	// best is its concurrency, once a sweep has found it.
	best int
}

// masbenchOn starts a command line that works on the inputs in a folder.
func (b *bench) masbenchOn(inputs, command string, more ...string) []string {
	return append([]string{
		b.masbench, command, "--state", stateDir,
		"--suite", filepath.Join(inputs, workload.SuiteFile), "--setup", filepath.Join(inputs, workload.SetupFile),
	}, more...)
}

func teamFlags(endpoint string) []string {
	return []string{"--variant", "mas", "--model", mock.Model, "--endpoint", endpoint}
}

func (b *bench) masbenchRun(inputs, endpoint string, more ...string) []string {
	return append(b.masbenchOn(inputs, "run", teamFlags(endpoint)...), more...)
}

func (b *bench) masbenchHarness() *harness {
	return &harness{
		name: masbenchName, title: "masbench",
		version: func(ctx context.Context) (string, error) {
			text, err := b.output(ctx, b.masbench, "--version")
			return strings.TrimPrefix(text, "masbench "), err
		},
		command: func(j job, endpoint string) (_, line []string) {
			return nil, b.masbenchRun(b.work, endpoint, "--out", outDir,
				"--task", fmt.Sprint("1-", j.tasks), "--repeat", strconv.Itoa(j.repeats),
				"--concurrency", strconv.Itoa(j.concurrency))
		},
		countRight: func(_ context.Context, dir string) (int, error) { return countSuccesses(filepath.Join(dir, outDir)) },
	}
}

// countSuccesses reads a masbench report.
func countSuccesses(out string) (right int, err error) {
	file, err := os.Open(filepath.Join(out, "metrics.csv"))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	rows := csv.NewReader(file)
	header, err := rows.Read()
	column := slices.Index(header, "final_success")
	if column < 0 {
		return 0, errors.Join(errors.New("metrics.csv has no final_success"), err)
	}
	for {
		switch row, err := rows.Read(); {
		case errors.Is(err, io.EOF):
			return right, nil
		case err != nil:
			return 0, err
		case row[column] == "true":
			right++
		}
	}
}

func (b *bench) peers() []*harness {
	return []*harness{b.inspectHarness(), b.langGraphHarness(), b.promptfooHarness()}
}

func (b *bench) peerEnvironment(j job, endpoint string, more ...string) []string {
	return slices.Concat(b.database.environment(), more, []string{
		"BENCH_WORKLOAD=" + filepath.Join(b.work, workload.PeersFile), "BENCH_TASKS=" + strconv.Itoa(j.tasks),
		"BENCH_ENDPOINT=" + endpoint, "BENCH_MODEL=" + mock.Model, "OPENAI_API_KEY=none",
		"NODE_ENV=production", "NODE_COMPILE_CACHE=" + filepath.Join(b.work, "node-cache"),
	})
}

// number runs a program that prints one.
func (b *bench) number(ctx context.Context, line ...string) (int, error) {
	text, err := b.output(ctx, line...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(text)
}

func (b *bench) inspectHarness() *harness {
	python, source := filepath.Join(b.cache, "inspectai/bin/python"), filepath.Join(b.source, "inspectai")
	return &harness{
		name: inspectName, title: "Inspect AI",
		version: func(ctx context.Context) (string, error) {
			return b.output(ctx, python, "-c",
				`import importlib.metadata as m, platform; print(m.version("inspect_ai"), "on Python", platform.python_version())`)
		},
		command: func(j job, endpoint string) (environment, line []string) {
			inFlight := strconv.Itoa(j.concurrency)
			task, _ := filepath.Rel(filepath.Join(b.work, inspectName), filepath.Join(source, "team.py")) // both are absolute
			return b.peerEnvironment(j, endpoint, "MOCK_API_KEY=none"), []string{
				filepath.Join(b.cache, "inspectai/bin/inspect"), "eval", task, "--model", "openai-api/mock/" + mock.Model,
				"--model-base-url", endpoint,
				"--epochs", strconv.Itoa(j.repeats), "--max-connections", inFlight, "--max-samples", inFlight,
				// The log is flushed as seldom as Inspect itself chooses for a large run.
				"--log-dir", outDir, "--log-buffer", strconv.Itoa(max(10, j.trials()/20)),
				"--no-log-realtime", "--display", "none", "--ctl-server", "false",
			}
		},
		countRight: func(ctx context.Context, dir string) (int, error) {
			return b.number(ctx, python, filepath.Join(source, "count.py"), filepath.Join(dir, outDir))
		},
	}
}

func (b *bench) langGraphHarness() *harness {
	return &harness{
		name: langGraphName, title: "LangGraph JS",
		version: b.nodeVersion("node_modules/@langchain/langgraph"),
		command: func(j job, endpoint string) (environment, line []string) {
			return b.peerEnvironment(j, endpoint, "LANGSMITH_TRACING=false"),
				[]string{
					b.node, filepath.Join(b.cache, "dist/langgraph/team.js"), strconv.Itoa(j.repeats), strconv.Itoa(j.concurrency),
				}
		},
		// It also empties the tables, so that the next run starts alike and no vacuum falls into another harness's time.
		countRight: func(ctx context.Context, _ string) (right int, err error) {
			err = b.database.conn.QueryRow(ctx, `SELECT count(DISTINCT thread_id) FROM checkpoint_blobs
				WHERE channel = 'result' AND convert_from(blob, 'UTF8') LIKE '%"right":true%'`).Scan(&right)
			for _, sql := range []string{"TRUNCATE checkpoints, checkpoint_blobs, checkpoint_writes", "CHECKPOINT"} {
				if err == nil {
					_, err = b.database.conn.Exec(ctx, sql)
				}
			}
			return right, err
		},
	}
}

func (b *bench) promptfooHarness() *harness {
	const installed = "promptfoo/node_modules/promptfoo"
	return &harness{
		name: promptfooName, title: "promptfoo",
		version: b.nodeVersion(installed),
		command: func(j job, endpoint string) (environment, line []string) {
			for _, feature := range []string{
				"TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG", "ADAPTIVE_SCHEDULER",
			} {
				environment = append(environment, "PROMPTFOO_DISABLE_"+feature+"=1")
			}
			return b.peerEnvironment(j, endpoint, environment...), []string{
				b.node, filepath.Join(b.cache, installed, "dist/src/entrypoint.js"), "eval",
				"--config", filepath.Join(b.cache, "dist/promptfoo/config.js"),
				"--repeat", strconv.Itoa(j.repeats), "--max-concurrency", strconv.Itoa(j.concurrency),
				"--no-cache", "--no-table", "--no-progress-bar", "--no-share",
			}
		},
		countRight: func(ctx context.Context, dir string) (int, error) {
			return b.number(ctx, b.node, filepath.Join(b.cache, "dist/promptfoo/count.js"),
				filepath.Join(dir, stateDir, ".promptfoo/promptfoo.db"))
		},
	}
}

func (b *bench) nodeVersion(installed string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		manifest, err := os.ReadFile(filepath.Join(b.cache, installed, "package.json"))
		if err != nil {
			return "", err
		}
		node, err := b.output(ctx, b.node, "--version")
		return gjson.GetBytes(manifest, "version").Str + " on Node.js " + node, err
	}
}

// findNode refuses a Node.js that is older than promptfoo takes.
func (b *bench) findNode(ctx context.Context) (err error) {
	const advice = "the peers need Node.js 22.22 or later: name one with NODE=PATH"
	if b.node, err = exec.LookPath(b.node); err == nil {
		b.node, err = filepath.Abs(b.node)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", advice, err)
	}
	version, err := b.output(ctx, b.node, "--version")
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "v%d.%d", &major, &minor); err != nil ||
		slices.Compare([]int{major, minor}, []int{22, 22}) < 0 {
		return fmt.Errorf("%s (%s is %s)", advice, b.node, version)
	}
	return nil
}
