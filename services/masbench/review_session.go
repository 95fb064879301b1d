package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

const reviewKeys = `  a N  accept answer N as a further reference  u      uphold the task as it is
  r N  replace the reference with answer N     w      reword the question
  r    replace it with a query that you type   d      drop the task
  n N  accept N's kind of near miss here       Enter  go on without deciding
  s N  accept that kind in the whole suite     z, q   undo, quit`

// reviewSession takes a person through the queue, a task at a time, on commands from standard input.
type reviewSession struct {
	*app
	*experiment.Review
	queue []*review.Item
	// at is the position in the queue of the task that is shown.
	at   int
	made []madeDecision
}

// madeDecision is what one command decided, at a position in the queue.
type madeDecision struct {
	at        int
	decisions []*pb.Decision
}

var errQuit = errors.New("quit")

// run shows every task. If the input is a script that ends early, it shows the rest with no questions.
func (s *reviewSession) run(ctx context.Context) error {
	screen := terminal.Screen{Width: s.width(), Color: s.color()}
	for asking := true; s.at < len(s.queue) || s.undoLast(ctx); {
		item := s.queue[s.at]
		shown, err := s.Case(ctx, item.Index)
		if err != nil {
			return err
		}
		if len(s.made) > 0 && s.made[len(s.made)-1].at != s.at && item.SettledIn(shown) {
			s.at++
			continue
		}
		fmt.Fprintf(s.stdout, "\n%s\n", terminal.Dim.If(s.color()).Paint(strings.Repeat("─", screen.Width)))
		title := fmt.Sprintf("[%d/%d] Task %s", s.at+1, len(s.queue), item.Task)
		if err := terminal.WriteCase(s.stdout, title, item.Why, shown, screen); err != nil {
			return err
		}
		if !asking {
			s.at++
			continue
		}
		switch err := s.ask(ctx, shown); {
		case errors.Is(err, io.EOF) && !s.interactive():
			s.say("The input has ended. Run `masbench review` in a terminal to decide.")
			asking, s.at = false, s.at+1
		case errors.Is(err, experiment.ErrStale) && s.interactive():
			s.say("Nothing is decided: %v.", err)
		case errors.Is(err, io.EOF), errors.Is(err, errQuit):
			return nil
		case err != nil:
			return err
		}
	}
	return nil
}

// ask takes commands until one moves the session or changes the task. A person at a terminal may try again after a
// mistake. A script stops, since its next lines would answer other questions.
func (s *reviewSession) ask(ctx context.Context, shown *review.Case) error {
	if s.interactive() || s.input == nil {
		fmt.Fprintln(s.stderr, reviewKeys)
	}
	for {
		line, err := s.prompt(ctx, "Decision: ")
		if err == nil {
			err = s.takeLine(ctx, line, shown)
		}
		if !usererr.Is(err) || !s.interactive() || errors.Is(err, experiment.ErrStale) {
			return err
		}
		s.say("Nothing is decided: %v", err)
	}
}

func (s *reviewSession) takeLine(ctx context.Context, line string, shown *review.Case) error {
	line = strings.ToLower(line)
	key := cmp.Or(strings.TrimRight(line, " 0123456789"), line)
	switch key {
	case "q", "quit":
		return errQuit
	case "z", "undo":
		return s.undo(ctx)
	}
	if line == "" {
		s.at++
		return nil
	}
	command, err := s.readCommand(ctx, key, strings.TrimSpace(line[len(key):]), shown)
	if err != nil {
		return err
	}
	why, err := s.prompt(ctx, "Why? ")
	if err != nil && (s.interactive() || !errors.Is(err, io.EOF)) {
		return err
	}
	made, err := s.Execute(ctx, s.queue[s.at].Index, shown.Stamp(), command, why)
	if err != nil {
		return err
	}
	s.made = append(s.made, madeDecision{s.at, made.Decisions})
	s.say("Saved in %s. %s", s.Path(), made.Effect())
	if !made.Open {
		s.at++
	}
	return nil
}

// undoLast lets a person at a terminal take back the decision that ended the queue, and reports whether they did.
func (s *reviewSession) undoLast(ctx context.Context) bool {
	if !s.interactive() || len(s.made) == 0 || s.made[len(s.made)-1].at != len(s.queue)-1 {
		return false
	}
	if line, _ := s.prompt(ctx, "That was the last task. Enter finishes, and z undoes: "); !strings.EqualFold(line, "z") {
		return false
	}
	err := s.undo(ctx)
	if err != nil {
		s.say("Nothing is undone: %v", err)
	}
	return err == nil
}

// readCommand takes a command's key and number, asks for any text that it needs, and checks that it fits the case.
func (s *reviewSession) readCommand(
	ctx context.Context, key, number string, c *review.Case,
) (command review.Command, err error) {
	command.Key = key
	switch {
	case key == "w" && number == "":
		s.remember(c.Task.GetQuestion())
		command.Text, err = s.prompt(ctx, "The new question (↑ gives the old one): ")
	case key == "r" && number == "":
		if !c.Task.ExpectsRefusal() {
			s.remember(syntax.OneLine(c.Task.GetReferences()[0]) + ";")
		}
		command.Text, err = s.readQuery(ctx)
	case number == "" && len(c.Answers) == 1:
		command.Answer = 1
	default:
		command.Answer, _ = strconv.Atoi(number)
	}
	if err == nil {
		_, err = c.Decisions(command)
	}
	return command, err
}

// readQuery reads lines up to one that ends in a semicolon.
func (s *reviewSession) readQuery(ctx context.Context) (sql string, err error) {
	for prompt := "The new reference (↑ gives the old one; end with ;): "; ; prompt = "... " {
		line, err := s.prompt(ctx, prompt)
		if err != nil {
			return "", err
		}
		if sql += line + "\n"; strings.TrimSpace(sql) == "" {
			return "", usererr.New("no query was typed")
		} else if strings.HasSuffix(line, ";") {
			return sql, nil
		}
	}
}

func (s *reviewSession) undo(ctx context.Context) error {
	if len(s.made) == 0 {
		return usererr.New("there is nothing to undo; to take back an earlier decision, delete its line in %s", s.Path())
	}
	last := s.made[len(s.made)-1]
	outcomes, err := s.Undo(ctx, last.decisions...)
	if err == nil {
		s.at, s.made = last.at, s.made[:len(s.made)-1]
		s.say("Undone. %s changed.", textfmt.Plural(outcomes, "outcome"))
	}
	return err
}
