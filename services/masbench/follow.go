package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/bus"
	"github.com/masbench/masbench/pkg/store"
	"github.com/masbench/masbench/pkg/terminal"
	"github.com/masbench/masbench/proto/pb"
)

const (
	followEvery = 200 * time.Millisecond
	// After an interrupt, trials in flight get this long to finish, so that their calls are not paid for twice.
	interruptGrace = 20 * time.Second
	// An outage of the results database is waited out for this long.
	recordsPatience = 10 * time.Minute

	causeInterrupted = "interrupted"
)

// listen shows a run's notes from now on. It must come before the run is set going, or the first ones are lost.
func (h *host) listen(id string) error {
	if h.changed != nil {
		return nil
	}
	changed := make(chan struct{}, 1)
	stop, err := bus.Listen(h.bus, bus.ProgressSubject(id), func(progress *pb.Progress) {
		for _, note := range progress.GetNotes() {
			h.app.say("%s: %s", note.GetKind(), terminal.Clip(terminal.Line(note.GetText()), 300))
		}
		if len(progress.GetSettled())+len(progress.GetNotes()) == 0 {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})
	if err == nil {
		h.changed = changed
		h.onClose(stop)
	}
	return err
}

// follow shows a run's progress until it comes to rest. It returns nil if the run finished, and otherwise why it
// stopped and how to go on. When ctx ends it pauses the run.
func (h *host) follow(ctx context.Context, run *pb.Run) error {
	id, changed := run.GetId(), h.changed
	bar := newProgress(h.app.stderr, run.GetKind() == pb.KindExperiment)
	defer bar.clear()
	standing, err := h.awaitRest(ctx, id, changed, bar)
	if err == nil {
		return h.whyStopped(standing)
	} else if ctx.Err() == nil {
		return err
	}

	bar.clear()
	pausing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := h.db.Pause(pausing, id, causeInterrupted); err != nil {
		return fmt.Errorf("pause run %s: %w", id, err)
	}
	h.app.say("Pausing: trials in flight get %s to finish. Interrupt again to stop at once.", interruptGrace)
	grace, cancel := context.WithTimeout(h.app.forced, interruptGrace)
	defer cancel()
	if standing, _ = h.awaitRest(grace, id, changed, bar); standing.Status == pb.StatusFinished {
		return exitError{errors.New("interrupted, but the run has finished"), exitInterrupted}
	}
	return exitError{fmt.Errorf("interrupted; go on with `%s`", h.resumeCommand(id)), exitInterrupted}
}

func (h *host) awaitRest(ctx context.Context, id string, changed <-chan struct{}, bar *progress) (last store.Standing, err error) {
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for seen, warned := time.Now(), false; ; {
		switch standing, err := h.db.Standing(ctx, id); {
		case ctx.Err() != nil:
			return last, ctx.Err()
		case err == nil && standing.AtRest():
			return standing, nil
		case err == nil:
			last, seen, warned = standing, time.Now(), false
			bar.show(standing)
		case !store.Passing(err) || time.Since(seen) > recordsPatience:
			return last, fmt.Errorf("follow run %s: %w", id, err)
		case !warned:
			h.log.Warn("waiting for the results database", zap.String("run", id), zap.Error(err))
			warned = true
		}
		select {
		case <-changed:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (h *host) whyStopped(standing store.Standing) error {
	switch standing.Status {
	case pb.StatusFinished:
		return nil
	case pb.StatusCancelled:
		return fmt.Errorf("the run was cancelled; `%s` would take it up again", h.resumeCommand(standing.ID))
	}
	command := h.resumeCommand(standing.ID)
	if _, limit, ok := strings.Cut(standing.Cause, " --max-run-"); ok {
		command += " --max-run-" + limit + " HIGHER"
	}
	return fmt.Errorf("the run is paused (%s); go on with `%s`", standing.Cause, command)
}

func (h *host) resumeCommand(id string) string {
	command := "masbench resume " + id
	if !h.onStack() && h.state != ".masbench" {
		command += " --state " + quoted(h.state)
	}
	return command + h.resumeFlags
}

// rememberTyped notes the flags that `resume` will need again. Addresses are not stored with a run, and may hold secrets.
func (h *host) rememberTyped(database databaseFlag, endpoint endpointFlag) {
	if database.Database != "" && !h.onStack() {
		h.resumeFlags += " --database URL"
	}
	if endpoint.Endpoint != "" && !h.onStack() {
		h.resumeFlags += " --endpoint URL"
	}
}

// quoted returns a path as a shell takes it.
func quoted(path string) string {
	if strings.ContainsAny(path, " \t'\"$&;()*?") {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return path
}
