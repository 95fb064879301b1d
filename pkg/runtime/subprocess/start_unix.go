//go:build unix

package subprocess

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Start runs a program under a supervisor, which is a copy of this executable. A program that cannot be started gives
// an error that wraps a syscall.Errno.
func Start(spec Spec) (_ *Process, err error) {
	defer func() {
		if err != nil {
			os.RemoveAll(spec.TempDir)
		}
	}()
	cmd, link, err := startSupervisor(spec)
	if err != nil {
		return nil, err
	}
	var started, ended event
	events := json.NewDecoder(link.events)
	if err := events.Decode(&started); err != nil || started.Errno != 0 {
		link.close()
		if failure := cmd.Wait(); err != nil {
			return nil, errors.Join(errors.New("the supervisor failed"), failure)
		}
		return nil, started.Errno
	}
	p := &Process{exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		if events.Decode(&ended) != nil {
			ended.Exit = Exit{Failure: "its supervisor was killed", Killed: true}
			_ = syscall.Kill(-started.PID, syscall.SIGKILL) // It may have ended.
		}
	}()
	p.stop = func() Exit {
		defer os.RemoveAll(spec.TempDir)
		defer link.close()
		link.lifeline.Close()
		// Something may have frozen the supervisor.
		defer time.AfterFunc(4*killPatience, func() { _ = cmd.Process.Kill() }).Stop()
		<-p.exited
		_ = cmd.Wait() // The events have told what matters.
		if state := cmd.ProcessState; state != nil {
			ended.Exit.CPU = state.UserTime() + state.SystemTime()
		}
		return ended.Exit
	}
	return p, nil
}

// link is this process's end of the two pipes to a supervisor.
type link struct {
	// lifeline is never written. The supervisor stops the program when it closes, as it does if this process dies.
	lifeline, events *os.File
}

func (l link) close() {
	l.lifeline.Close()
	l.events.Close()
}

func startSupervisor(spec Spec) (_ *exec.Cmd, l link, err error) {
	self, err := executable()
	if err != nil {
		return nil, l, err
	}
	var lifeline, events *os.File
	if lifeline, l.lifeline, err = os.Pipe(); err == nil {
		defer lifeline.Close()
		l.events, events, err = os.Pipe()
	}
	cmd := &exec.Cmd{
		Path: self, Args: append([]string{supervisorName, spec.TempDir, spec.Path}, spec.Args...),
		Env: append([]string{}, spec.Env...), Dir: spec.Dir, Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr,
		ExtraFiles: []*os.File{lifeline, events}, WaitDelay: pipeDelay,
		// With no terminal, the program cannot read the user's keys or be sent their Ctrl-C.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err == nil {
		defer events.Close()
		err = cmd.Start()
	}
	if err != nil {
		l.close()
	}
	return cmd, l, err
}
