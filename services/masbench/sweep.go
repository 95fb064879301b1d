package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
)

// sweepPatience bounds what tidying up adds to a command. The next command does the rest.
const sweepPatience = 30 * time.Second

// sweep frees what no stored run needs, as a command ends. The command's own databases stay, so that the next one
// need not load them again.
func (h *host) sweep() {
	if own := h.databases.Own; own != nil {
		defer own.Release()
	} else if h.db == nil {
		return
	}
	ctx, cancel := context.WithTimeout(h.app.forced, sweepPatience)
	defer cancel()
	_, err := h.dropUnneeded(ctx)
	if err = errors.Join(err, h.removeIdleNATS(ctx)); err != nil && h.app.forced.Err() == nil && !h.outage.ongoing() {
		h.app.say("note: data that no run needs is left for a later command to drop: %v", err)
	}
}

// dropUnneeded drops the databases that neither a stored run nor a command under way needs, and returns their names.
func (h *host) dropUnneeded(ctx context.Context) ([]string, error) {
	own := h.databases.Own
	if own == nil {
		readerURL, err := h.readerURL()
		if err == nil {
			own, err = owndb.New(h.resultsURL, readerURL)
		}
		if err != nil {
			return nil, err
		}
	}
	return own.Sweep(ctx, func(ctx context.Context) (_ map[string]bool, err error) {
		db := h.db
		if db == nil {
			if db, err = store.Open(ctx, h.resultsURL); err != nil {
				return nil, err
			}
			defer db.Close()
		}
		return db.NeededDatabases(ctx)
	})
}

// removeIdleNATS removes the NATS folders that killed questions left, unless a trial can still go on from one.
func (h *host) removeIdleNATS(ctx context.Context) error {
	if h.postgres == nil || h.db == nil {
		return nil
	}
	dir, err := embedded.NATSDir(h.state)
	if err != nil {
		return err
	}
	// A question's folder is named by its run's id.
	folders, err := fs.Glob(os.DirFS(dir), "[0-9]*-[0-9]*-??????")
	for _, id := range folders {
		err = errors.Join(err, h.postgres.IfUnclaimed(ctx, id, func() error { return h.removeNATS(ctx, dir, id) }))
	}
	return err
}

// removeNATS removes a question's folder under dir, unless its trial is in flight and goes on from there when resumed.
func (h *host) removeNATS(ctx context.Context, dir, id string) error {
	info, err := h.db.RunInfo(ctx, id)
	if usererr.Is(err) || err == nil && info.InFlight == 0 {
		return os.RemoveAll(filepath.Join(dir, id))
	}
	return err
}

// clearDeleted removes deleted runs' work from the embedded NATS, which `delete` does not start.
func (h *host) clearDeleted(ctx context.Context) error {
	ids, err := blackboard.NewStore(h.bus).Runs(ctx)
	for _, id := range ids {
		if _, missing := h.db.RunInfo(ctx, id); usererr.Is(missing) {
			err = errors.Join(err, h.bus.Clear(ctx, id))
		}
	}
	return err
}
