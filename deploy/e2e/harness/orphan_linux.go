package harness

import "syscall"

// dieWithParent covers a test binary that times out or is killed, and so runs no clean-up.
func dieWithParent(attr *syscall.SysProcAttr, signal syscall.Signal) { attr.Pdeathsig = signal }
