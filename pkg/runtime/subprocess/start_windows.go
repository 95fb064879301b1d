package subprocess

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Start runs a program in a job object, which Windows ends with all its processes when this one dies.
// A program that cannot be started gives an error that wraps a syscall.Errno.
func Start(spec Spec) (_ *Process, err error) {
	job, err := windows.CreateJobObject(nil, nil)
	release := func() {
		windows.CloseHandle(job)
		os.RemoveAll(spec.TempDir)
	}
	cmd := &exec.Cmd{
		Path: spec.Path, Args: spec.Args, Env: append([]string{}, spec.Env...), Dir: spec.Dir,
		Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr, WaitDelay: pipeDelay,
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW},
	}
	if err == nil {
		err = startInJob(cmd, job)
	}
	if err != nil {
		release()
		return nil, err
	}
	p := &Process{exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState tells what matters.
	}()
	p.stop = func() (exit Exit) {
		defer release()
		select {
		case <-p.exited:
		default:
			exit.Killed = true
		}
		_ = windows.TerminateJobObject(job, 1) // Closing the job ends it too.
		<-p.exited
		if state := cmd.ProcessState; state != nil {
			if exit.CPU = state.UserTime() + state.SystemTime(); !state.Success() {
				exit.Failure = state.String()
			}
		}
		return exit
	}
	return p, nil
}

func startInJob(cmd *exec.Cmd, job windows.Handle) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE
	process, err := windows.OpenProcess(access, false, uint32(cmd.Process.Pid))
	if err == nil {
		defer windows.CloseHandle(process)
		err = windows.AssignProcessToJobObject(job, process)
	}
	// A program that has ended already cannot be assigned, and need not be.
	if err != nil && cmd.Process.Kill() == nil {
		_ = cmd.Wait()
		return err
	}
	return nil
}
