package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/store"
)

// writeSent prints the user's own text that a run would send to a provider: each database's schema with its example
// values, the rules, and the questions with their hints.
func writeSent(out io.Writer, setup store.Setup) error {
	texts := make([]strings.Builder, len(setup.Briefs))
	for i, brief := range setup.Briefs {
		texts[i].WriteString(brief.Text())
	}
	for _, task := range setup.Tasks {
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
