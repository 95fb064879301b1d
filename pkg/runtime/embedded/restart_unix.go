//go:build unix

package embedded

import (
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/masbench/masbench/pkg/runtime/retry"
)

const watchEvery = 250 * time.Millisecond

// keepRunning starts the server again, at the same address, each time that it stops before ctx ends.
func (p *Postgres) keepRunning(ctx context.Context) {
	for retry.Sleep(ctx, watchEvery) {
		p.folder.finishShutdown()
		var err error
		if p.folder.serverStopped() {
			err = p.folder.whileLocked(ctx, func() error { return p.restartIfStopped(ctx) })
		}
		p.restartErr.Store(&err)
	}
}

// serverStopped reports whether every process of the server has ended.
func (f folder) serverStopped() bool {
	alive, err := os.Open(f.control(serverLock))
	if err != nil {
		return false // The folder is gone, and there is nothing to start.
	}
	defer alive.Close()
	return syscall.Flock(int(alive.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil
}

// finishShutdown finishes a shutdown that someone else asked for. After SIGTERM the server takes no new connection,
// and would wait for ever for the holders to close theirs.
func (f folder) finishShutdown() {
	text, _ := os.ReadFile(f.pidFile()) // missing once it has stopped
	first, rest, _ := strings.Cut(string(text), "\n")
	if pid, _ := strconv.Atoi(first); pid > 1 && strings.Contains(rest, "\nstopping") && !f.serverStopped() {
		_ = syscall.Kill(pid, syscall.SIGINT) // fails if it has just ended
	}
}

// restartIfStopped is for a holder that has a lease and the folder's lock.
func (p *Postgres) restartIfStopped(ctx context.Context) error {
	if !p.folder.serverStopped() {
		return nil
	}
	c, err := openCluster(ctx, p.folder)
	if err != nil {
		return err
	}
	defer c.close()
	if err := os.RemoveAll(p.folder.pidFile()); err != nil {
		return err
	}
	exited, err := c.serveAt(p.addr)
	if err == nil {
		err = c.awaitReady(ctx, exited)
	}
	if err != nil {
		return c.failure(ctx, "start again", err)
	}
	return nil
}
