//go:build unix

package upgrade

import (
	"archive/zip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

var recordWith = flag.String("record", "", "make the fixtures again with this masbench binary; see testdata/record.sh")

// A fixture is testdata/NAME.zip: an installation as the old release left it. It holds
//
//	cluster.sql   a plain dump of every database, since PostgreSQL's own files suit only one major version
//	work/         the working folder: reports, and the state folder less PostgreSQL's files and password
//	nats/         on a stack, the server's streams
//	expected/     what the old release printed: runs.jsonl, and NAME.json and NAME.csv for each run
type fixture struct {
	name    string
	onStack bool
	runs    []oldRun
}

// oldRun is a command that the old release ran. An experiment's name is also its report's folder.
type oldRun struct {
	name    string
	ending  ending
	command string
}

type ending int

const (
	finished ending = iota
	paused          // by its cap, with a trial parked
	killed          // with trials in flight
	answered        // an ask or a research, which is no experiment
)

var (
	typed = fmt.Sprint(" --variant workflow,single,mas --prompt critic=critic.txt --max-output-tokens ", outputCap,
		" --max-calls 11 --max-tokens 15000 --max-rows 400 --max-seconds 900 --sql-timeout 60s")
	oneModel  = "run --model large --provider large --input-price 10 --output-price 40" + typed
	twoModels = "run --model small,large --provider small,large --input-price 1,10 --output-price 4,40" + typed

	everyKind = []oldRun{
		{"demo", finished, "run"},
		{"two-models", finished, twoModels},
		{"agent", finished, "run --model small --provider small --variant single,mine --max-seconds 900 --sql-timeout 60s"},
		{"ask", answered, "ask --backend demo"},
		{"research", answered, "research --backend demo"},
		{"paused", paused, twoModels + " --max-run-tokens 6800"},
		{"killed", killed, twoModels + " --concurrency 4"},
	}

	// A state folder keeps the work in flight of one experiment only, so each killed run is the last of its fixture.
	fixtures = []fixture{
		{name: "folder", runs: everyKind},
		{name: "stack", onStack: true, runs: everyKind},
		{name: "folder-one-model", runs: []oldRun{{"killed", killed, oneModel + " --concurrency 4"}}},
	}
)

// workPlaceholder stands for the working folder in a dump.
const workPlaceholder = "{WORK}"

func (f fixture) file() string { return filepath.Join("testdata", f.name+".zip") }

// record has the old release make the fixture's runs, and saves what it left.
func (f fixture) record(t *testing.T) {
	in, saved := newInstallation(t, f.onStack, *recordWith), t.TempDir()
	write(t, in.path("critic.txt"), criticPrompt)
	workers := in.startWorkers()
	for _, run := range f.runs {
		args := strings.Fields(run.command)
		if run.name == "ask" {
			args = append(args, "What is the total revenue?")
		} else {
			args = append(args, "--out", run.name)
		}
		switch run.ending {
		case finished:
			in.Run(args...)
		case answered:
			write(t, filepath.Join(saved, "expected", run.name+".txt"), in.Run(args...))
		case paused:
			if status := in.Start(args...).Wait(); status != 1 {
				t.Fatalf("%s: exit status %d", run.name, status)
			}
		case killed:
			in.model.Hold(func(harness.Call) bool { return true })
			in.model.Allow(25)
			command := in.Start(args...)
			in.model.AwaitHeld(4)
			time.Sleep(2 * time.Second) // NATS gives no sign of having saved which steps it delivered.
			command.Kill()
			if workers != nil {
				workers.Kill()
			}
		}
	}

	list := in.Run("runs", "--json")
	write(t, filepath.Join(saved, "expected", "runs.jsonl"), list)
	for i, id := range runIDs(t, list) {
		if run := f.runs[i]; run.ending != answered {
			for _, format := range []string{"json", "csv"} {
				write(t, filepath.Join(saved, "expected", run.name+"."+format), in.Run("report", id, "--format", format))
			}
		}
	}
	dump := in.postgresClient("pg_dumpall", "", "--no-role-passwords")
	write(t, filepath.Join(saved, "cluster.sql"), portable(strings.ReplaceAll(dump, in.Dir, workPlaceholder)))
	if f.onStack {
		in.stack.NATS.Kill()
		must(t, os.CopyFS(filepath.Join(saved, "nats"), os.DirFS(in.stack.NATS.Dir)))
	}
	for _, pattern := range []string{
		stateDir + "/postgres/data", stateDir + "/control/password", stateDir + "/control/address.json",
		stateDir + "/control/postgres.log", "*/report.html", "critic.txt", "masbench.yaml",
	} {
		paths, err := filepath.Glob(in.path(pattern))
		must(t, err)
		for _, path := range paths {
			must(t, os.RemoveAll(path))
		}
	}
	must(t, os.CopyFS(filepath.Join(saved, "work"), os.DirFS(in.Dir)))

	file, err := os.Create(f.file())
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, archive.AddFS(os.DirFS(saved)))
	must(t, archive.Close())
	must(t, file.Close())
}

// portable drops from a dump what a new cluster has already, and what not every version of PostgreSQL understands.
func portable(dump string) string {
	dump = regexp.MustCompile(`(?m)^(\\(un)?restrict |(CREATE|ALTER) ROLE postgres\b|SET transaction_timeout).*\n`).
		ReplaceAllString(dump, "")
	return regexp.MustCompile(`(?m)^CREATE DATABASE (\S+) .*$`).
		ReplaceAllString(dump, "DROP DATABASE IF EXISTS $1;\nCREATE DATABASE $1 TEMPLATE template0 ENCODING 'UTF8';")
}

// restore returns an installation of this checkout's masbench over the fixture's data, and the folder of what the old
// release printed.
func (f fixture) restore(t *testing.T) (in *installation, expected string) {
	t.Helper()
	archive, err := zip.OpenReader(f.file())
	must(t, err)
	defer archive.Close()
	saved := t.TempDir()
	must(t, os.CopyFS(saved, archive))

	in = newInstallation(t, f.onStack, "")
	must(t, os.CopyFS(in.Dir, os.DirFS(filepath.Join(saved, "work"))))
	dump := strings.ReplaceAll(read(t, filepath.Join(saved, "cluster.sql")), workPlaceholder, in.Dir)
	in.postgresClient("psql", dump, "--no-psqlrc", "--set", "ON_ERROR_STOP=1")
	if f.onStack {
		in.stack.NATS.Kill()
		must(t, os.RemoveAll(in.stack.NATS.Dir))
		must(t, os.Rename(filepath.Join(saved, "nats"), in.stack.NATS.Dir))
		in.stack.NATS.Restart()
	}
	return in, filepath.Join(saved, "expected")
}
