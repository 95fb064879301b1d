package embedded

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

// job is a handle on a Windows job object. Its processes are killed when the last handle closes, which makes a handle a
// lease.
type job windows.Handle

// openJob creates the named job, or opens it if it exists.
func openJob(name string) (job, error) {
	handle, err := windows.CreateJobObject(nil, windows.StringToUTF16Ptr(name))
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(handle))
	}
	return job(handle), nil
}

func (j job) Close() error { return windows.CloseHandle(windows.Handle(j)) }

// run puts the command, and so the processes that it goes on to start, into the job.
func (j job) run(cmd *exec.Cmd, log *os.File) error {
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	var assignErr error
	err := cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(windows.Handle(j), windows.Handle(process))
	})
	if err = errors.Join(err, assignErr); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return cmd.Wait()
}

// launcher has nothing to wait for on Windows, where a job's processes end together with its last holder.
type launcher struct {
	state folder
}

func newLauncher(_ context.Context, f folder) (*launcher, error) { return &launcher{f}, nil }

func (*launcher) close() {}

func (l *launcher) serverPath(name string) string { return l.state.path(postgresDir, name) }

func (c *cluster) run(ctx context.Context, program string, args ...string) error {
	j, err := openJob("masbench-" + program + "-" + strconv.Itoa(os.Getpid()))
	if err != nil {
		return err
	}
	defer j.Close()
	return j.run(c.programs.Command(ctx, program, args...), c.log)
}

// serve starts the server through pg_ctl, which sheds an administrator's rights. The channel reports a failed start.
func (c *cluster) serve() (address, io.Closer, <-chan error, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return address{}, nil, nil, err
	}
	addr := address{Host: "127.0.0.1", Port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	listener.Close()
	j, err := openJob(jobName(addr))
	if err != nil {
		return address{}, nil, nil, err
	}
	options := strings.Join(append(settings(), "-h", addr.Host, "-p", addr.Port), " ")
	cmd := c.programs.Command(context.Background(), "pg_ctl", "start", "-D", c.serverPath(dataDir), "-o", options)
	exited := make(chan error, 1)
	go func() {
		if err := j.run(cmd, c.log); err != nil {
			exited <- err
		}
	}()
	return addr, j, exited, nil
}

func jobName(addr address) string { return "masbench-postgres-" + addr.Port }

func joinServer(addr address) (io.Closer, error) {
	j, err := openJob(jobName(addr))
	if err != nil {
		return nil, err
	}
	return j, nil
}

// stopServer shuts the server down in good order before the end of the last lease would kill it.
func stopServer(ctx context.Context, f folder, _ address, lease io.Closer) error {
	defer lease.Close()
	major, err := f.dataVersion()
	if err != nil {
		return err
	}
	programs, err := pgbin.Find(ctx, pgbin.Account{}, major)
	if err != nil {
		return err
	}
	return programs.Command(ctx, "pg_ctl", "stop", "-m", "fast", "-D", f.path(postgresDir, dataDir)).Run()
}

func flushFile(name string) error {
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return err // Windows has no flush for a folder
	}
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
