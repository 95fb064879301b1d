package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
)

// writeSent prints the user's own text that a run would send to a provider: each database's schema with its example
// values, the rules, and the questions with their hints.
func writeSent(out io.Writer, plan *experiment.Plan) error {
	texts := make([]strings.Builder, len(plan.Briefs))
	for i, brief := range plan.Briefs {
		texts[i].WriteString(brief.Text())
	}
	for _, task := range plan.Tasks {
		text := &texts[task.GetBrief()]
		for _, question := range append([]string{task.GetQuestion()}, task.GetParaphrases()...) {
			fmt.Fprintf(text, "Question: %s\n", question)
		}
		if hints := task.GetHints(); hints != "" {
			fmt.Fprintf(text, "Hints: %s\n", hints)
		}
	}
	for i := range texts {
		if _, err := fmt.Fprintln(out, textfmt.Clean(texts[i].String())); err != nil {
			return err
		}
	}
	return nil
}
