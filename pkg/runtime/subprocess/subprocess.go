// Package subprocess runs a program so that nothing which it starts outlives it, or outlives this process.
// It is no sandbox: the program can do whatever the user can.
package subprocess

import (
	"io"
	"time"
)

// pipeDelay is how long output is still read from a process that could not be stopped.
const pipeDelay = time.Second

// Spec says what to run.
type Spec struct {
	// Path is the program's full path. Args begin with its name.
	Path string
	Args []string
	// Env is the program's whole environment.
	Env []string
	Dir string
	// TempDir, if set, is removed once the program has ended.
	TempDir string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exit is how a program ended.
type Exit struct {
	// Failure is empty for status 0, and otherwise such as "exit status 3" or "signal: killed".
	Failure string
	// Killed says that it was killed, as by Stop or for want of memory, and had no say in its end.
	Killed bool
	// CPU is the processor time of the program and its children, as far as the system tells.
	CPU time.Duration
}

// Process is a running program. The caller must call Stop.
type Process struct {
	exited chan struct{}
	stop   func() Exit
}

// Exited is closed when the program itself has ended. Its children may still be running.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop ends the program and all that it started, and returns when their output has been read. Call it once.
func (p *Process) Stop() Exit { return p.stop() }
