package fair

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// everydayLine matches what a run says when nothing goes wrong.
var everydayLine = regexp.MustCompile(`(?m)^(note: |Run |Report: |\d+/\d+ trials).*\n`)

// wantOneWarning checks that a command told of a fault in one line.
func wantOneWarning(t *testing.T, p *harness.Process, cause string) {
	t.Helper()
	said := everydayLine.ReplaceAllString(p.Stderr(), "")
	if strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) {
		t.Errorf("want one line, about %q, got:\n%s", cause, said)
	}
}

// postmaster returns the id of the private PostgreSQL's first process.
func (e *experiment) postmaster() (pid int) {
	e.t.Helper()
	text, err := os.ReadFile(filepath.Join(e.state, "postgres", "data", "postmaster.pid"))
	must(e.t, err)
	_, err = fmt.Sscan(string(text), &pid)
	must(e.t, err)
	return pid
}

// backends returns the processes that serve a postmaster's connections.
func backends(t *testing.T, postmaster int) (pids []int) {
	t.Helper()
	paths, err := filepath.Glob("/proc/[0-9]*")
	must(t, err)
	for _, path := range paths {
		status, _ := os.ReadFile(filepath.Join(path, "status"))
		title, _ := os.ReadFile(filepath.Join(path, "cmdline"))
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", postmaster)) &&
			strings.Contains(string(title), "[local]") {
			pid, _ := strconv.Atoi(filepath.Base(path))
			pids = append(pids, pid)
		}
	}
	if len(pids) == 0 {
		t.Fatal("the server has no connections")
	}
	return pids
}

func TestARunOutlivesItsPrivatePostgreSQL(t *testing.T) {
	t.Parallel()
	for name, strike := range map[string]func(t *testing.T, postmaster int){
		"postmaster killed":     func(t *testing.T, pid int) { must(t, syscall.Kill(pid, syscall.SIGKILL)) },
		"postmaster terminated": func(t *testing.T, pid int) { must(t, syscall.Kill(pid, syscall.SIGTERM)) },
		"killed with its watchdog": func(t *testing.T, pid int) {
			group, err := syscall.Getpgid(pid)
			must(t, err)
			must(t, syscall.Kill(-group, syscall.SIGKILL))
		},
		"backend killed": func(t *testing.T, pid int) { must(t, syscall.Kill(backends(t, pid)[0], syscall.SIGKILL)) },
		"backends terminated": func(t *testing.T, pid int) {
			for _, backend := range backends(t, pid) {
				_ = syscall.Kill(backend, syscall.SIGTERM) // It may have just ended.
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := onSetup(t)
			p := e.startToMidRun()
			strike(t, e.postmaster())
			p.AwaitOutput("goes on by itself")
			e.model.release()
			e.wantFinished(p)
			e.wantNoCallRepeated()
			wantOneWarning(t, p, "PostgreSQL")
		})
	}
}

func TestARunPausesIfItsPrivatePostgreSQLCannotStartAgain(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	e.setPatience(3 * time.Second)
	p := e.startToMidRun()
	settings := filepath.Join(e.state, "postgres", "data", "postgresql.auto.conf")
	must(t, os.WriteFile(settings, []byte("work_mem = lots\n"), 0o600))
	must(t, syscall.Kill(e.postmaster(), syscall.SIGKILL))
	e.model.release()
	e.wantPaused(p, "PostgreSQL")

	must(t, os.WriteFile(settings, nil, 0o600))
	e.setPatience(time.Minute)
	e.wantFinished(e.resume())
}
