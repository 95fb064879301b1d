//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/masbench/masbench/deploy/bench/mock"
	"github.com/masbench/masbench/deploy/bench/workload"
)

const (
	// A command works in a folder of its own, which holds these.
	stateDir, outDir, logFile = "state", "out", "log"

	commandTimeout = 30 * time.Minute
	// longRun is the time past which a run is steady enough to be measured only once.
	longRun = 20 * time.Second
)

// A job is some trials to run.
type job struct {
	tasks, repeats, concurrency int
	latency                     time.Duration
}

// newJob plans at least so many trials, in whole repeats of the suite.
func newJob(trials, concurrency int) job {
	tasks := min(max(trials, 1), suiteTasks)
	return job{tasks: tasks, repeats: max(1, (trials+tasks-1)/tasks), concurrency: concurrency}
}

func (j job) trials() int { return j.tasks * j.repeats }

// A sample is the measure of one whole command.
type sample struct {
	wall      time.Duration
	cpu       cpuTimes
	peakBytes int64
	traffic   mock.Traffic
	trials    int
}

// command prepares a program with none of the user's settings, keys or proxies.
func (b *bench) command(ctx context.Context, dir string, line ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, stateDir), "LANG=C.UTF-8", "DO_NOT_TRACK=1",
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// output runs a program that is not measured.
func (b *bench) output(ctx context.Context, line ...string) (string, error) {
	text, err := b.command(ctx, b.work, line...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", line[0], err, exit.Stderr)
	}
	return strings.TrimSpace(string(text)), err
}

// resetDir empties a folder. Given the state folder of an earlier run, it puts a copy in, so that runs start alike.
func (b *bench) resetDir(ctx context.Context, dir, state string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	if state == "" {
		return os.Mkdir(filepath.Join(dir, stateDir), 0o777)
	}
	_, err := b.output(ctx, "cp", "-a", state, filepath.Join(dir, stateDir))
	return err
}

// measure runs a program from its start to its exit, with its output in the folder's log.
func (b *bench) measure(ctx context.Context, dir string, environment, line []string) (s sample, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	log, err := os.Create(filepath.Join(dir, logFile))
	if err != nil {
		return s, err
	}
	defer log.Close()
	cmd := b.command(ctx, dir, line...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, environment...), log, log

	// A child's peak memory starts at its parent's, so the driver's is set back.
	debug.FreeOSMemory()
	_, err = b.model.takeTraffic()
	if err = errors.Join(err, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)); err != nil {
		return s, err
	}
	syscall.Sync() // no run pays for the writes of the one before it
	before, began := readCPU(b.model.pid), time.Now()
	if err := cmd.Run(); err != nil {
		return s, withLog(fmt.Errorf("%s: %w", strings.Join(line, " "), err), dir)
	}
	s.wall = time.Since(began)
	after := readCPU(b.model.pid)
	s.cpu = cpuTimes{rest: after.rest - before.rest, mock: after.mock - before.mock}
	s.peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	s.traffic, err = b.model.takeTraffic()
	return s, err
}

func withLog(err error, dir string) error {
	text, _ := os.ReadFile(filepath.Join(dir, logFile)) // err says enough without it
	return fmt.Errorf("%w\n%s", err, text[max(0, len(text)-2000):])
}

// warm returns a state folder in which the harness has run one trial.
func (b *bench) warm(ctx context.Context, h *harness) (string, error) {
	dir := filepath.Join(b.work, h.name+"-warm")
	if !h.warmed {
		if _, err := b.runIn(ctx, dir, "", h, newJob(1, 1)); err != nil {
			return "", err
		}
		h.warmed = true
	}
	return filepath.Join(dir, stateDir), nil
}

// runJob measures a job in the harness's folder, from its warm state.
func (b *bench) runJob(ctx context.Context, h *harness, j job) (sample, error) {
	state, err := b.warm(ctx, h)
	if err != nil {
		return sample{}, err
	}
	s, err := b.runIn(ctx, filepath.Join(b.work, h.name), state, h, j)
	if err == nil {
		progress("%s: %d trials, %d in flight: %.2f s", h.title, j.trials(), j.concurrency, s.wall.Seconds())
	}
	return s, err
}

// runIn gives a figure only if every trial made its four calls and is stored as right.
func (b *bench) runIn(ctx context.Context, dir, state string, h *harness, j job) (sample, error) {
	if err := b.resetDir(ctx, dir, state); err != nil {
		return sample{}, err
	}
	environment, line := h.command(j, mock.Endpoint(b.model.root, j.latency))
	s, err := b.measure(ctx, dir, environment, line)
	if err != nil {
		return s, err
	}
	s.trials = j.trials()
	right, err := h.countRight(ctx, dir)
	if err == nil && (right != s.trials || s.traffic.Calls != workload.CallsPerTrial*s.trials) {
		err = withLog(fmt.Errorf("%s stored %d right trials of %d, and made %d calls",
			h.title, right, s.trials, s.traffic.Calls), dir)
	}
	return s, err
}

// interleave measures each of n things in turn, round after round, so that a slow period of the machine affects all
// alike. A thing whose first run takes longer than long is not measured again.
func (b *bench) interleave(n int, long time.Duration, measure func(i int) (sample, error)) ([]samples, error) {
	all := make([]samples, n)
	for round := range b.runs {
		for i := range all {
			if round > 0 && all[i][0].wall > long {
				continue
			}
			s, err := measure(i)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], s)
		}
	}
	return all, nil
}
