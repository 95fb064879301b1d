//go:build unix && !linux

package harness

import "syscall"

// dieWithParent needs Linux.
func dieWithParent(*syscall.SysProcAttr, syscall.Signal) {}
