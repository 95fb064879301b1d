package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/retry"
)

// An outage is over after so long without a fault. Steps that it cut short have come back by then.
const outageCalm = 15 * time.Second

// outage gathers the faults of the servers and disks that a command stands on, which every service meets at once,
// so that the user is told once and the wait has an end.
type outage struct {
	patience time.Duration

	mu sync.Mutex
	// cause is the latest fault, and last is its time.
	cause error
	last  time.Time
	// since is the time of the first fault after the run last moved.
	since time.Time
	told  bool
}

// of returns a function that notes the faults of a part, such as "the results database".
func (o *outage) of(part string) func(error) {
	return func(err error) {
		o.mu.Lock()
		defer o.mu.Unlock()
		now := time.Now()
		if now.Sub(o.last) > outageCalm {
			o.since, o.told = now, false
		} else if o.since.IsZero() {
			o.since = now
		}
		o.cause, o.last = fmt.Errorf("%s failed: %s", part, gist(err)), now
	}
}

// gist returns the part of a fault that tells a person what happened.
func gist(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Message
	} else if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return "it cannot be reached"
	} else if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("%v in %s", file.Err, filepath.Dir(file.Path))
	}
	return textfmt.Clip(textfmt.Line(err.Error()), 200)
}

// moved starts the wait anew: whatever is failing, the run gets on.
func (o *outage) moved() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.since = time.Time{}
}

func (o *outage) notedSince(t time.Time) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return !o.last.Before(t)
}

func (o *outage) ongoing() bool { return o.notedSince(time.Now().Add(-outageCalm)) }

// quieten returns a logger that drops warnings during an outage.
func (o *outage) quieten(log *zap.Logger) *zap.Logger {
	return log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		quiet, err := zapcore.NewIncreaseLevelCore(core, zap.LevelEnablerFunc(func(level zapcore.Level) bool {
			return core.Enabled(level) && (level > zap.WarnLevel || !o.ongoing())
		}))
		if err != nil { // It refuses only a level that lets more through.
			return core
		}
		return quiet
	}))
}

// checkOutage tells the user of a new outage, and returns the cause of one that has outlasted the patience.
func (h *host) checkOutage(beforeTelling func()) error {
	o := h.outage
	o.mu.Lock()
	cause, isNew, lasting := o.cause, o.cause != nil && !o.told, !o.since.IsZero() && o.last.Sub(o.since) > o.patience
	o.told = true
	o.mu.Unlock()
	if !isNew && !lasting {
		return nil
	}
	if h.postgres != nil {
		// These are the reasons for what the servers' clients saw.
		if err := embedded.CheckFreeSpace(h.state); err != nil {
			cause = err
		} else if err := h.postgres.RestartError(); err != nil {
			cause = err
		}
	}
	if lasting {
		return cause
	}
	beforeTelling()
	h.app.say("warning: %v. The work waits for up to %s, and goes on by itself.", cause, o.patience)
	return nil
}

// outlast repeats work while it fails by an outage or a full disk, until the patience is spent or ctx ends.
func (h *host) outlast(ctx context.Context, work func() error) error {
	for {
		began := time.Now()
		err := work()
		if embedded.DiskFull(err) {
			h.outage.of("a write")(err)
		}
		if err == nil || ctx.Err() != nil || !h.outage.notedSince(began) || h.checkOutage(func() {}) != nil ||
			!retry.Sleep(ctx, time.Second/2) {
			return err
		}
	}
}
