package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Command is what a person asks for about a case.
type Command struct {
	// Key is a to accept an answer, r to replace the reference, n or s to accept an answer's kind of near miss in the
	// task or the suite, u to uphold, w to reword, or d to drop. Either a or r on a refusal makes the task expect one.
	Key string
	// Answer numbers one of the case's answers, from 1. It is 0 for an r that has its query in Text.
	Answer int
	// Text is the new question or the new reference.
	Text string
}

// WholeSuite reports whether the command is about every task.
func (c Command) WholeSuite() bool { return c.Key == "s" }

// Decisions returns what a command decides, or says why it does not fit the case.
func (c *Case) Decisions(command Command) ([]*pb.Decision, error) {
	key, text := command.Key, strings.TrimSpace(command.Text)
	switch {
	case key == "u":
		return []*pb.Decision{{Action: pb.Uphold}}, nil
	case key == "d":
		return []*pb.Decision{{Action: pb.Drop}}, nil
	case key == "w" && (text == "" || text == c.Task.GetQuestion()):
		return nil, usererr.New("the question is as it was")
	case key == "w":
		return []*pb.Decision{{Action: pb.Reword, Question: text}}, nil
	case key == "r" && command.Answer == 0 && text != "":
		return []*pb.Decision{{Action: pb.Replace, Sql: text}}, nil
	case key == "r" && command.Answer == 0 && command.Text != "":
		return nil, usererr.New("no query was typed")
	case !slices.Contains([]string{"a", "r", "n", "s"}, key):
		return nil, usererr.New("%q is no command about a task: use a, r, n, s, u, w or d", textfmt.Clip(key, 40))
	case command.Answer < 1 || command.Answer > len(c.Answers):
		return nil, usererr.New("`%s` takes an answer's number, and task %s has %s",
			key, c.Task.GetId(), textfmt.Plural(len(c.Answers), "wrong answer"))
	}
	answer := c.Answers[command.Answer-1]
	switch takes := key == "a" || key == "r"; {
	case takes && answer.IsRefusal():
		return []*pb.Decision{{Action: pb.Decline}}, nil
	case takes && c.Task.ExpectsRefusal():
		return []*pb.Decision{{Action: pb.Replace, Sql: answer.SQL}}, nil
	case takes && !slices.Contains(answer.NearMisses, pb.NearChart):
		return []*pb.Decision{{Action: map[string]string{"a": pb.Accept, "r": pb.Replace}[key], Sql: answer.SQL}}, nil
	case len(answer.NearMisses) == 0:
		return nil, usererr.New("answer %d is no near miss: `a` accepts it as a reference", command.Answer)
	}
	var decisions []*pb.Decision
	for _, kind := range answer.NearMisses {
		decisions = append(decisions, &pb.Decision{Action: pb.AcceptNearMiss, NearMiss: kind})
	}
	return decisions, nil
}

// OpenAfter reports whether a case that follows a command still needs a person: an answer was accepted and others are
// still wrong, or a query was typed whose rows they have not seen.
func (c *Case) OpenAfter(command Command) bool {
	return len(c.Answers) > 0 && !c.Task.ExpectsRefusal() && slices.Contains([]string{"a", "n", "s"}, command.Key) ||
		command.Key == "r" && command.Answer == 0
}

// Stamp changes whenever the task, a decision about it, or the answer under any number does.
func (c *Case) Stamp() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q\n", c.Task.GetId(), c.Task.Version(), c.Task.GetReferences())
	for _, d := range c.Task.GetReview().GetDecisions() {
		fmt.Fprintf(sum, "%q\n", []string{d.GetAction(), d.GetNearMiss(), d.GetQuestion(), d.GetBy(), d.GetAt()})
	}
	for _, answer := range c.Answers {
		fmt.Fprintf(sum, "%q %q\n", answer.SQL, answer.NearMisses)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
