package experiment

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
const outageGap = 15 * time.Second

// outage gathers the faults of the servers and disks that a client uses, which every service meets at once,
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
		if now.Sub(o.last) > outageGap {
			o.since, o.told = now, false
		} else if o.since.IsZero() {
			o.since = now
		}
		o.cause, o.last = fmt.Errorf("%s failed: %s", part, briefCause(err)), now
	}
}

// briefCause returns the part of a fault that tells a person what happened.
func briefCause(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Message
	} else if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return "it cannot be reached"
	} else if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("%v in %s", file.Err, filepath.Dir(file.Path))
	}
	return textfmt.Clip(textfmt.Line(err.Error()), 200)
}

// reset starts the wait anew. It is called when the run gets on, whatever is failing.
func (o *outage) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.since = time.Time{}
}

func (o *outage) notedSince(t time.Time) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return !o.last.Before(t)
}

func (o *outage) ongoing() bool { return o.notedSince(time.Now().Add(-outageGap)) }

// quiet returns a logger that drops warnings during an outage.
func (o *outage) quiet(log *zap.Logger) *zap.Logger {
	return log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		filtered, err := zapcore.NewIncreaseLevelCore(core, zap.LevelEnablerFunc(func(level zapcore.Level) bool {
			return core.Enabled(level) && (level > zap.WarnLevel || !o.ongoing())
		}))
		if err != nil { // It refuses only a level that lets more through.
			return core
		}
		return filtered
	}))
}

// checkOutage tells the user of a new outage, and returns the cause of one that has outlasted the patience.
func (c *Client) checkOutage() error {
	o := c.outage
	o.mu.Lock()
	cause, isNew, lasting := o.cause, o.cause != nil && !o.told, !o.since.IsZero() && o.last.Sub(o.since) > o.patience
	o.told = true
	o.mu.Unlock()
	if !isNew && !lasting {
		return nil
	}
	if c.postgres != nil {
		// These are the reasons for what the servers' clients saw.
		if err := embedded.CheckFreeSpace(c.config.State); err != nil {
			cause = err
		} else if err := c.postgres.RestartError(); err != nil {
			cause = err
		}
	}
	if lasting {
		return cause
	}
	c.notify(Warning, "%v. The work waits for up to %s, and goes on by itself.", cause, o.patience)
	return nil
}

// RetryOutage repeats work while it fails by an outage or a full disk, until the patience is spent or ctx ends.
func (c *Client) RetryOutage(ctx context.Context, work func() error) error {
	for {
		began := time.Now()
		err := work()
		if embedded.DiskFull(err) {
			c.outage.of("a write")(err)
		}
		if err == nil || ctx.Err() != nil || !c.outage.notedSince(began) || c.checkOutage() != nil ||
			!retry.Sleep(ctx, time.Second/2) {
			return err
		}
	}
}
