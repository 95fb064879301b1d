package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// converse follows a run of one trial to its end, and returns the trial. It puts the agent's questions to the user on
// the way. A trial that finishes just after an interrupt is returned with the error.
func (h *host) converse(ctx context.Context, run *pb.Run) (*pb.Trial, error) {
	for {
		stopped := h.follow(ctx, run)
		if stopped == nil {
			return h.onlyTrial(run)
		} else if ctx.Err() != nil {
			trial, _ := h.onlyTrial(run)
			return trial, stopped
		}
		parked, err := h.db.Parked(ctx, run.GetId())
		if err != nil || len(parked) == 0 || parked[0].Unanswered() == nil {
			return nil, stopped
		}
		if err := h.app.clarify(ctx, parked[0].Unanswered()); err != nil {
			return nil, exitError{fmt.Errorf("interrupted; go on with `%s`", h.resumeCommand(run.GetId())), exitInterrupted}
		}
		if err := h.db.Amend(ctx, parked[0]); err != nil {
			return nil, err
		}
		if err := h.resume(store.Resumption{Run: run}); err != nil {
			return nil, err
		}
	}
}

func (h *host) onlyTrial(run *pb.Run) (*pb.Trial, error) {
	for trial, err := range h.db.Trials(h.app.forced, run.GetId()) {
		return trial, err
	}
	return nil, errors.New("the run finished with no trial stored")
}

// clarify gets the user's reply. With no terminal, or with an empty reply, the agent goes on under its assumptions.
func (a *app) clarify(ctx context.Context, c *pb.Clarification) error {
	for i, question := range c.GetQuestions() {
		a.say("%d. %s", i+1, question)
	}
	for _, assumption := range c.GetAssumptions() {
		a.say("Otherwise it assumes: %s", assumption)
	}
	reply := ""
	if a.interactive() {
		var err error
		if reply, err = a.readLine(ctx, "Your reply (or Enter to go on): "); err != nil {
			return err
		}
	}
	c.Reply = &reply
	return nil
}

func (a *app) interactive() bool { return isTerminal(a.stdin) }

// readLine prompts for a line. The end of input is an empty one.
func (a *app) readLine(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(a.stderr, prompt)
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = bufio.NewReader(a.stdin).ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		return strings.ToValidUTF8(strings.TrimSpace(line), ""), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// describeSpending says what one trial spent.
func describeSpending(run *pb.Run, spending *pb.Spending) string {
	usage, atLeast := spending.GetUsage(), ""
	if usage.GetIncomplete() {
		atLeast = "at least "
	}
	text := fmt.Sprintf("%s, %s%d input and %d output tokens, ",
		counted(int64(spending.GetCalls()), "call"), atLeast, usage.GetInputTokens(), usage.GetOutputTokens())
	if usage.GetUnpriced() {
		text += "cost unknown"
	} else {
		text += fmt.Sprintf("%s$%.4f", atLeast, usage.GetCostUsd())
	}
	text += fmt.Sprintf(", %.2f s.", float64(spending.GetWorkingNanos())/1e9)
	if run.GetScripted() {
		text += " The model is scripted, so the tokens are estimates and this measures no model."
	}
	return text
}
