package embedded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/retry"
)

const (
	database     = "masbench"
	pollInterval = time.Millisecond
	stopTimeout  = 2 * time.Minute
)

// Postgres is one process's hold on a state folder's server. The first holder starts the server,
// later ones share it, and it stops when the last one closes or dies. If it stops before, they start it again.
type Postgres struct {
	// URL names the superuser and the database "masbench". Its user and path may be replaced.
	URL string

	folder  folder
	addr    address
	lease   io.Closer    // keeps the server alive
	holders *flock.Flock // shared, so that a holder can tell whether it is the only one
	once    sync.Once
	closed  error

	supervisor     sync.WaitGroup
	stopSupervisor context.CancelFunc
	restartErr     atomic.Pointer[error]
}

// address is where a running server is reached.
type address struct {
	Host string // a socket folder or an IP address
	Port string
}

// StartPostgres returns the state folder's server, and creates its data on first use.
// The context limits the start only.
func StartPostgres(ctx context.Context, stateDir string) (*Postgres, error) {
	f, err := openFolder(stateDir)
	if err != nil {
		return nil, err
	}
	lock, err := f.lockFolder(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	p := &Postgres{folder: f, holders: flock.New(f.control("holders.lock"))}
	if err := p.hold(ctx); err != nil {
		return nil, errors.Join(err, p.release())
	}
	ctx, p.stopSupervisor = context.WithCancel(context.WithoutCancel(ctx))
	p.supervisor.Go(func() { p.keepRunning(ctx) })
	return p, nil
}

// RestartError returns why the server, having stopped, could not be started again. It is nil once it could.
func (p *Postgres) RestartError() error {
	if err := p.restartErr.Load(); err != nil {
		return *err
	}
	return nil
}

// Attach is StartPostgres for commands that only look at earlier runs: where there are none, it returns ErrNoData and
// creates nothing.
func Attach(ctx context.Context, stateDir string) (*Postgres, error) {
	f := folder(stateDir)
	if err := f.checkFormat(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unusable(stateDir, err)
	}
	if _, err := os.Stat(f.path(postgresDir, dataDir)); errors.Is(err, fs.ErrNotExist) {
		return nil, usererr.New("%w %s", ErrNoData, stateDir)
	}
	return StartPostgres(ctx, stateDir)
}

// Close gives up the hold. The last holder's call returns once the server has stopped.
func (p *Postgres) Close() error {
	p.once.Do(func() {
		p.stopSupervisor()
		p.supervisor.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		lock, err := p.folder.lockFolder(ctx)
		if err == nil {
			defer lock.Close()
		}
		p.closed = errors.Join(err, p.release())
	})
	return p.closed
}

// lockFolder lets one process at a time start, join or leave the server.
func (f folder) lockFolder(ctx context.Context) (io.Closer, error) {
	lock := flock.New(f.control("gate.lock"))
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return nil, fmt.Errorf("lock the state folder: %w", err)
	}
	return lock, nil
}

func (f folder) whileLocked(ctx context.Context, do func() error) error {
	lock, err := f.lockFolder(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

func (p *Postgres) hold(ctx context.Context) (err error) {
	if p.addr, err = p.join(); err != nil {
		return err
	}
	if p.lease == nil {
		err = p.start(ctx)
	} else {
		err = p.restartIfStopped(ctx)
	}
	if err != nil {
		return err
	}
	password, err := os.ReadFile(p.folder.control(passwordFile))
	if err != nil {
		return err
	}
	p.URL = p.addr.url(string(password), database)
	if err := p.folder.ensureDatabase(ctx, p.addr.url(string(password), "postgres")); err != nil {
		return fmt.Errorf("create the results database: %w", err)
	}
	return p.holders.RLock()
}

// ensureDatabase leaves a mark, which spares later starts a connection.
func (f folder) ensureDatabase(ctx context.Context, adminURL string) error {
	mark := f.path(postgresDir, dataDir, "masbench-created")
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	conn, err := pgconn.Connect(ctx, adminURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	const duplicateDatabase = "42P04"
	err = conn.Exec(ctx, "CREATE DATABASE "+database).Close()
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || pgErr.Code != duplicateDatabase) {
		return err
	}
	return os.WriteFile(mark, nil, 0o600)
}

// join takes a lease on the server of another holder, if there is one.
func (p *Postgres) join() (addr address, err error) {
	if alone, err := p.alone(); alone || err != nil {
		return addr, err
	}
	text, err := os.ReadFile(p.folder.control(addressFile))
	if err == nil {
		err = json.Unmarshal(text, &addr)
	}
	if err == nil {
		p.lease, err = joinServer(addr)
	}
	if err != nil {
		return addr, fmt.Errorf("another masbench holds the state folder %s, but its PostgreSQL is out of reach: %w",
			p.folder, err)
	}
	// A holder that died just now may have set off the shutdown before the lease was taken.
	if alone, err := p.alone(); alone || err != nil {
		err = errors.Join(err, p.lease.Close())
		p.lease = nil
		return addr, err
	}
	return addr, nil
}

func (p *Postgres) alone() (bool, error) {
	alone, err := p.holders.TryLock()
	return alone, errors.Join(err, p.holders.Unlock())
}

func (p *Postgres) release() error {
	err := p.holders.Close()
	if p.lease == nil {
		return err
	}
	if alone, probeErr := p.alone(); !alone {
		return errors.Join(err, probeErr, p.lease.Close())
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return errors.Join(err, stopServer(ctx, p.folder, p.addr, p.lease))
}

func (a address) url(password, database string) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword("postgres", password), Path: "/" + database}
	query := url.Values{"sslmode": {"disable"}}
	if filepath.IsAbs(a.Host) {
		query.Set("host", a.Host)
		query.Set("port", a.Port)
	} else {
		u.Host = net.JoinHostPort(a.Host, a.Port)
	}
	u.RawQuery = query.Encode()
	return u.String()
}

// poll calls done until it reports true or fails.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if !retry.Sleep(ctx, pollInterval) {
			return ctx.Err()
		}
	}
}
