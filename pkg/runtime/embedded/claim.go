package embedded

import (
	"context"
	"errors"
	"os"

	"github.com/gofrs/flock"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// ClaimRun marks a run as this process's, until release is called or the process ends.
// It fails with ErrInUse if another process has the run.
func (p *Postgres) ClaimRun(ctx context.Context, id string) (release func(), err error) {
	lock := p.folder.runLock(id)
	err = p.folder.whileLocked(ctx, func() error {
		locked, err := lock.TryLock()
		if err == nil && !locked {
			return usererr.New("%w %s: run %s is going on there", ErrInUse, p.folder, id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		// An empty file may be left, which claims nothing.
		_ = p.folder.whileLocked(ctx, func() error { return discard(lock) })
		_ = lock.Close()
	}, nil
}

// IfUnclaimed calls do unless a live process has claimed the run. None can until do returns.
func (p *Postgres) IfUnclaimed(ctx context.Context, id string, do func() error) error {
	return p.folder.whileLocked(ctx, func() error {
		lock := p.folder.runLock(id)
		if locked, err := lock.TryLock(); !locked {
			return err
		}
		return errors.Join(do(), discard(lock))
	})
}

// runLock is taken and removed only under the folder's lock, so that no process locks a file that another has just
// removed.
func (f folder) runLock(id string) *flock.Flock { return flock.New(f.control("run-" + id + ".lock")) }

func discard(lock *flock.Flock) error { return errors.Join(lock.Close(), os.Remove(lock.Path())) }
