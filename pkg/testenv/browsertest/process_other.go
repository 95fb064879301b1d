//go:build !unix

package browsertest

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func kill(process *os.Process) { _ = process.Kill() }
