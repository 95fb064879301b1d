// Masbench compares a fixed workflow, one LLM agent and teams of agents on SQL questions.
package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// version is set by the Makefile.
var version string

func main() {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // It is under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A write to a closed pipe then only fails. Unlike signal.Ignore, this is not passed on to other programs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a := &app{
		stdin: os.Stdin, stdout: output{os.Stdout, isTerminal(os.Stdout)}, stderr: os.Stderr,
		environ: os.Environ(), dir: ".", signals: signals,
	}
	os.Exit(a.main(os.Args[1:]))
}

// output drops what is written once its reader has gone, so that the command still does all its work.
type output struct {
	file     *os.File
	terminal bool
}

func (o output) Write(text []byte) (int, error) {
	n, err := o.file.Write(text)
	if errors.Is(err, syscall.EPIPE) || o.terminal && errors.Is(err, syscall.EIO) {
		return len(text), nil
	}
	return n, err
}

func (o output) Fd() uintptr { return o.file.Fd() }
