//go:build unix

package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// watchdog runs the server until its standard input, a named pipe that every holder keeps open, comes to an end.
// The kernel closes a dead holder's end, so this works after kill -9 too. SIGINT asks for a fast shutdown;
// SIGTERM covers a server so young that it still ignores SIGINT, as a shell's background jobs do.
// If the server ends first, the socket folder and the pipe in it stay for its successor.
const watchdog = `sockets=$1; shift
exec 5<&0 </dev/null
"$@" 5<&- &
server=$!
{ read -r _ <&5; rm -f "$sockets/` + leasePipe + `"; kill -TERM $server; kill -INT $server; } 4<&- &
exec 5<&-
wait $server
kill $! 2>/dev/null
wait
[ -e "$sockets/` + leasePipe + `" ] || rm -rf "$sockets"`

const (
	leasePipe  = "lease"
	serverLock = "server.lock"
)

// launcher holds the two files that every PostgreSQL process inherits.
type launcher struct {
	dir   *os.File // the postgres folder, as descriptor 3
	alive *os.File // stays locked until the last of them has exited
}

// newLauncher waits until what is left of an earlier server or initdb has gone.
func newLauncher(ctx context.Context, f folder) (*launcher, error) {
	if runtime.GOOS != "linux" && os.Geteuid() == 0 {
		// Without /proc the server's account has to pass through the state folder.
		if info, err := os.Stat(string(f)); err == nil {
			_ = os.Chmod(string(f), info.Mode()|0o011) // if this fails, so does the start, with PostgreSQL's reason
		}
	}
	alive, err := awaitNoServer(ctx, f)
	if err != nil {
		return nil, err
	}
	dir, err := os.Open(f.path(postgresDir))
	if err != nil {
		return nil, errors.Join(err, alive.Close())
	}
	return &launcher{dir: dir, alive: alive}, nil
}

func awaitNoServer(ctx context.Context, f folder) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	alive, err := os.OpenFile(f.control(serverLock), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = poll(ctx, func() (bool, error) {
		err := syscall.Flock(int(alive.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		alive.Close()
		return nil, fmt.Errorf("wait for the PostgreSQL in %s to stop: %w", f, err)
	}
	return alive, nil
}

func (l *launcher) close() {
	l.dir.Close()
	l.alive.Close()
}

// serverPath names a file of the postgres folder for the server. On Linux the way leads through the inherited
// descriptor, so neither the length of the real path matters nor whether the account may enter its folders.
func (l *launcher) serverPath(name string) string {
	if runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(l.dir.Name(), name)
}

func (c *cluster) withFiles(cmd *exec.Cmd) *exec.Cmd {
	cmd.Stdout, cmd.Stderr = c.log, c.log
	cmd.ExtraFiles = []*os.File{c.dir, c.alive}
	return cmd
}

func (c *cluster) run(ctx context.Context, program string, args ...string) error {
	return c.withFiles(c.programs.Command(ctx, program, args...)).Run()
}

// serve starts the server. The channel reports its end.
func (c *cluster) serve() (address, io.Closer, <-chan error, error) {
	// A socket's path holds about 100 bytes, and $TMPDIR may be long or closed to the account.
	sockets, err := os.MkdirTemp("/tmp", "masbench-")
	if err != nil {
		return address{}, nil, nil, err
	}
	addr := address{Host: sockets, Port: "5432"}
	var lease io.Closer
	err = errors.Join(syscall.Mkfifo(filepath.Join(sockets, leasePipe), 0o600), c.programs.Account.Own(sockets))
	if err == nil {
		lease, err = joinServer(addr)
	}
	if err != nil {
		return address{}, nil, nil, errors.Join(err, os.RemoveAll(sockets))
	}
	exited, err := c.serveAt(addr)
	return addr, lease, exited, err
}

// serveAt starts the server at an address on which the caller has a lease.
func (c *cluster) serveAt(addr address) (<-chan error, error) {
	// A killed server leaves this behind, and PostgreSQL would take any process with the id in it for a server.
	if err := os.RemoveAll(filepath.Join(addr.Host, ".s.PGSQL."+addr.Port+".lock")); err != nil {
		return nil, err
	}
	input, err := os.Open(filepath.Join(addr.Host, leasePipe))
	if err != nil {
		return nil, err
	}
	defer input.Close()

	args := append([]string{
		"-c", watchdog, "masbench-watchdog", addr.Host,
		filepath.Join(c.programs.Dir, "postgres"), "-D", c.serverPath(dataDir), "-h", "", "-k", addr.Host, "-p", addr.Port,
	}, settings()...)
	cmd := c.withFiles(c.programs.Account.Command(context.Background(), "/bin/sh", args...))
	cmd.Stdin = input
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() {
		_ = cmd.Wait() // the status is the watchdog's; the server's reason is in the log
		exited <- errors.New("the server exited")
	}()
	return exited, nil
}

func joinServer(addr address) (io.Closer, error) {
	// Open for both, this end does not wait for a reader, and the reader then does not wait for a writer.
	lease, err := os.OpenFile(filepath.Join(addr.Host, leasePipe), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return lease, nil
}

// stopServer gives up the last lease and waits for the shutdown that follows.
func stopServer(ctx context.Context, f folder, addr address, lease io.Closer) error {
	if err := lease.Close(); err != nil {
		return err
	}
	alive, err := awaitNoServer(ctx, f)
	if err != nil {
		return err
	}
	return errors.Join(alive.Close(), os.RemoveAll(addr.Host))
}

func flushFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	// Not File.Sync: on macOS that empties the drive's cache for every file, which PostgreSQL does not do either.
	// Some mounts cannot flush a folder, and return EINVAL.
	if err := syscall.Fsync(int(file.Fd())); err != nil && !errors.Is(err, syscall.EINVAL) {
		return &os.PathError{Op: "fsync", Path: name, Err: err}
	}
	return nil
}
