//go:build linux

// Shim does the two jobs for which masbench's image would otherwise need a shell.
//
//	shim health                     succeeds if the service at METRICS_LISTEN is healthy
//	shim as-owner PROGRAM [ARG...]  runs a program as the owner of the working folder
package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"syscall"
)

func main() {
	err := errors.New("usage: shim health | shim as-owner PROGRAM [ARG...]")
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "health":
		err = health(os.Getenv("METRICS_LISTEN"))
	case len(args) > 1 && args[0] == "as-owner":
		err = asOwner(args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "shim:", err)
		os.Exit(1)
	}
}

func health(address string) error {
	// Docker may give every container a proxy, and this transport uses none.
	client := http.Client{Transport: &http.Transport{}}
	reply, err := client.Get("http://" + address + "/healthz")
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return nil
}

// asOwner makes the files that a container writes to a mounted folder belong to the host's user.
// Someone who chose a user with --user keeps it.
func asOwner(command []string) error {
	dir, err := syscall.Getwd()
	if err != nil {
		return err
	}
	var folder syscall.Stat_t
	if err := syscall.Stat(dir, &folder); err != nil {
		return err
	}
	if os.Geteuid() == 0 && folder.Uid != 0 {
		err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(int(folder.Gid)), syscall.Setuid(int(folder.Uid)))
		if err != nil {
			return fmt.Errorf("become the owner of %s: %w", dir, err)
		}
	}
	return syscall.Exec(command[0], command, os.Environ())
}
