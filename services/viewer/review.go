package viewer

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// reviewing is a run under review, for all tabs. It is used under Server.changing.
type reviewing struct {
	*experiment.Review
	// readOnly says why nothing can be decided, or is nil.
	readOnly error
	// items has the reasons to look at each task that a queue has held, by the task's position.
	items map[int]*review.Item
	// made has what each command decided. A tab undoes one by its position.
	made [][]*pb.Decision
}

// experimentOf returns the route's run, if that is an experiment.
func (s *Server) experimentOf(r *http.Request) (experiment.Status, error) {
	run, err := s.run(r)
	if err == nil && run.Kind != pb.KindExperiment {
		err = notFound{errors.New("this run is one question, and only an experiment can be reviewed or read blind")}
	}
	return run, err
}

// withReview calls use with the route's run, once that follows its review file. Its suite is read again if afresh is
// set. The caller holds Server.changing.
func (s *Server) withReview(r *http.Request, afresh bool, use func(*reviewing) error) error {
	run, err := s.experimentOf(r)
	if err != nil {
		return err
	}
	v := s.reviews[run.ID]
	if v == nil {
		v = &reviewing{items: map[int]*review.Item{}}
	}
	if v.Review == nil || afresh {
		opened, err := s.client.OpenReview(r.Context(), run.ID, "")
		if err != nil {
			return err
		}
		v.Review, s.reviews[run.ID] = opened, v
	}
	defer func(before int) {
		if v.Changes() > before {
			s.rewriter.later(s.client, run.ID)
		}
	}(v.Changes())
	if v.readOnly = v.Follow(r.Context()); v.readOnly != nil && !usererr.Is(v.readOnly) {
		return v.readOnly
	}
	return use(v)
}

// reviewPage is what review.html shows.
type reviewPage struct {
	Queue    []*review.Item
	File     string
	ReadOnly string
	Warnings []string
}

// reviewScreen shows the queue, or the tasks that ?task= names as --task does.
func (s *Server) reviewScreen(r *http.Request) (screen, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	var page reviewPage
	err := s.withReview(r, true, func(v *reviewing) error {
		a, err := s.analysisOf(r)
		if err != nil {
			return err
		}
		choices := strings.FieldsFunc(r.URL.Query().Get("task"), func(c rune) bool { return c == ',' })
		page.Queue, err = v.QueueIn(a, choices)
		for _, item := range page.Queue {
			v.items[item.Index] = item
		}
		if page.File, page.Warnings = v.Path(), experiment.Abridge(v.Warnings()); v.readOnly != nil {
			_, page.ReadOnly = describe(v.readOnly)
		}
		return err
	})
	return screen{Name: "review", Title: "Review", Run: r.PathValue("run"), Data: page}, err
}

// shownCase is a task for a tab. It names no variant. It is review.js's Shown.
type shownCase struct {
	HTML string `json:"html"`
	// Stamp must come back with a command.
	Stamp string `json:"stamp"`
	// Settled is set if what was doubted in the task has become right since it was queued.
	Settled bool `json:"settled"`

	*review.Case `json:"-"`
}

func (v *reviewing) show(ctx context.Context, task int) (shown shownCase, err error) {
	item := v.items[task]
	if item == nil {
		return shown, notFound{errors.New("that task is not in the queue: load the page again")}
	}
	if shown.Case, err = v.Case(ctx, task); err != nil {
		return shown, err
	}
	shown.Stamp, shown.Settled = shown.Case.Stamp(), item.SettledIn(shown.Case)
	shown.HTML, err = fragment("case.html", caseViewOf(item, shown.Case))
	return shown, err
}

// taskOf returns the position in its run of the route's task, or -1.
func taskOf(r *http.Request) int {
	task, err := strconv.Atoi(r.PathValue("task"))
	if err != nil {
		return -1
	}
	return task
}

func (s *Server) reviewCase(r *http.Request) (shown any, err error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	err = s.withReview(r, false, func(v *reviewing) error {
		shown, err = v.show(r.Context(), taskOf(r))
		return err
	})
	return shown, err
}

// commandOnCase is a command, with the stamp of the case as the person saw it.
type commandOnCase struct {
	review.Command
	Why, Stamp string
}

// decided is the reply to a command or an undo. It is review.js's Decided.
type decided struct {
	// Stale is set if nothing was decided, since the case is no longer as it was shown.
	Stale  bool   `json:"stale"`
	Effect string `json:"effect"`
	// Number is what an undo takes.
	Number int `json:"number"`
	// Open is set if the task still needs a person.
	Open bool      `json:"open"`
	Case shownCase `json:"case"`
}

func (s *Server) decide(r *http.Request, in commandOnCase) (any, error) {
	var reply decided
	ctx, task := r.Context(), taskOf(r)
	err := s.withReview(r, false, func(v *reviewing) (err error) {
		if v.readOnly != nil {
			return v.readOnly
		}
		if reply.Case, err = v.show(ctx, task); err != nil {
			return err
		}
		made, err := v.Execute(ctx, task, in.Stamp, in.Command, in.Why)
		if reply.Stale = errors.Is(err, experiment.ErrStale); reply.Stale {
			return nil
		} else if err != nil {
			return err
		}
		reply.Effect, reply.Number, v.made = made.Effect(), len(v.made), append(v.made, made.Decisions)
		reply.Open = made.Open
		reply.Case, err = v.show(ctx, task)
		return err
	})
	return reply, err
}

func (s *Server) undo(r *http.Request, in struct{ Number int }) (any, error) {
	var reply decided
	err := s.withReview(r, false, func(v *reviewing) (err error) {
		if v.readOnly != nil {
			return v.readOnly
		} else if in.Number < 0 || in.Number >= len(v.made) || v.made[in.Number] == nil {
			return usererr.New("there is no such decision to undo")
		}
		outcomes, err := v.Undo(r.Context(), v.made[in.Number]...)
		if err == nil {
			reply.Effect, v.made[in.Number] = experiment.Decided{Outcomes: outcomes}.Effect(), nil
		}
		return err
	})
	return reply, err
}
