package review

import "github.com/masbench/masbench/proto/pb"

// Case is a task as a person is shown it. It names no variant.
type Case struct {
	Task *pb.Task
	// Trials counts the finished trials, and Right those that succeeded.
	Trials, Right int
	// RightSQL is the query of a trial that succeeded, and RightRefusal its words if it declined.
	RightSQL, RightRefusal string
	// Answers has the distinct wrong answers, those of most variants first.
	Answers []Shown
	// Others counts the trials that failed in other ways. Their outcomes could give a variant away.
	Others int
	// SQLError is the reason of one of them whose query failed.
	SQLError string
}

// Shown is a wrong answer with the query and the grade of one trial that gave it.
type Shown struct {
	Trials, Variants int
	NearMisses       []string
	SQL              string
	Table            *pb.Table
	Grade            *pb.Grade
}

// IsRefusal reports whether the answer says that the data cannot answer. The grade's reason then has its words.
func (s Shown) IsRefusal() bool { return s.Grade.GetOutcome() == pb.Declined }

// NewCase sorts a task's trials into distinct answers.
func NewCase(task *pb.Task, trials []*pb.Trial) *Case {
	c := &Case{Task: task}
	var evidence Evidence
	variants, bySeq := map[[2]string]int{}, map[int32]*pb.Trial{}
	for _, trial := range trials {
		if trial.LeftOut() || trial.GetOutcome() == pb.Cancelled {
			continue
		}
		name := [2]string{trial.GetVariant(), trial.GetModel()}
		if _, known := variants[name]; !known {
			variants[name] = len(variants)
		}
		answer := AnswerOf(trial)
		evidence.Add(Result{Variant: variants[name], Outcome: trial.GetOutcome(), Answer: answer})
		if bySeq[trial.GetSeq()] = trial; trial.GetFinalSuccess() {
			candidate, _ := last(trial)
			c.RightSQL, c.RightRefusal = candidate.GetSql(), candidate.GetDecline()
		} else if answer == nil {
			c.Others++
			if trial.GetOutcome() == pb.SQLError {
				c.SQLError = trial.GetReason()
			}
		}
	}
	c.Trials, c.Right = evidence.trials, evidence.right
	for _, group := range evidence.Groups() {
		candidate, grade := last(bySeq[group.Seq])
		c.Answers = append(c.Answers,
			Shown{group.Trials, len(group.ByVariant), group.NearMisses, candidate.GetSql(), candidate.GetTable(), grade})
	}
	return c
}
