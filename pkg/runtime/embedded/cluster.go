package embedded

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

const (
	dataDir    = "data"
	stagingDir = "unfinished" // becomes dataDir once it is complete and on disk

	passwordFile = "password"
	addressFile  = "address.json"
	logFile      = "postgres.log"
)

// settings go on the command line, so that old state folders follow a new masbench.
func settings() []string {
	var args []string
	for _, setting := range []string{
		"max_connections=200",
		"timezone=UTC",
		"shared_buffers=32MB", // quicker to set up; the system's cache does the rest
		"wal_level=minimal",   // nothing replicates from here
		"max_wal_senders=0",
		"max_logical_replication_workers=0",
		"jit=off",              // compiling takes longer than the queries that it would speed up
		"log_min_messages=log", // no line for each wrong query, and no statement with a password in it
		"log_min_error_statement=panic",
		"log_checkpoints=off",
	} {
		args = append(args, "-c", setting)
	}
	return args
}

// cluster is a state folder's PostgreSQL data while no server runs on it.
type cluster struct {
	folder   folder
	programs pgbin.Installation
	log      *os.File
	*launcher
}

// start runs a new server and takes the first lease on it.
func (p *Postgres) start(ctx context.Context) error {
	c, err := openCluster(ctx, p.folder)
	if err != nil {
		return err
	}
	defer c.close()
	if err := c.makeReady(ctx); err != nil {
		return c.failure(ctx, "create its data", err)
	}
	addr, lease, exited, err := c.serve()
	if p.addr, p.lease = addr, lease; err == nil {
		err = c.awaitReady(ctx, exited)
	}
	if err != nil {
		return c.failure(ctx, "start", err)
	}
	text, err := json.Marshal(addr)
	if err != nil {
		return err
	}
	return replaceFile(p.folder.control(addressFile), text)
}

func openCluster(ctx context.Context, f folder) (*cluster, error) {
	major, err := f.dataVersion()
	if err != nil {
		return nil, unusable(string(f), err)
	}
	account, err := pgbin.Adopt(f.path(postgresDir))
	if err != nil {
		return nil, unusable(string(f), err)
	}
	c := &cluster{folder: f}
	if c.programs, err = pgbin.Find(ctx, account, major); err != nil {
		return nil, err
	}
	if c.launcher, err = newLauncher(ctx, f); err != nil {
		return nil, err
	}
	if c.log, err = os.OpenFile(f.control(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		c.launcher.close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) close() {
	c.log.Close()
	c.launcher.close()
}

// dataVersion returns the major version that made the data, or 0 before the first start.
func (f folder) dataVersion() (int, error) {
	text, err := os.ReadFile(f.path(postgresDir, dataDir, "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

func (f folder) pidFile() string { return f.path(postgresDir, dataDir, "postmaster.pid") }

// makeReady creates the data, or clears what a crash or a copy has left in PostgreSQL's way.
func (c *cluster) makeReady(ctx context.Context) error {
	err := os.Chmod(c.folder.path(postgresDir, dataDir), 0o700)
	if errors.Is(err, fs.ErrNotExist) {
		return c.create(ctx)
	} else if err != nil {
		return err
	}
	// No server is alive, but PostgreSQL would take any process with the recorded id for one.
	return os.RemoveAll(c.folder.pidFile())
}

func (c *cluster) create(ctx context.Context) error {
	staging, passwordCopy := c.folder.path(postgresDir, stagingDir), c.folder.path(postgresDir, passwordFile)
	password := []byte(rand.Text())
	defer os.Remove(passwordCopy)
	if err := errors.Join(
		os.RemoveAll(staging),
		replaceFile(c.folder.control(passwordFile), password),
		replaceFile(passwordCopy, password),
		c.programs.Account.Own(passwordCopy),
	); err != nil {
		return err
	}
	if err := c.run(ctx, "initdb", pgbin.InitArgs(c.serverPath(stagingDir), c.serverPath(passwordFile))...); err != nil {
		return err
	}
	if err := errors.Join(flush(staging), flush(c.folder.path(controlDir))); err != nil {
		return err
	}
	if err := os.Rename(staging, c.folder.path(postgresDir, dataDir)); err != nil {
		return err
	}
	return flushFile(c.folder.path(postgresDir))
}

// flush writes a folder to disk. Files go many at a time, which lets the file system batch what initdb would do one by
// one.
func flush(dir string) error {
	var group errgroup.Group
	group.SetLimit(32)
	err := filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err == nil {
			group.Go(func() error { return flushFile(name) })
		}
		return err
	})
	return errors.Join(err, group.Wait())
}

// replaceFile does not truncate an old file, which some file systems answer with a slow flush.
func replaceFile(name string, text []byte) error {
	return errors.Join(os.RemoveAll(name), os.WriteFile(name, text, 0o600))
}

// awaitReady watches the status line of postmaster.pid, as pg_ctl does at a hundredth of the rate.
func (c *cluster) awaitReady(ctx context.Context, exited <-chan error) error {
	return poll(ctx, func() (bool, error) {
		select {
		case err := <-exited:
			return false, err
		default:
			text, _ := os.ReadFile(c.folder.pidFile()) // missing at first
			return bytes.Contains(text, []byte("\nready ")), nil
		}
	})
}

// failure puts the cause that PostgreSQL logged in place of a bare exit status.
func (c *cluster) failure(ctx context.Context, action string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// On a full disk the log is empty.
	if err := CheckFreeSpace(string(c.folder)); err != nil {
		return fmt.Errorf("PostgreSQL could not %s: %w", action, err)
	}
	text, _ := os.ReadFile(c.log.Name())
	for line := range strings.Lines(string(text)) {
		for _, level := range []string{"FATAL:", "PANIC:", "error:"} {
			if _, cause, ok := strings.Cut(line, level); ok {
				return fmt.Errorf("PostgreSQL could not %s: %s (see %s)", action, strings.TrimSpace(cause), c.log.Name())
			}
		}
	}
	return fmt.Errorf("PostgreSQL could not %s: %w (see %s)", action, err, c.log.Name())
}
