package experiment

import (
	"cmp"
	"context"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Decided is what one command did.
type Decided struct {
	// Decisions is what Undo takes.
	Decisions []*pb.Decision
	// Outcomes counts the trials whose outcome changed.
	Outcomes int64
}

// Effect says what came of it.
func (d Decided) Effect() string {
	text := textfmt.Plural(d.Outcomes, "outcome") + " changed."
	if len(d.Decisions) > 0 && d.Decisions[0].GetAction() == pb.Reword {
		text += " The task is in no figure until a new run asks the new question."
	}
	return text
}

// Obey is Decide for a person's command on the case that they were shown of a task. It signs with the user's name.
func (r *Review) Obey(
	ctx context.Context, task int, shown *review.Case, command review.Command, why string,
) (made Decided, err error) {
	if made.Decisions, err = shown.Decisions(command); err != nil {
		return made, err
	}
	if r.by == "" {
		r.by = r.client.userName(ctx, filepath.Dir(r.Path()))
	}
	for _, d := range made.Decisions {
		d.By, d.Why = r.by, cmp.Or(strings.TrimSpace(why), "no reason given")
	}
	if command.WholeSuite() {
		task = WholeSuite
	}
	made.Outcomes, err = r.Decide(ctx, task, made.Decisions...)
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
