package experiment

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
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
)

// cleanupTimeout bounds what tidying up adds to a command. The next command does the rest.
const cleanupTimeout = 30 * time.Second

// cleanUp frees what no stored run needs, as the client closes. The client's own databases stay, so that the next one
// need not load them again.
func (c *Client) cleanUp() {
	if own := c.databases.Own; own != nil {
		defer own.Release()
	} else if c.db == nil {
		return
	}
	ctx, cancel := context.WithTimeout(c.config.Abort, cleanupTimeout)
	defer cancel()
	_, err := c.dropUnneeded(ctx)
	if err = errors.Join(err, c.removeIdleNATS(ctx)); err != nil && c.config.Abort.Err() == nil && !c.outage.ongoing() {
		c.notify(Note, "data that no run needs is left for a later command to drop: %v", err)
	}
}

// dropUnneeded drops the databases that neither a stored run nor a command under way needs, and returns their names.
func (c *Client) dropUnneeded(ctx context.Context) ([]string, error) {
	own := c.databases.Own
	if own == nil {
		readerURL, err := c.readerURL()
		if err == nil {
			own, err = owndb.New(c.resultsURL, readerURL)
		}
		if err != nil {
			return nil, err
		}
	}
	return own.Sweep(ctx, func(ctx context.Context) (_ map[string]bool, err error) {
		db := c.db
		if db == nil {
			if db, err = store.Open(ctx, c.resultsURL); err != nil {
				return nil, err
			}
			defer db.Close()
		}
		return db.NeededDatabases(ctx)
	})
}

// removeIdleNATS removes the NATS folders that killed questions left, unless a trial can still go on from one.
func (c *Client) removeIdleNATS(ctx context.Context) error {
	if c.postgres == nil || c.db == nil {
		return nil
	}
	dir, err := embedded.NATSDir(c.config.State)
	if err != nil {
		return err
	}
	// A question's folder is named by its run's id.
	folders, err := fs.Glob(os.DirFS(dir), "[0-9]*-[0-9]*-??????")
	for _, id := range folders {
		err = errors.Join(err, c.postgres.IfUnclaimed(ctx, id, func() error { return c.removeNATS(ctx, dir, id) }))
	}
	return err
}

// removeNATS removes a question's folder under dir, unless its trial is in flight and goes on from there when resumed.
func (c *Client) removeNATS(ctx context.Context, dir, id string) error {
	info, err := c.db.RunInfo(ctx, id)
	if usererr.Is(err) || err == nil && info.InFlight == 0 {
		return os.RemoveAll(filepath.Join(dir, id))
	}
	return err
}

// clearDeleted removes deleted runs' work from the embedded NATS, which `delete` does not start.
func (c *Client) clearDeleted(ctx context.Context, b *bus.Bus) error {
	ids, err := blackboard.NewStore(b).Runs(ctx)
	for _, id := range ids {
		if _, missing := c.db.RunInfo(ctx, id); usererr.Is(missing) {
			err = errors.Join(err, b.Clear(ctx, id))
		}
	}
	return err
}
