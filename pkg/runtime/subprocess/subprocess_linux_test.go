package subprocess

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// family starts a child, and a daemon in a session of its own. All ignore SIGTERM, and hold standard output open.
const family = `trap '' TERM; sleep 300 & (setsid sh -c 'echo ready; sleep 300' &) ; `

func shell(script string, stdout io.Writer) Spec {
	return Spec{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: os.Environ(), Stdout: stdout}
}

// watch starts something that writes to a pipe, and waits until it is ready. The function that it returns waits until
// no process has the pipe open.
func watch(t *testing.T, start func(stdout *os.File)) (awaitEnd func()) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close() })
	start(writer)
	writer.Close()
	if line, err := bufio.NewReader(reader).ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	return func() {
		t.Helper()
		if err := reader.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
			t.Fatal(err)
		}
		if _, err := io.Copy(io.Discard, reader); err != nil {
			t.Errorf("a process is still running: %v", err)
		}
	}
}

func mustStart(t *testing.T, spec Spec) *Process {
	t.Helper()
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStopEndsEveryDescendant(t *testing.T) {
	t.Parallel()
	var p *Process
	awaitEnd := watch(t, func(stdout *os.File) { p = mustStart(t, shell(family+"wait", stdout)) })
	if exit := p.Stop(); !exit.Killed {
		t.Errorf("got %+v", exit)
	}
	awaitEnd()
}

func TestAProgramThatExitsTakesItsDescendantsWithIt(t *testing.T) {
	t.Parallel()
	var p *Process
	input, release := io.Pipe()
	awaitEnd := watch(t, func(stdout *os.File) {
		spec := shell(family+"read line; exit 3", stdout)
		spec.Stdin = input
		p = mustStart(t, spec)
	})
	release.Close()
	awaitEnd()
	if exit := p.Stop(); exit.Killed || exit.Failure != "exit status 3" {
		t.Errorf("got %+v", exit)
	}
}

func TestNothingOutlivesAParentThatIsKilled(t *testing.T) {
	t.Parallel()
	if dir := os.Getenv("PARENT_DIR"); dir != "" {
		spec := shell(family+"wait", os.Stdout)
		spec.TempDir = dir
		p := mustStart(t, spec)
		<-p.Exited()
		p.Stop()
		return
	}
	dir := t.TempDir()
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	awaitEnd := watch(t, func(stdout *os.File) {
		parent.Stdout, parent.Env = stdout, append(os.Environ(), "PARENT_DIR="+dir)
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
	})
	_, _ = parent.Process.Kill(), parent.Wait()
	awaitEnd()
	if _, err := os.Stat(dir); err == nil {
		t.Error("the temporary folder is still there")
	}
}

func TestAProgramThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("#!/no/such/interpreter\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	// Another test's fork may still hold the file open.
	if _, err := Start(Spec{Path: script, Args: []string{"script"}}); !errors.Is(err, syscall.ENOENT) &&
		!errors.Is(err, syscall.ETXTBSY) {
		t.Errorf("got %v", err)
	}
	if _, err := Start(shell(strings.Repeat("x", 8<<20), nil)); !errors.Is(err, syscall.E2BIG) {
		t.Errorf("got %v", err)
	}
}
