package experiment

import (
	"cmp"
	"context"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Decided is what one command did.
type Decided struct {
	// Decisions is what Undo takes.
	Decisions []*pb.Decision
	// Outcomes counts the trials whose outcome changed.
	Outcomes int64
	// Warnings are about a new reference.
	Warnings []string
	// Open is set if the person should see the task again before the next.
	Open bool
}

// Effect says what came of it.
func (d Decided) Effect() string {
	text := textfmt.Plural(d.Outcomes, "outcome") + " changed."
	if len(d.Decisions) > 0 && d.Decisions[0].GetAction() == pb.Reword {
		text += " The task is in no figure until a new run asks the new question."
	} else if len(d.Decisions) > 0 && d.Decisions[0].GetAction() == pb.Decline {
		text += " The task now expects a refusal, and any answer is wrong."
	}
	for _, warning := range d.Warnings {
		text += " But " + warning + "."
	}
	return text
}

// ErrStale is Execute's error when the task is no longer as the person saw it.
var ErrStale = usererr.New("the task has changed since it was shown, so look at it again")

// Execute is Decide for a person's command on a task, whose Case had the stamp when they saw it. It signs with the
// user's name.
func (r *Review) Execute(
	ctx context.Context, task int, stamp string, command review.Command, why string,
) (made Decided, err error) {
	if err := r.Follow(ctx); err != nil {
		return made, err
	}
	before, err := r.Case(ctx, task)
	if err != nil {
		return made, err
	} else if before.Stamp() != stamp {
		return made, ErrStale
	}
	if made.Decisions, err = before.Decisions(command); err != nil {
		return made, err
	}
	if r.by == "" {
		r.by = r.client.userName(ctx, filepath.Dir(r.Path()))
	}
	for _, d := range made.Decisions {
		d.By, d.Why = r.by, cmp.Or(strings.TrimSpace(why), "no reason given")
	}
	about := task
	if command.WholeSuite() {
		about = WholeSuite
	}
	if made.Outcomes, err = r.Decide(ctx, about, made.Decisions...); usererr.Is(err) {
		// A refused query is placed in the review file, which it has not reached.
		return made, usererr.New("%s", strings.TrimPrefix(err.Error(), r.Path()+": task "+before.Task.GetId()+": "))
	} else if err != nil {
		return made, err
	}
	after, err := r.Case(ctx, task)
	if err == nil {
		made.Warnings = slices.DeleteFunc(slices.Clone(after.Task.GetSuspicions()), func(suspicion string) bool {
			return slices.Contains(before.Task.GetSuspicions(), suspicion)
		})
		made.Open = after.OpenAfter(command) || len(made.Warnings) > 0
	}
	return made, err
}

// userName returns the name that git has for the user in a folder, or else their login.
func (c *Client) userName(ctx context.Context, dir string) string {
	if name := c.settings.Get("GIT_AUTHOR_NAME"); name != "" {
		return name
	}
	git := exec.CommandContext(ctx, "git", "config", "user.name")
	git.Dir = dir
	name, _ := git.Output() // Git may be missing, or have no name.
	login, err := user.Current()
	if err != nil {
		login = &user.User{Username: "unknown"}
	}
	return cmp.Or(textfmt.OneLine(string(name)), login.Username)
}
