package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

const (
	followEvery = 200 * time.Millisecond
	// After an interrupt, trials in flight get this long to finish, so that their calls are not paid for twice.
	interruptGrace = 20 * time.Second
	// A run that has stood still for this long may be waiting for a full disk.
	diskCheckEvery = 2 * time.Second

	causeInterrupted = "interrupted"
	causeHungUp      = "its terminal closed"
)

// listen shows a run's notes from now on. It must come before the run is set going, or the first ones are lost.
func (h *host) listen(id string) error {
	if h.changed != nil {
		return nil
	}
	changed := make(chan struct{}, 1)
	stop, err := bus.Listen(h.bus, bus.ProgressSubject(id), func(progress *pb.Progress) {
		for _, note := range progress.GetNotes() {
			h.app.say("%s: %s", note.GetKind(), textfmt.Clip(textfmt.Line(note.GetText()), 300))
		}
		if len(progress.GetEnded())+len(progress.GetNotes()) == 0 {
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
	info, err := h.awaitRest(ctx, id, changed, bar)
	if err == nil {
		return h.whyStopped(info)
	} else if ctx.Err() == nil {
		return h.giveUp(ctx, id, err)
	}

	bar.clear()
	cause, wait := causeInterrupted, interruptGrace
	if h.app.hungUp.Load() {
		// Nobody is waiting for the prompt, so slow calls get their time too.
		cause, wait = causeHungUp, max(wait, h.outage.patience)
	}
	grace, cancel := context.WithTimeout(h.app.forced, wait)
	defer cancel()
	// Even a second interrupt leaves the pause its first try.
	if err := retry.While(grace, store.Passing, func() error { return h.pause(ctx, id, cause) }); err != nil {
		return exitError{fmt.Errorf("interrupted, and the pause could not be recorded (%w); go on with `%s`",
			err, h.resumeCommand(id)), exitInterrupted}
	}
	h.app.say("Pausing: trials in flight get %s to finish. Interrupt again to stop at once.", wait)
	if info, _ = h.awaitRest(grace, id, changed, bar); info.Status == pb.StatusFinished {
		return exitError{errors.New("interrupted, but the run has finished"), exitInterrupted}
	}
	return exitError{fmt.Errorf("interrupted; go on with `%s`", h.resumeCommand(id)), exitInterrupted}
}

// pause works even after ctx has ended.
func (h *host) pause(ctx context.Context, id, cause string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return h.db.Pause(ctx, id, cause)
}

// giveUp returns the error for a run that can no longer be followed.
func (h *host) giveUp(ctx context.Context, id string, cause error) error {
	if h.onStack() {
		return fmt.Errorf("%w; the stack goes on with the run when it can, and `%s` follows it again",
			cause, h.resumeCommand(id))
	}
	_ = h.pause(ctx, id, cause.Error()) // If it cannot be recorded now, the next command finds the run abandoned.
	return fmt.Errorf("the run is paused (%w); once that is mended, go on with `%s`", cause, h.resumeCommand(id))
}

func (h *host) awaitRest(
	ctx context.Context, id string, changed <-chan struct{}, bar *progress,
) (last store.RunInfo, err error) {
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for stillSince := time.Now(); ; {
		switch info, err := h.db.RunInfo(ctx, id); {
		case ctx.Err() != nil:
			return last, ctx.Err()
		case err != nil && !store.Passing(err):
			return last, err
		case err != nil:
		case info.AtRest():
			h.outage.moved()
			return info, nil
		default:
			if info.Stored != last.Stored {
				h.outage.moved()
				stillSince = time.Now()
			}
			last = info
			bar.show(info)
		}
		if h.postgres != nil && time.Since(stillSince) > diskCheckEvery {
			if err := embedded.TryWrite(h.state, 8<<10); embedded.DiskFull(err) {
				h.outage.of("a write")(err)
			}
			stillSince = time.Now()
		}
		if err := h.checkOutage(bar.clear); err != nil {
			return last, err
		}
		select {
		case <-changed:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (h *host) whyStopped(info store.RunInfo) error {
	switch info.Status {
	case pb.StatusFinished:
		return nil
	case pb.StatusCancelled:
		return fmt.Errorf("the run was cancelled; `%s` would take it up again", h.resumeCommand(info.ID))
	}
	command := h.resumeCommand(info.ID)
	if _, limit, ok := strings.Cut(info.Cause, " --max-run-"); ok {
		command += " --max-run-" + limit + " HIGHER"
	}
	return fmt.Errorf("the run is paused (%s); go on with `%s`", info.Cause, command)
}

func (h *host) resumeCommand(id string) string { return h.commandOn("resume", id) + h.resumeFlags }

// commandOn returns the command line that does something to a run.
func (h *host) commandOn(verb, id string) string {
	command := "masbench " + verb + " " + id
	if !h.onStack() && h.state != ".masbench" {
		command += " --state " + quoted(h.state)
	}
	return command
}

// rememberTyped notes the flags that `resume` will need again.
// Addresses are not stored with a run, and may hold secrets.
func (h *host) rememberTyped(database databaseFlag, endpoint endpointFlag) {
	if database.Database != "" && !h.onStack() {
		h.resumeFlags += ` --database "$DATABASE_URL"`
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
