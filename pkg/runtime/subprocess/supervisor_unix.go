//go:build unix

package subprocess

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	supervisorName       = "masbench-supervisor"
	lifelineFD, eventsFD = 3, 4

	// lingering is how long children get to finish by themselves after the program has, as a tee of its output must.
	lingering = 200 * time.Millisecond
	// termPatience is the time between SIGTERM and SIGKILL, and killPatience how long SIGKILL is sent for.
	termPatience, killPatience = time.Second, 5 * time.Second
)

// An event is a line from the supervisor. The first tells of the program's start, and the second of its end.
type event struct {
	PID   int
	Errno syscall.Errno
	Exit  Exit
}

// Any program that imports this package can be the supervisor, with no line in its main.
func init() { //nolint:gochecknoinits // See above.
	if len(os.Args) > 3 && os.Args[0] == supervisorName {
		supervise(os.Args[2], os.Args[3:])
		os.RemoveAll(os.Args[1])
		syscall.Exit(0)
	}
}

// supervise runs a program until it ends or the lifeline closes, and then stops all that is left of it.
func supervise(path string, args []string) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(eventsFD)
	events := json.NewEncoder(os.NewFile(eventsFD, "events"))
	tell := func(e event) { _ = events.Encode(e) } //nolint:errchkjson // The parent may have died.
	wanted, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		stop()
	}()
	adoptOrphans()
	pid, err := syscall.ForkExec(path, args, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	errno, _ := errors.AsType[syscall.Errno](err)
	if tell(event{PID: pid, Errno: errno}); err != nil {
		return
	}
	exited, childless := make(chan syscall.WaitStatus, 1), make(chan struct{})
	go reap(pid, exited, childless)
	// Where orphans cannot be adopted, only the program's group shows whether any is left.
	gone := func(within time.Duration) bool {
		timeout := time.After(within)
		select {
		case <-childless:
			if syscall.Kill(-pid, 0) != nil {
				return true
			}
			<-timeout
		case <-timeout:
		}
		return false
	}
	select {
	case status := <-exited:
		if tell(event{Exit: exitOf(status)}); gone(lingering) {
			return
		}
	case <-wanted.Done():
		tell(event{Exit: Exit{Failure: "it was stopped", Killed: true}})
	}
	signalAll(pid, syscall.SIGTERM)
	for wait, began := termPatience, time.Now(); !gone(wait) && time.Since(began) < killPatience; {
		signalAll(pid, syscall.SIGKILL)
		wait = 10 * time.Millisecond
	}
}

// reap waits for every child, and passes on the status of the program.
func reap(program int, exited chan<- syscall.WaitStatus, childless chan<- struct{}) {
	defer close(childless)
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case pid == program:
			exited <- status
		case err != nil && !errors.Is(err, syscall.EINTR):
			return
		}
	}
}

// signalAll signals the program's group, and each child that has left it together with any group that it leads.
// Their own children become the supervisor's when they die.
func signalAll(group int, sig syscall.Signal) {
	_ = syscall.Kill(-group, sig) // Any of them may have ended.
	for _, child := range children() {
		if its, _ := syscall.Getpgid(child); its == child && its != group {
			_ = syscall.Kill(-its, sig)
		} else if its != group {
			_ = syscall.Kill(child, sig)
		}
	}
}

func exitOf(status syscall.WaitStatus) Exit {
	switch {
	case status.Signaled():
		return Exit{Failure: "signal: " + status.Signal().String(), Killed: status.Signal() == syscall.SIGKILL}
	case status.ExitStatus() != 0:
		return Exit{Failure: fmt.Sprint("exit status ", status.ExitStatus())}
	}
	return Exit{}
}
