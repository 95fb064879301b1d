package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

type checkCmd struct {
	ShowSent bool `help:"Print the schema, example values, rules, questions and earlier answers that a run would send."`

	ShowReferences bool `help:"Print each task's question and the first rows of its reference, for proofreading."`
	AllWarnings    bool `help:"List every weak task, and not only the first ten."`
	experimentFlags
}

func (c *checkCmd) Run(ctx context.Context, a *app) error {
	spec, err := c.spec(ctx, a)
	if err != nil {
		return err
	}
	plan, err := c.plan(ctx, a, spec)
	if err != nil {
		return usererr.Join(err, a.client.CheckReferences(ctx, spec))
	}
	run := plan.Run
	live := run.GetBackend() == experiment.BackendLive && len(run.GetModels()) > 0
	if live {
		if err := a.client.CheckModels(plan); err != nil {
			return err
		}
	}
	if err := a.client.CheckAgents(ctx, plan); err != nil {
		return err
	}
	plan.FindWeak = true
	if err := a.client.Prepare(ctx, plan); err != nil {
		return err
	}
	if c.ShowReferences {
		if err := writeReferences(a.stdout, plan.Tasks); err != nil {
			return err
		}
	}
	c.warn(a, plan)
	if c.ShowSent {
		if err := writeSent(a.stdout, plan); err != nil {
			return err
		}
	}
	if err := a.client.Check(ctx, plan); err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("Suite %s: %s accepted, with %s.",
		run.GetSuite(), textfmt.Plural(len(plan.Tasks), "task"),
		textfmt.Plural(len(plan.Warnings)+len(plan.Weak), "warning"))}
	for _, model := range run.GetModels() {
		wire := model.GetWire()
		line := fmt.Sprintf("Model %s answers at %s (%s, JSON mode %s).",
			model.GetName(), wire.GetEndpointHost(), wire.GetCapField(), wire.GetJsonMode())
		if live && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if !live {
		lines = append(lines, "No model was tried: add --model NAME or --backend live to check the provider.")
	}
	lines = slices.Concat(lines, describeKinds(plan.Tasks), describeOrdered(plan.Tasks), run.GetNotes(),
		report.DescribeVariants(run), []string{describeLimits(run), describePlan(plan)})
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.stdout, textfmt.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

// warn lists all warnings but those of weak tasks, which can be many and share one remedy.
func (c *checkCmd) warn(a *app, plan *experiment.Plan) {
	const mostWeak = 10
	weak, rest := plan.Weak, ""
	if !c.AllWarnings && len(weak) > mostWeak {
		weak, rest = weak[:mostWeak], fmt.Sprintf(" These are the first %d; --all-warnings lists all.", mostWeak)
	}
	for _, warning := range slices.Concat(plan.Warnings, weak) {
		a.say("warning: %s", warning)
	}
	if len(weak) > 0 {
		a.say("note: %s: an answer with the mistake named would pass. Add rows on which it shows, to the data or to a "+
			"twin (a second database with the same tables).%s", textfmt.Plural(len(plan.Weak), "weak task"), rest)
	}
}

// writeReferences prints each task's question, its first reference and that one's first rows.
func writeReferences(w io.Writer, tasks []*pb.Task) error {
	const mostRows, mostBytes = 10, 16 << 10
	for _, task := range tasks {
		lines := []string{fmt.Sprintf("Task %s: %s", task.GetId(), task.GetQuestion())}
		if task.GetFollows() != "" {
			lines = append(lines, fmt.Sprintf("Follows task %s: %s", task.GetFollows(),
				task.GetConversation()[len(task.GetConversation())-1].GetQuestion()))
		}
		if task.GetClarification() != "" {
			lines = append(lines, "Clarification, if the agent asks: "+task.GetClarification())
		}
		if task.GetHints() != "" {
			lines = append(lines, "Hints: "+task.GetHints())
		}
		label := "Reference"
		if n := len(task.GetReferences()); n > 1 {
			label = fmt.Sprintf("Reference 1 of %d", n)
		}
		for _, line := range lines {
			if _, err := fmt.Fprintln(w, textfmt.Line(line)); err != nil {
				return err
			}
		}
		if task.ExpectsRefusal() {
			if _, err := fmt.Fprint(w, "The right reply is to decline.\n\n"); err != nil {
				return err
			}
			continue
		}
		// Line breaks stay, since one may end a comment.
		if _, err := fmt.Fprintf(w, "%s: %s\n", label, textfmt.Clean(task.GetReferences()[0])); err != nil {
			return err
		}
		if err := terminal.WriteResult(w, table.Head(task.GetExpected(), mostRows, mostBytes), false); err != nil {
			return err
		}
		if _, err := fmt.Fprintln(w); err != nil {
			return err
		}
	}
	return nil
}

// describeKinds returns a line that counts the tasks that are not plain questions, if there are any.
func describeKinds(tasks []*pb.Task) []string {
	expect, conversations, followUps := map[string]int{}, map[string]bool{}, 0
	for _, task := range tasks {
		if expect[task.GetExpect()]++; task.GetFollows() != "" {
			conversations[task.GetConversationId()], followUps = true, followUps+1
		}
	}
	if expect[""] == len(tasks) && followUps == 0 {
		return nil
	}
	line := fmt.Sprintf("Tasks: %s to answer, %s to decline and %s to clarify", textfmt.Count(expect[""]),
		textfmt.Count(expect[pb.ExpectDecline]), textfmt.Count(expect[pb.ExpectClarify]))
	if followUps > 0 {
		line += fmt.Sprintf(", with %s in %s", textfmt.Plural(followUps, "follow-up"),
			textfmt.Plural(len(conversations), "conversation"))
	}
	return []string{line + "."}
}

// describeOrdered returns a line that lists the tasks whose order was inferred, if there are any.
func describeOrdered(tasks []*pb.Task) []string {
	const most = 200
	var ids []string
	for _, task := range tasks {
		if task.GetOrderInferred() {
			ids = append(ids, task.GetId())
		}
	}
	if len(ids) == 0 {
		return nil
	}
	list := strings.Join(ids[:min(len(ids), most)], ", ")
	if len(ids) > most {
		list += " and " + textfmt.Count(len(ids)-most) + " more"
	}
	return []string{fmt.Sprintf(`Taken to be ordered, since the question asks for an order (%s): %s. `+
		`"ordered: false" turns that off.`, textfmt.Plural(len(ids), "task"), list)}
}

// describeLimits gives the first variant's. Any limit in which variants differ is in each one's own line.
func describeLimits(run *pb.Run) string {
	l, lead := run.GetVariants()[0].GetLimits(), "Each trial"
	if slices.ContainsFunc(run.GetVariants(), func(v *pb.Variant) bool { return !proto.Equal(v.GetLimits(), l) }) {
		lead = "Unless its variant's line says otherwise, each trial"
	}
	return fmt.Sprintf("%s may use %d calls, %d tokens (%d of output a call), %s and %s; each query %s and %d rows.",
		lead, l.GetMaxCalls(), l.GetMaxTokens(), l.GetMaxOutputTokens(), l.MaxWorking(),
		textfmt.Plural(l.GetMaxAttempts(), "attempt"), l.SQLTimeout(), l.GetMaxRows())
}
