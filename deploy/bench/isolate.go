//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

var errNoNamespace = errors.New("cannot make a network namespace")

// selfCommand prepares another copy of the driver, which is asked to stop when the context ends or this one dies.
func selfCommand(ctx context.Context, role string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// runIsolated runs the driver in a new network namespace. A user other than root gets a user namespace around it
// and stays who they are there, since PostgreSQL refuses root.
func runIsolated(ctx context.Context) error {
	cmd := selfCommand(ctx, roleIsolated, os.Args[1:]...)
	cmd.Stdin = os.Stdin
	attributes := cmd.SysProcAttr
	attributes.Cloneflags = syscall.CLONE_NEWNET
	if user, group := os.Geteuid(), os.Getegid(); user != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w: %w", errNoNamespace, err)
	}
	return cmd.Wait()
}

// prepareNetwork makes sure that the namespace has no way out, and then starts its loopback.
func prepareNetwork() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 {
			return fmt.Errorf("the interface %s is up, so this is no new namespace", found.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return fmt.Errorf("start the loopback interface: %w", err)
	}
	// A connection that finds the mock's queue full tries again a second later. The setting is this namespace's own.
	if err := os.WriteFile("/proc/sys/net/core/somaxconn", []byte("32768"), 0); err != nil {
		progress("the mock's queue of connections stays short, which may slow thousands that come at once: %v", err)
	}
	return nil
}
