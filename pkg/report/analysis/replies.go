package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// The kinds of reply: what the person who asked would have got from a trial.
const (
	RightAnswer     = "right_answer"
	RightRefusal    = "right_refusal"
	NeedlessRefusal = "needless_refusal"
	WrongAnswer     = "wrong_answer"
	NoAnswer        = "no_answer"
)

// ReplyOf returns a trial's kind of reply, or "" if it was left out, cancelled or excluded. An outline will do.
func ReplyOf(trial *pb.Digest) string {
	if trial.GetLeftOut() {
		return ""
	}
	switch trial.GetOutcome() {
	case pb.Cancelled, pb.Excluded:
		return ""
	case pb.Success:
		if trial.GetRefused() {
			return RightRefusal
		}
		return RightAnswer
	case pb.Declined:
		return NeedlessRefusal
	case pb.WrongTable, pb.WrongChart, pb.BadReport, pb.ShouldDecline:
		return WrongAnswer
	}
	return NoAnswer
}

// Replies splits trials by what the person who asked would have got. The first five members add up to the trials, and
// the first two to final success.
type Replies struct {
	RightAnswers int `json:"right_answers"`
	// Declined where the data has no answer.
	RightRefusals int `json:"right_refusals"`
	// Declined where the data has one.
	NeedlessRefusals int `json:"needless_refusals"`
	// Answered with a wrong table, chart or report, or where the data has no answer.
	WrongAnswers int `json:"wrong_answers"`
	// Ended with neither an answer nor a refusal, as on a failed query or at a limit.
	NoAnswer int `json:"no_answer"`
	// The share of wrong answers, weighted as final success is.
	WrongRate stats.Estimate `json:"wrong_rate"`
	// Trials of tasks that expect a question, in which the agent asked one.
	AskedWhereNeeded int `json:"asked_where_needed"`
	// The other trials of those tasks.
	NotAskedWhereNeeded int `json:"not_asked_where_needed"`
	// Trials of other tasks in which the agent asked a question.
	AskedNeedlessly int `json:"asked_needlessly"`

	// refusalExpected is set if some of the tasks have no answer in the data.
	refusalExpected bool
}

// Trials counts the trials that were split.
func (r *Replies) Trials() int {
	return r.RightAnswers + r.RightRefusals + r.NeedlessRefusals + r.WrongAnswers + r.NoAnswer
}

// HasRefusals reports whether a refusal was expected or given.
func (r *Replies) HasRefusals() bool {
	return r.refusalExpected || r.RightRefusals+r.NeedlessRefusals > 0
}

// HasQuestions reports whether a question was expected or asked.
func (r *Replies) HasQuestions() bool {
	return r.AskedWhereNeeded+r.NotAskedWhereNeeded+r.AskedNeedlessly > 0
}

func (r *Replies) declinesOrAsks() bool { return r.HasRefusals() || r.HasQuestions() }

// DeclinesOrAsks reports whether a refusal or a question was expected or given in any compared trial.
func (a *Analysis) DeclinesOrAsks() bool {
	return slices.ContainsFunc(a.Variants, func(v *Variant) bool { return v.Replies.declinesOrAsks() })
}

// DeclinesOrAsks reports whether a refusal or a question was expected or given on the runs' common tasks.
func (c *Comparison) DeclinesOrAsks() bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool {
		return change.RepliesBefore.declinesOrAsks() || change.RepliesAfter.declinesOrAsks()
	})
}

func (s *TaskScore) addReply(trial *pb.Digest) {
	switch ReplyOf(trial) {
	case RightRefusal:
		s.rightRefusals++
	case NeedlessRefusal:
		s.needlessRefusals++
	case WrongAnswer:
		s.wrong++
		s.wrongOverReport += int32(one(trial.GetLostOverReport()))
	}
	s.asked += int32(one(trial.GetAsked()))
}

func wrongAnswers(s TaskScore) int32 { return s.wrong }

func repliesOf(tasks []TaskScore) *Replies {
	r := &Replies{WrongRate: stats.Rate(scores(tasks, wrongAnswers))}
	for _, task := range tasks {
		r.RightAnswers += int(task.Final - task.rightRefusals)
		r.RightRefusals += int(task.rightRefusals)
		r.NeedlessRefusals += int(task.needlessRefusals)
		r.WrongAnswers += int(task.wrong)
		r.NoAnswer += int(task.Trials - task.Final - task.needlessRefusals - task.wrong)
		r.refusalExpected = r.refusalExpected || task.expectsRefusal
		if task.expectsQuestion {
			r.AskedWhereNeeded += int(task.asked)
			r.NotAskedWhereNeeded += int(task.Trials - task.asked)
		} else {
			r.AskedNeedlessly += int(task.asked)
		}
	}
	return r
}

// moreOftenWrong reports, for each pair, whether A gives significantly more wrong answers than B. The test is that of
// final success, with Holm's correction over these pairs.
func moreOftenWrong(pairs []Pair) []bool {
	p, more := make([]float64, len(pairs)), make([]bool, len(pairs))
	for i, pair := range pairs {
		wrong := stats.Pair(scores(pair.aTasks, wrongAnswers), scores(pair.bTasks, wrongAnswers))
		p[i], more[i] = wrong.P, wrong.Difference.Value > 0
	}
	for i, adjusted := range stats.Holm(p) {
		more[i] = more[i] && adjusted <= stats.Alpha
	}
	return more
}

// wrongAnswerWarning names the rivals that give clearly fewer wrong answers than the leader, in a run where declining
// or asking plays a part.
func (a *Analysis) wrongAnswerWarning(ranked []*Variant) []string {
	if !a.DeclinesOrAsks() {
		return nil
	}
	leader := ranked[0]
	var pairs []Pair
	for _, rival := range ranked[1:] {
		pairs = append(pairs, a.pair(leader, rival))
	}
	var safer []string
	for i, more := range moreOftenWrong(pairs) {
		if rival := pairs[i].b; more {
			safer = append(safer, fmt.Sprintf("%s for %s (right %s)", figure.Percent(rival.Replies.WrongRate.Value),
				rival.Name, figure.Percent(rival.Final.Rate.Value)))
		}
	}
	if safer == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s is right %s of the time, but gives clearly more wrong answers: %s, against %s. "+
		"A wrong answer can mislead, and a missing one cannot.", leader.Name, figure.Percent(leader.Final.Rate.Value),
		figure.Percent(leader.Replies.WrongRate.Value), figure.List(safer))}
}

// wrongAnswerWarnings names the variants that give clearly more wrong answers than before, where declining or asking
// plays a part.
func (c *Comparison) wrongAnswerWarnings() (warnings []string) {
	if !c.DeclinesOrAsks() {
		return nil
	}
	var pairs []Pair
	for _, change := range c.Changes {
		pairs = append(pairs, change.Pair)
	}
	for i, more := range moreOftenWrong(pairs) {
		if change := c.Changes[i]; more {
			warnings = append(warnings, fmt.Sprintf("%s gives clearly more wrong answers: %s, up from %s.", change.Name,
				figure.Percent(change.RepliesAfter.WrongRate.Value), figure.Percent(change.RepliesBefore.WrongRate.Value)))
		}
	}
	return warnings
}
