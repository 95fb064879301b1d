//go:build linux

// Shim does the jobs for which masbench's image would otherwise need a shell.
//
//	shim health                           succeeds if the service at METRICS_LISTEN is healthy
//	shim as-owner PROGRAM [ARG...]        runs a program as the owner of the working folder
//	shim as-reader FILE PROGRAM [ARG...]  runs a program under the least account that can read the file
package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"syscall"
)

// serviceID is the user and the group that the image runs as.
const serviceID = 65532

func main() {
	err := errors.New("usage: shim health | shim as-owner PROGRAM [ARG...] | shim as-reader FILE PROGRAM [ARG...]")
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "health":
		err = health(os.Getenv("METRICS_LISTEN"))
	case len(args) > 1 && args[0] == "as-owner":
		err = asOwner(args[1:])
	case len(args) > 2 && args[0] == "as-reader":
		err = asReader(args[1], args[2:])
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
func asOwner(command []string) error {
	dir, err := syscall.Getwd()
	if err != nil {
		return err
	}
	var folder syscall.Stat_t
	if err := syscall.Stat(dir, &folder); err != nil {
		return err
	}
	return runAs(folder.Uid, folder.Gid, command)
}

func asReader(path string, command []string) error {
	var file syscall.Stat_t
	if err := syscall.Stat(path, &file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	uid, gid := readerOf(file)
	return runAs(uid, gid, command)
}

// readerOf returns the image's own user, in the file's group if it must. Only a private file calls for its owner.
func readerOf(file syscall.Stat_t) (uid, gid uint32) {
	switch {
	case file.Mode&syscall.S_IROTH != 0:
		return serviceID, serviceID
	case file.Mode&syscall.S_IRGRP != 0:
		return serviceID, file.Gid
	}
	return file.Uid, file.Gid
}

// runAs replaces this process with the command. Someone who chose a user with --user keeps it.
func runAs(uid, gid uint32, command []string) error {
	if os.Geteuid() == 0 && uid != 0 {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(int(gid)), syscall.Setuid(int(uid))); err != nil {
			return fmt.Errorf("become user %d: %w", uid, err)
		}
	}
	return syscall.Exec(command[0], command, os.Environ())
}
