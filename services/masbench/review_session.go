package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

const reviewKeys = `  a N  accept answer N as a further reference     u      uphold the task as it is
  r N  replace the reference with answer N        w      reword the question
  r    replace it with a query that you type      d      drop the task
  n N  accept N's kind of near miss in this task  Enter  go on without deciding
  s N  accept that kind in the whole suite        z, q   undo, quit`

// reviewSession takes a person through the queue, a task at a time, on commands from standard input.
type reviewSession struct {
	*app
	*experiment.Review
	queue []*review.Item
	// at is the position in the queue of the task that is shown.
	at   int
	made []madeDecision
	by   string
}

// madeDecision is what one command decided, at a position in the queue.
type madeDecision struct {
	at        int
	decisions []*pb.Decision
}

var errQuit = errors.New("quit")

// run shows every task. If the input is a script that ends early, it shows the rest with no questions.
func (s *reviewSession) run(ctx context.Context) error {
	for asking := true; s.at < len(s.queue); {
		item := s.queue[s.at]
		shown, err := s.Case(ctx, item.Index)
		if err != nil {
			return err
		}
		if s.settledOnTheWay(item, shown) {
			s.at++
			continue
		}
		fmt.Fprintf(s.stdout, "\n%s\n", terminal.Dim.If(s.color()).Paint(strings.Repeat("─", terminal.LineWidth)))
		title := fmt.Sprintf("[%d/%d] Task %s", s.at+1, len(s.queue), item.Task)
		if err := terminal.WriteCase(s.stdout, title, item.Why, shown, s.color()); err != nil {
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
		case errors.Is(err, io.EOF), errors.Is(err, errQuit):
			return nil
		case err != nil:
			return err
		}
	}
	return nil
}

// settledOnTheWay reports whether a decision about the whole suite has made right all that was doubted in a task.
func (s *reviewSession) settledOnTheWay(item *review.Item, shown *review.Case) bool {
	return len(item.Doubted) > 0 && len(shown.Answers) == 0 && len(s.made) > 0 && !item.Has(review.Suspect)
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
			err = s.obey(ctx, line, shown)
		}
		if !usererr.Is(err) || !s.interactive() {
			return err
		}
		s.say("Nothing is decided: %v", err)
	}
}

func (s *reviewSession) obey(ctx context.Context, line string, shown *review.Case) error {
	line = strings.ToLower(line)
	key := strings.TrimRight(line, " 0123456789")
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
	decisions, err := s.decisionsFor(ctx, key, strings.TrimSpace(line[len(key):]), shown)
	if err != nil {
		return err
	}
	why, err := s.prompt(ctx, "Why? ")
	if err != nil && (s.interactive() || !errors.Is(err, io.EOF)) {
		return err
	}
	task := s.queue[s.at].Index
	if key == "s" {
		task = experiment.WholeSuite
	}
	for _, d := range decisions {
		d.By, d.Why = s.reviewer(ctx), cmp.Or(why, "no reason given")
	}
	outcomes, err := s.Decide(ctx, task, decisions...)
	if err != nil {
		return err
	}
	s.made = append(s.made, madeDecision{s.at, decisions})
	s.say("Saved in %s. %s changed.", s.Path(), textfmt.Plural(outcomes, "outcome"))
	return s.moveOn(ctx, decisions[0].GetAction())
}

// moveOn goes to the next task, unless an answer was accepted and others are still wrong.
func (s *reviewSession) moveOn(ctx context.Context, action string) error {
	now, err := s.Case(ctx, s.queue[s.at].Index)
	if action == pb.Reword {
		s.say("The task is in no figure until a new run asks the new question.")
	}
	if err == nil && (len(now.Answers) == 0 || action != pb.Accept && action != pb.AcceptNearMiss) {
		s.at++
	}
	return err
}

// decisionsFor reads a command's key and number, and asks for any text that it needs.
func (s *reviewSession) decisionsFor(ctx context.Context, key, number string, c *review.Case) ([]*pb.Decision, error) {
	switch {
	case key == "u" && number == "":
		return []*pb.Decision{{Action: pb.Uphold}}, nil
	case key == "d" && number == "":
		return []*pb.Decision{{Action: pb.Drop}}, nil
	case key == "w" && number == "":
		question, err := s.prompt(ctx, "The new question: ")
		if err == nil && (question == "" || question == c.Task.GetQuestion()) {
			err = usererr.New("the question is as it was")
		}
		return []*pb.Decision{{Action: pb.Reword, Question: question}}, err
	case key == "r" && number == "":
		sql, err := s.readQuery(ctx)
		return []*pb.Decision{{Action: pb.Replace, Sql: sql}}, err
	case !slices.Contains([]string{"a", "r", "n", "s"}, key):
		return nil, usererr.New("%q is no command: type a N, r N, r, n N, s N, u, w, d, z, q or nothing",
			textfmt.Clip(strings.TrimSpace(key+" "+number), 40))
	}
	if number == "" && len(c.Answers) == 1 {
		number = "1"
	}
	n, _ := strconv.Atoi(number)
	if n < 1 || n > len(c.Answers) {
		return nil, usererr.New("%s needs the number of an answer, and task %s has %s",
			key, c.Task.GetId(), textfmt.Plural(len(c.Answers), "wrong answer"))
	}
	answer := c.Answers[n-1]
	if (key == "a" || key == "r") && !slices.Contains(answer.NearMisses, pb.NearChart) {
		return []*pb.Decision{{Action: map[string]string{"a": pb.Accept, "r": pb.Replace}[key], Sql: answer.SQL}}, nil
	}
	if len(answer.NearMisses) == 0 {
		return nil, usererr.New("answer %d is no near miss: `a %[1]d` accepts it as a reference", n)
	}
	var decisions []*pb.Decision
	for _, kind := range answer.NearMisses {
		decisions = append(decisions, &pb.Decision{Action: pb.AcceptNearMiss, NearMiss: kind})
	}
	return decisions, nil
}

// readQuery reads lines up to one that ends in a semicolon or is empty.
func (s *reviewSession) readQuery(ctx context.Context) (sql string, err error) {
	for prompt := "The new reference (end it with ; or an empty line): "; ; prompt = "... " {
		line, err := s.prompt(ctx, prompt)
		if err != nil {
			return "", err
		}
		if sql += line + "\n"; strings.TrimSpace(sql) == "" {
			return "", usererr.New("no query was typed")
		} else if line == "" || strings.HasSuffix(line, ";") {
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

// reviewer returns the name that git has for the user, or else their login.
func (s *reviewSession) reviewer(ctx context.Context) string {
	if s.by == "" {
		git := exec.CommandContext(ctx, "git", "config", "user.name")
		git.Dir, git.Env = filepath.Dir(s.Path()), s.environ
		name, _ := git.Output() // Git may be missing, or have no name.
		login, err := user.Current()
		if err != nil {
			login = &user.User{Username: "unknown"}
		}
		s.by = cmp.Or(s.settings.Get("GIT_AUTHOR_NAME"), textfmt.OneLine(string(name)), login.Username)
	}
	return s.by
}
