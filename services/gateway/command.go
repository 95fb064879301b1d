package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/prose"
	"github.com/masbench/masbench/pkg/input/secret"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/subprocess"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// largestOutput is the most that a command may print, with its progress. Its reply is in the last largestAnswer bytes.
	largestOutput = 16 << 20
	// keptErrors is how much of the end of its standard error is stored, and shownErrors how much goes in a reason.
	keptErrors, shownErrors = 8 << 10, 400
)

// commandRun is one run of an agent's command.
type commandRun struct {
	*session
	stdout, stderr *tail
	exit           subprocess.Exit
}

// runCommand runs the agent's command once, with a token that works until it has ended.
func (t *trial) runCommand(ctx context.Context) (r reply, _ error) {
	left, err := t.TimeLeft()
	if err != nil {
		return r, err
	}
	entry, leave, err := t.awaitCommandSlot(ctx)
	if err != nil {
		return r, err
	}
	defer leave()
	c := &commandRun{stdout: newTail(largestAnswer, largestOutput), stderr: newTail(4*keptErrors, 0)}
	waited := t.beginPost()
	err = t.Timed(ctx, func(timed context.Context) (err error) {
		c.session = t.gateway.sessions.open(timed, t, entry, left)
		if err = c.await(); err == nil {
			r.body = c.stdout.lines()
		}
		c.finish(&r)
		return err
	})
	t.gaveUp = t.hungUp && waited()-c.queued > longWait
	c.bookStartup()
	// Hiding comes first, since the cut could leave a part of a secret.
	stderr := prose.ClosingWords(secret.HidePasswords(t.secrets.forRecord(readable(c.stderr.lines()))), keptErrors)
	t.NoteOutput("stderr", stderr)
	if err = c.blame(err); agent.Repairable(err) != nil {
		err = withStderr(err, stderr)
	}
	r.unreadable = withStderr(r.unreadable, stderr)
	if err = t.judgePost(err); outcomeOf(err) == pb.Budget {
		err = withStderr(err, stderr)
	}
	return r, err
}

// awaitCommandSlot waits, off the trial's clock, until the command may run. A trial that is restarted has the machine
// to itself, so that no other command can explain a second failure.
func (t *trial) awaitCommandSlot(ctx context.Context) (_ *queueEntry, leave func(), _ error) {
	defer t.Wait()(0)
	own, err := t.queue.enter(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	entry, err := t.gateway.commands.enter(ctx, t.Board.GetRestarts() > 0)
	if err != nil {
		own.leave()
		return nil, nil, err
	}
	return entry, func() { entry.leave(); own.leave() }, nil
}

// await starts the program, and returns once it and its children have ended or been stopped.
func (c *commandRun) await() (err error) {
	spec, err := c.commandSpec()
	var process *subprocess.Process
	if err == nil {
		spec.Stdout, spec.Stderr = c.stdout, c.stderr
		process, err = subprocess.Start(spec)
	}
	if err != nil {
		return c.cannotStart(err)
	}
	c.entry.restart()
	c.reached = true
	check := time.NewTicker(max(c.left/20, 10*time.Millisecond))
	defer check.Stop()
	for running := true; running && err == nil; {
		select {
		case <-process.Exited():
			running = false
		case <-c.stdout.flooded:
			running = false
		case <-c.ctx.Done():
			err = context.Cause(c.ctx)
		case <-check.C:
			if overdue, _ := c.entry.overdue(c.left); overdue {
				err = c.OutOfTime()
			}
		}
	}
	// With no request to show where its start-up ended, all of the time is the command's work.
	c.startClock(func() agentTime { return agentTime{own: awake.Since(c.entry.posted)} })
	defer c.Wait()(0)
	if c.exit = process.Stop(); c.stdout.overflowed() {
		c.exit = subprocess.Exit{}
		return agent.Fail(pb.BadFormat, "the command printed over %d MiB", largestOutput>>20)
	}
	return err
}

func (c *commandRun) cannotStart(err error) error {
	cause := fmt.Sprintf("agent %s cannot be run: %s: %v", c.name, c.command.Words[0], err)
	leftOut := agent.Fail(pb.HarnessError, "%s", cause)
	switch {
	case errors.Is(err, syscall.E2BIG):
		return agent.Fail(pb.BadFormat, "the question is too long to be an argument: have the command read it from "+
			"standard input")
	case errors.Is(err, syscall.EAGAIN), errors.Is(err, syscall.ENOMEM), errors.Is(err, syscall.ETXTBSY):
		return c.Redo(agent.Again("%s", cause), leftOut)
	case errors.Is(err, syscall.ENOEXEC), errors.Is(err, syscall.ENOENT):
		cause += "; a script needs a #! line that names a program, or its interpreter before it"
	}
	return c.Redo(agent.Pause("%s", cause), leftOut)
}

// bookStartup keeps start-up out of the trial's times. A command that made no metered call may have spent that time
// on a model of its own, so for it that is work too.
func (c *commandRun) bookStartup() {
	startup := c.timing.startup
	c.Board.Spending.StartupNanos += int64(startup)
	if c.Board.GetSpending().GetCalls() == 0 && !c.stoppedAtMeter {
		c.Spend(startup, 0)
	}
	if c.Spend(0, -startup); startup > 0 {
		c.NoteOutput("start-up", fmt.Sprintf("%.2f s until its first request", startup.Seconds()))
	}
}

// blame returns why the run gave no reply, if it gave none. What the machine may have caused is done again, alone.
func (c *commandRun) blame(err error) error {
	_, late := c.TimeLeft()
	// This is the most that other commands can have held up its work, by taking turns with it on one core.
	delay := (c.exit.CPU - c.timing.startup) * time.Duration(c.entry.mostBeside())
	switch {
	case late != nil && delay > c.left/10:
		if again := c.Redo(agent.Again("agent %s may have been slowed by other commands", c.name), nil); again != nil {
			c.halted = nil
			return again
		}
	case err == nil && c.exit.Killed:
		failure := agent.Fail(pb.BadFormat, "the command was killed (%s)", c.exit.Failure)
		return c.Redo(agent.Again("the command of agent %s was killed, perhaps for want of memory", c.name), failure)
	case err == nil && c.exit.Failure != "":
		return agent.Fail(pb.BadFormat, "the command ended with %s", c.exit.Failure)
	}
	return err
}

// withStderr adds the end of a command's standard error to the reason of a Fault.
func withStderr(err error, stderr string) error {
	fault, ok := errors.AsType[*agent.Fault](err)
	if !ok || stderr == "" {
		return err
	}
	told := *fault
	told.Reason += fmt.Sprintf("; its standard error ends %q", prose.ClosingWords(stderr, shownErrors))
	return &told
}

// readable returns a program's output without its colours.
func readable(output []byte) string {
	return strings.TrimSpace(colorCode.ReplaceAllLiteralString(string(output), ""))
}
