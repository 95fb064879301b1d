package experiment

import (
	"context"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

const (
	pollEvery = 200 * time.Millisecond
	// A run that has stood still for this long may be waiting for a full disk.
	diskCheckEvery = 2 * time.Second
)

// Status is where a run stands.
type Status = store.RunInfo

// Run is a run that this client has submitted or resumed.
type Run struct {
	*pb.Run

	client  *Client
	bus     *bus.Bus
	closers closers
	// changed is signalled when the run's status may have changed.
	changed chan struct{}
}

func (c *Client) newRun(run *pb.Run) *Run {
	r := &Run{Run: run, client: c, changed: make(chan struct{}, 1)}
	c.closers.add(r.Close)
	return r
}

// Close stops this process's work on the run, which frees the state folder for the next one. A stack goes on with it.
func (r *Run) Close() { r.closers.close() }

func (r *Run) closeOn(err *error) {
	if *err != nil {
		r.Close()
	}
}

// listen passes on the run's notes. It must come before the run is set going, or the first ones are lost.
func (r *Run) listen() error {
	stop, err := bus.Listen(r.bus, bus.ProgressSubject(r.GetId()), func(progress *pb.Progress) {
		for _, note := range progress.GetNotes() {
			r.client.notify(note.GetKind(), "%s", textfmt.Clip(textfmt.Line(note.GetText()), 300))
		}
		if len(progress.GetEnded())+len(progress.GetNotes()) == 0 {
			select {
			case r.changed <- struct{}{}:
			default:
			}
		}
	})
	if err == nil {
		r.closers.add(stop)
	}
	return err
}

// Wait returns once the run is finished, paused or cancelled, with no trial in flight. Until then it calls progress,
// if that is set, several times a second. If ctx ends, the run goes on. If a server stays away for longer than the
// client's patience, Wait fails, and pauses the run unless a stack has it.
func (r *Run) Wait(ctx context.Context, progress func(Status)) (Status, error) {
	status, err := r.poll(ctx, progress)
	if err != nil && ctx.Err() == nil && !r.client.OnStack() {
		_ = r.pauseOnce(ctx, err.Error()) // If it cannot be recorded now, the next command finds the run abandoned.
	}
	return status, err
}

func (r *Run) poll(ctx context.Context, progress func(Status)) (last Status, err error) {
	c := r.client
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for stillSince := time.Now(); ; {
		switch status, err := c.db.RunInfo(ctx, r.GetId()); {
		case ctx.Err() != nil:
			return last, ctx.Err()
		case err != nil && !store.Passing(err):
			return last, err
		case err != nil:
		case status.AtRest():
			c.outage.reset()
			return status, nil
		default:
			if status.Stored != last.Stored {
				c.outage.reset()
				stillSince = time.Now()
			}
			if last = status; progress != nil {
				progress(status)
			}
		}
		if c.postgres != nil && time.Since(stillSince) > diskCheckEvery {
			if err := embedded.TryWrite(c.config.State, 8<<10); embedded.DiskFull(err) {
				c.outage.of("a write")(err)
			}
			stillSince = time.Now()
		}
		if err := c.checkOutage(); err != nil {
			return last, err
		}
		select {
		case <-r.changed:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

// Pause admits no more trials; Wait returns when those in flight have ended. Through an outage it keeps trying until
// ctx ends, and it tries once even if ctx has ended.
func (r *Run) Pause(ctx context.Context, cause string) error {
	return retry.While(ctx, store.Passing, func() error { return r.pauseOnce(ctx, cause) })
}

func (r *Run) pauseOnce(ctx context.Context, cause string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return r.client.db.Pause(ctx, r.GetId(), cause)
}
