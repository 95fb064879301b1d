package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// After an interrupt, trials in flight get this long to finish, so that their calls are not paid for twice.
	interruptGrace = 20 * time.Second

	causeInterrupted = "interrupted"
	causeHungUp      = "its terminal closed"
)

// follow shows a run's progress until it comes to rest. It returns nil if the run finished, and otherwise why it
// stopped and how to go on. When ctx ends it pauses the run.
func (a *app) follow(ctx context.Context, run *experiment.Run) error {
	resume := a.resumeCommand(run.GetId())
	bar := newProgress(a.stderr, &a.barDrawn, run.GetKind() == pb.KindExperiment)
	defer bar.clear()
	status, err := run.Wait(ctx, bar.show)
	switch {
	case err == nil:
		return whyStopped(status, resume)
	case ctx.Err() == nil && a.client.OnStack():
		return fmt.Errorf("%w; the stack goes on with the run when it can, and `%s` follows it again", err, resume)
	case ctx.Err() == nil:
		return fmt.Errorf("the run is paused (%w); once that is fixed, go on with `%s`", err, resume)
	}

	bar.clear()
	cause, wait := causeInterrupted, interruptGrace
	if a.hungUp.Load() {
		// Nobody is waiting for the prompt, so slow calls get their time too.
		cause, wait = causeHungUp, max(wait, a.client.Patience())
	}
	grace, cancel := context.WithTimeout(a.forced, wait)
	defer cancel()
	if err := run.Pause(grace, cause); err != nil {
		return interrupted("interrupted, and the pause could not be recorded (%w); go on with `%s`", err, resume)
	}
	a.say("Pausing: trials in flight get %s to finish. Interrupt again to stop at once.", wait)
	if status, _ = run.Wait(grace, bar.show); status.Status == pb.StatusFinished {
		return interrupted("interrupted, but the run has finished")
	}
	return interrupted("interrupted; go on with `%s`", resume)
}

func interrupted(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitInterrupted}
}

func whyStopped(status experiment.Status, resume string) error {
	switch status.Status {
	case pb.StatusFinished:
		return nil
	case pb.StatusCancelled:
		return fmt.Errorf("the run was cancelled; `%s` would take it up again", resume)
	}
	if limit := pb.CapOf(status.Cause); limit != "" {
		resume += " " + string(limit) + " HIGHER"
	}
	return fmt.Errorf("the run is paused (%s); go on with `%s`", status.Cause, resume)
}

// resumeCommand has the flags that `resume` needs again. Addresses are not stored with a run, and may hold secrets.
func (a *app) resumeCommand(id string) string {
	command := a.commandOn("resume", id)
	if a.client.OnStack() {
		return command
	}
	if a.config.DatabaseURL != "" {
		command += ` --database "$DATABASE_URL"`
	}
	if a.config.Endpoint != "" {
		command += " --endpoint URL"
	}
	for _, agent := range a.config.Agents {
		name, _, _ := strings.Cut(agent, "=")
		command += " --agent " + strings.TrimSpace(name) + "=URL"
	}
	for _, agent := range a.config.Commands {
		name, _, _ := strings.Cut(agent, "=")
		command += " --command " + strings.TrimSpace(name) + "=COMMAND"
	}
	return command
}

// commandOn returns the command line that does something to a run.
func (a *app) commandOn(verb, id string) string {
	command := "masbench " + verb + " " + id
	if !a.client.OnStack() && a.config.State != experiment.DefaultState {
		command += " --state " + quoted(a.config.State)
	}
	return command
}

// quoted returns a path as a shell takes it.
func quoted(path string) string {
	if strings.ContainsAny(path, " \t'\"$&;()*?") {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return path
}
