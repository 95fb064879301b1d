//go:build unix

package browsertest

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a program a process group, so that kill also ends what it starts.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func kill(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
