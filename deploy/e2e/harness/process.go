//go:build unix

package harness

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program that may be started many times. It ends with the test, and a failed test prints its output.
// Its methods are for the test's own goroutine.
type Process struct {
	t       testing.TB
	name    string
	command func() *exec.Cmd
	ready   func(context.Context) error // may be nil
	quit    syscall.Signal              // ends it at once

	cmd            *exec.Cmd
	exited         chan struct{}
	stdout, stderr output
}

// Start runs any program. The command is made anew for each start.
func Start(t testing.TB, name string, command func() *exec.Cmd) *Process {
	t.Helper()
	return launch(&Process{t: t, name: name, command: command, quit: syscall.SIGKILL})
}

func launch(p *Process) *Process {
	p.t.Helper()
	p.t.Cleanup(func() {
		if p.Running() {
			p.Signal(p.quit)
			p.Thaw()
			p.Wait()
		}
		if p.t.Failed() {
			p.t.Logf("--- %s ---\n%s%s", p.name, tail(p.Stdout()), tail(p.Stderr()))
		}
	})
	p.Restart()
	return p
}

// Restart starts the program again, after killing it if it still runs. A server is ready on return.
func (p *Process) Restart() {
	p.t.Helper()
	p.Kill()
	cmd, exited := p.command(), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
	dieWithParent(cmd.SysProcAttr, p.quit)
	must(p.t, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // returns once the program's children have closed its output too; Wait gives the status
		close(exited)
	}()
	if p.ready != nil {
		p.await("be ready", p.ready)
	}
}

// AwaitOutput waits until either stream holds the text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	p.await("print "+text, func(context.Context) error {
		if strings.Contains(p.Stderr(), text) || strings.Contains(p.Stdout(), text) {
			return nil
		}
		return errors.New("it has not")
	})
}

func (p *Process) await(what string, check func(context.Context) error) {
	p.t.Helper()
	Await(p.t, p.name+" to "+what, func(ctx context.Context) error {
		running := p.Running()
		err := check(ctx)
		if err != nil && !running {
			p.t.Fatalf("%s ended and did not %s", p.name, what)
		}
		return err
	})
}

// Running reports whether the latest start is still alive.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Signal reaches the program's whole process group, as a terminal's Ctrl-C does.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, signal) // fails only if it has just ended
	}
}

// Kill is kill -9, and returns once the program is gone.
func (p *Process) Kill() {
	p.t.Helper()
	if p.Running() {
		p.Signal(syscall.SIGKILL)
		p.Wait()
	}
}

// Freeze stops the program without ending it. PostgreSQL only stops taking new connections.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen program go on.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Wait returns the exit status, or -1 if a signal ended the program.
func (p *Process) Wait() int {
	p.t.Helper()
	return p.WaitUpTo(waitLimit)
}

// WaitUpTo is Wait for a program that needs longer than two minutes.
func (p *Process) WaitUpTo(limit time.Duration) int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(limit):
		p.t.Fatalf("%s still runs after %v", p.name, limit)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stdout returns what all starts have written to standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what all starts have written to standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func tail(text string) string { return text[max(0, len(text)-8<<10):] }
