package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
)

// writeSent prints the user's own text that a run would send to a provider: each database's schema with its example
// values, the rules, and the questions with their hints, clarifications and conversations.
func writeSent(out io.Writer, plan *experiment.Plan) error {
	texts := make([]strings.Builder, len(plan.Briefs))
	for i, brief := range plan.Briefs {
		texts[i].WriteString(brief.Text())
	}
	for _, task := range plan.Tasks {
		text := &texts[task.GetBrief()]
		for _, earlier := range task.GetConversation() {
			fmt.Fprintf(text, "Earlier question: %s\nIts answer:\n%s\n", earlier.GetQuestion(), earlier.GetAnswer())
		}
		for _, question := range append([]string{task.GetQuestion()}, task.GetParaphrases()...) {
			fmt.Fprintf(text, "Question: %s\n", question)
		}
		if hints := task.GetHints(); hints != "" {
			fmt.Fprintf(text, "Hints: %s\n", hints)
		}
		if reply := task.GetClarification(); reply != "" {
			fmt.Fprintf(text, "Clarification, if the agent asks: %s\n", reply)
		}
	}
	for i := range texts {
		if _, err := fmt.Fprintln(out, textfmt.Clean(texts[i].String())); err != nil {
			return err
		}
	}
	return nil
}
