// Masbench compares a fixed workflow, one LLM agent and teams of agents on SQL questions.
package main

import (
	"os"
	"os/signal"
	"syscall"
)

// version is set by the Makefile.
var version string

func main() {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, environ: os.Environ(), dir: ".", signals: signals}
	os.Exit(a.main(os.Args[1:]))
}
