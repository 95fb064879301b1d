//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// startView returns the address that it prints, which is all that it prints to standard output.
func startView(shell *harness.Shell, args ...string) (*harness.Process, string) {
	p := shell.Start(append([]string{"view", "--listen", "127.0.0.1:0"}, args...)...)
	p.AwaitOutput("Ctrl-C stops")
	p.AwaitOutput("http://")
	return p, strings.TrimSpace(p.Stdout())
}

// awaitPage waits until a page has the text, and returns it.
func awaitPage(t testing.TB, address, text string) (page string) {
	t.Helper()
	harness.Await(t, "the viewer to show "+text, func(context.Context) error {
		reply, err := http.Get(address)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if page = string(body); err == nil && !strings.Contains(page, text) {
			return fmt.Errorf("it shows %.2000s", page)
		}
		return err
	})
	return page
}

var runLink = regexp.MustCompile(`href="/\w+/(runs/[^/]+/)"`)

func TestViewStartsOnNothingAndKeepsNoCommandFromRunning(t *testing.T) {
	t.Parallel()
	shell := harness.NewShell(t)
	view, address := startView(shell)
	awaitPage(t, address, "No runs are stored yet")
	if made, _ := os.ReadDir(shell.Dir); len(made) > 0 {
		t.Errorf("looking made %v", made)
	}
	shell.Run("run", "--variant", "single", "--label", "the-first")
	report := address + runLink.FindStringSubmatch(awaitPage(t, address, "the-first"))[1]
	awaitPage(t, report, "This run is scripted")
	shell.Run("resume", "--repeat", "2")
	awaitPage(t, address, "10/12")
	shell.Run("delete", "the-first")
	awaitPage(t, report, "there is no run")

	view.Signal(syscall.SIGINT)
	if status := view.Wait(); status != 0 || strings.Contains(view.Stderr(), strings.Split(address, "/")[3]) {
		t.Errorf("it exited with %d and logged %s", status, view.Stderr())
	}
	if stray := serversIn(t, shell.Dir); len(stray) > 0 {
		t.Errorf("it left %q", stray)
	}
}

func TestViewFollowsAnotherProcessesRunAndOpensWithNoTokenOnACommandLine(t *testing.T) {
	t.Parallel()
	shell, model, p := startEmbedded(t)
	bin := t.TempDir()
	opener := []byte("#!/bin/sh\n{ echo \"$@\"; ls -l \"$1\"; cat \"$1\"; } >opening && mv opening opened\n")
	for _, name := range []string{"xdg-open", "open"} {
		check(t, os.WriteFile(filepath.Join(bin, name), opener, 0o700))
	}
	shell.Env = append(shell.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	_, address := startView(shell, "latest", "--open")
	awaitPage(t, address+"progress", `"status":"running"`)
	var opened []byte
	harness.Await(t, "the opener", func(context.Context) (err error) {
		opened, err = os.ReadFile(filepath.Join(shell.Dir, "opened"))
		return err
	})
	arguments, file, _ := strings.Cut(string(opened), "\n")
	if strings.Contains(arguments, strings.Split(address, "/")[3]) || !strings.HasPrefix(file, "-rw-------") ||
		!strings.Contains(file, address) {
		t.Errorf("the opener got %s", opened)
	}
	model.Release()
	p.Wait()
	awaitPage(t, address+"progress", `"status":"finished","cause":"","stored":6`)
}

func TestViewOutlastsItsDatabase(t *testing.T) {
	t.Parallel()
	shell, postgres := harness.NewShell(t), harness.StartPostgres(t)
	shell.Env = append(shell.Env, "RESULTS_URL="+postgres.URL)
	_, address := startView(shell)
	postgres.Kill()
	awaitPage(t, address, "This page cannot be shown")
	postgres.Restart()
	awaitPage(t, address, "No runs are stored yet")
}
