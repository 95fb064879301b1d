package main

import (
	"context"
	"fmt"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// followQuestion follows a run of one trial to its end, and returns the trial. It puts the agent's questions to the
// user on the way. A trial that finishes just after an interrupt is returned with the error.
func (a *app) followQuestion(ctx context.Context, run *experiment.Run) (*pb.Trial, error) {
	for {
		stopped := a.follow(ctx, run)
		if stopped == nil {
			return run.Answer()
		} else if ctx.Err() != nil {
			trial, _ := run.Answer()
			return trial, stopped
		}
		switch asked, err := run.Clarify(ctx, func(c *pb.Clarification) (string, error) { return a.clarify(ctx, c) }); {
		case !asked:
			return nil, stopped
		case err != nil && ctx.Err() != nil:
			return nil, interrupted("interrupted; go on with `%s`", a.resumeCommand(run.GetId()))
		case err != nil:
			return nil, err
		}
	}
}

// clarify gets the user's reply. With no terminal it is empty, and the agent goes on under its assumptions.
func (a *app) clarify(ctx context.Context, c *pb.Clarification) (string, error) {
	for i, question := range c.GetQuestions() {
		a.say("%d. %s", i+1, question)
	}
	for _, assumption := range c.GetAssumptions() {
		a.say("Otherwise it assumes: %s", assumption)
	}
	if !a.interactive() {
		return "", nil
	}
	return a.readLine(ctx, "Your reply (or Enter to go on): ")
}

// describeSpending says what one trial spent.
func describeSpending(run *pb.Run, spending *pb.Spending) string {
	usage, atLeast := spending.GetUsage(), ""
	if usage.GetIncomplete() {
		atLeast = "at least "
	}
	text := fmt.Sprintf("%s, %s%d input and %d output tokens, ",
		textfmt.Plural(spending.GetCalls(), "call"), atLeast, usage.GetInputTokens(), usage.GetOutputTokens())
	if usage.GetUnpriced() {
		text += "cost unknown"
	} else {
		text += fmt.Sprintf("%s$%.4f", atLeast, usage.GetCostUsd())
	}
	if analysis.BypassedMeter(spending) {
		reported := analysis.UsageOf(usage)
		text = "Tokens " + reported.Marked(reported.TokensPer(1)) + ", cost " + reported.Marked(reported.CostPer(1))
	}
	if !spending.GetUntimed() {
		text += fmt.Sprintf(", %.2f s", float64(spending.GetWorkingNanos())/1e9)
	}
	text += "."
	if run.GetScripted() {
		text += " The model is scripted, so the tokens are estimates and this measures no model."
	}
	return text
}
