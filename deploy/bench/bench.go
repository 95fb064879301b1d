//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/masbench/masbench/deploy/bench/mock"
	"github.com/masbench/masbench/deploy/bench/workload"
)

// suiteTasks is the size of the suite that trials repeat.
const suiteTasks = 50

// bench is one use of the driver.
type bench struct {
	options
	// work holds the generated inputs, and a folder for each harness.
	work     string
	model    *model
	database *database
	// chosen are the harnesses to measure. own is masbench, which comes first, or nil if it is not among them.
	chosen []*harness
	own    *harness
}

func (b *bench) open(ctx context.Context) (err error) {
	// A server that outlives its harness then still counts as a descendant.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	// Go has raised its own limit of open files. Setting it passes it on to the peers.
	var files syscall.Rlimit
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files),
		syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)); err != nil {
		return err
	}
	if err := os.MkdirAll(b.cache, 0o777); err != nil {
		return err
	}
	if b.work, err = os.MkdirTemp(b.cache, "work-"); err != nil {
		return err
	}
	if err := workload.Write(b.work, suiteTasks, 1); err != nil {
		return err
	}
	if b.model, err = startModel(ctx); err != nil {
		return err
	}
	return b.chooseHarnesses(ctx)
}

func (b *bench) chooseHarnesses(ctx context.Context) (err error) {
	if slices.Contains(b.harnesses, masbenchName) {
		b.own = b.masbenchHarness()
		b.chosen = append(b.chosen, b.own)
	}
	if slices.Contains(b.harnesses, langGraphName) || slices.Contains(b.harnesses, promptfooName) {
		if err := b.findNode(ctx); err != nil {
			return err
		}
	}
	for _, peer := range b.peers() {
		if !slices.Contains(b.harnesses, peer.name) {
			continue
		}
		b.chosen = append(b.chosen, peer)
		if b.database == nil {
			if b.database, err = startDatabase(ctx, filepath.Join(b.work, "postgres")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) close() {
	if b.database != nil {
		b.database.close()
	}
	if b.model != nil {
		b.model.stop()
	}
	if b.keep {
		progress("kept %s", b.work)
	} else if err := os.RemoveAll(b.work); err != nil {
		progress("%v", err)
	}
}

// size applies -shrink.
func (b *bench) size(full int) int { return max(1, full/b.shrink) }

// describe prints what the figures are measured on.
func (b *bench) describe(ctx context.Context) error {
	var versions []string
	for _, h := range b.chosen {
		version, err := h.version(ctx)
		if err != nil {
			return fmt.Errorf("%s is not ready, and `make bench` installs it: %w", h.title, err)
		}
		versions = append(versions, h.title+" "+version)
	}
	info, _ := os.ReadFile("/proc/cpuinfo") // some processors go unnamed
	_, name, _ := strings.Cut(string(info), "model name\t: ")
	name, _, _ = strings.Cut(name, "\n")
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("# Benchmark\n\n%d cores (%s), with a load of %.4s at the start.\n%s.\n",
		runtime.NumCPU(), name, load, strings.Join(versions, "; "))
	return nil
}

// runUserCommand runs the user's command beside the mock and the generated suite.
func (b *bench) runUserCommand(ctx context.Context) error {
	line := strings.Join(b.masbenchRun(b.work, mock.Endpoint(b.model.root, b.latency)), " ")
	progress("BENCH_RUN=%s\nAdd --repeat N for %d N trials. A root shell gets here with: nsenter --net --target %d",
		line, suiteTasks, os.Getpid())
	cmd := exec.CommandContext(ctx, b.userCommand[0], b.userCommand[1:]...)
	cmd.Dir, cmd.Env = b.work, append(os.Environ(), "BENCH_RUN="+line, roleVariable+"=")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
