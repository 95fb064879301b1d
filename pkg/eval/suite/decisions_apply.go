package suite

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

// ApplyReview makes the tasks follow the suite's review file, oldest decision first, in place of any that they
// followed before. A dropped task stays, marked as excluded. Call it before Select.
func (s *Suite) ApplyReview() error {
	file, err := readReview(s.ReviewPath())
	if err == nil {
		s.follow(file)
	}
	return err
}

func (s *Suite) follow(file *reviewFile) {
	var warnings []string
	for i := range s.Tasks {
		s.Tasks[i].Task, s.Tasks[i].original = s.Tasks[i].asWritten(), nil
	}
	decisions := slices.Clone(file.decisions)
	slices.SortStableFunc(decisions, func(a, b decision) int { return a.when.Compare(b.when) })
	find, seen := s.decisionFinder(), map[string]bool{}
	for _, d := range decisions {
		line := formatDecision(d.Decision)
		if seen[line] {
			continue // A merge may repeat a line.
		}
		seen[line] = true
		if d.Task == "" {
			for i := range s.Tasks {
				s.Tasks[i].apply(d.Decision)
			}
		} else if at, why := find(d.Decision); at < 0 {
			warnings = append(warnings, d.place+": the decision is set aside, since "+why)
		} else {
			if other := s.Tasks[at].conflictWith(d.Decision); other != nil {
				warnings = append(warnings, fmt.Sprintf("%s: this decision to %s task %s was made without %s's to %s it. "+
					"Both apply, this one last: delete the one that should not hold",
					d.place, d.Action, s.Tasks[at].Id, other.By, other.Action))
			}
			s.Tasks[at].apply(d.Decision)
		}
	}
	s.ReviewWarnings = warnings
	s.linkConversations()
}

// decisionFinder returns a function that gives the position of a decision's task, or -1 and the reason. Ids move when
// a table gains or loses a row, so a version that only one task has finds it under any id.
func (s *Suite) decisionFinder() func(*pb.Decision) (at int, why string) {
	var byVersion map[string][]int
	return func(d *pb.Decision) (int, string) {
		at, found := s.lookUp(d.Task)
		if found && (d.Version == "" || d.Version == s.Tasks[at].Version()) {
			return at, ""
		}
		if byVersion == nil {
			byVersion = map[string][]int{}
			for i, task := range s.Tasks {
				version := task.Version()
				byVersion[version] = append(byVersion[version], i)
			}
		}
		switch same := byVersion[d.Version]; {
		case len(same) == 1:
			return same[0], ""
		case found:
			return -1, "task " + s.Tasks[at].Id + " has changed since it was made"
		}
		return -1, "the suite has no task " + sheet.Quote(d.Task)
	}
}

// asWritten returns the task as the suite's own file has it.
func (t Task) asWritten() *pb.Task { return cmp.Or(t.original, t.Task) }

// conflictWith returns another person's earlier decision that d's maker did not have and that differs from d, or nil.
// Two acceptances add up.
func (t Task) conflictWith(d *pb.Decision) *pb.Decision {
	accepts := func(d *pb.Decision) bool { return d.Action == pb.Accept || d.Action == pb.AcceptNearMiss }
	own := t.OwnDecisions()
	for _, other := range own[min(int(d.After), len(own)):] {
		same := other.Action == d.Action && other.Sql == d.Sql && other.Question == d.Question
		if other.By != d.By && other.By != "" && d.By != "" && !same && (!accepts(other) || !accepts(d)) {
			return other
		}
	}
	return nil
}

// keepOriginal must be called before a review changes the task.
func (t *Task) keepOriginal() {
	if t.original == nil {
		t.original, t.Task = t.Task, proto.CloneOf(t.Task)
		t.Review = &pb.TaskReview{Version: t.original.Version()}
	}
}

func (t *Task) apply(d *pb.Decision) {
	t.keepOriginal()
	t.Review.Decisions = append(t.Review.Decisions, d)
	switch d.Action {
	case pb.Accept:
		if !slices.Contains(t.References, d.Sql) {
			t.References = append(t.References, d.Sql)
		}
	case pb.Replace:
		t.References = []string{d.Sql}
	case pb.AcceptNearMiss:
		if d.NearMiss == pb.NearChart {
			t.Chart = ""
		} else if !slices.Contains(t.AcceptedNearMisses, d.NearMiss) {
			t.AcceptedNearMisses = append(t.AcceptedNearMisses, d.NearMiss)
		}
		return
	case pb.Decline:
		t.Expect, t.References, t.Clarification = pb.ExpectDecline, nil, ""
	case pb.Reword:
		// Its paraphrases would still ask the old question.
		t.Question, t.Paraphrases = d.Question, nil
	case pb.Drop:
		t.Review.Excluded = pb.Dropped
	case pb.Uphold:
		t.Review.Excluded = ""
	}
	if len(t.References) > 0 && t.ExpectsRefusal() {
		t.Expect = ""
	}
	t.InferOrder()
}

// RemoveDropped removes the tasks that a person has dropped, and returns their ids.
func (s *Suite) RemoveDropped() (ids []string) {
	s.Tasks = slices.DeleteFunc(s.Tasks, func(task Task) bool {
		if task.Excluded() != "" {
			ids = append(ids, task.Id)
		}
		return task.Excluded() != ""
	})
	if len(ids) > 0 {
		s.index = nil
		s.keepUsedDatabases()
	}
	return ids
}
