package agent

import (
	"fmt"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

// Finish ends the trial with the answer that it has.
func (t *Turn) Finish() (string, error) {
	t.Board.Attempts++
	t.closeAnswer(nil)
	return Done, nil
}

// LastAttempt reports whether the trial ends with the present attempt.
func (t *Turn) LastAttempt() bool { return t.Board.GetAttempts()+1 >= t.Limits().GetMaxAttempts() }

// AttemptsLeft tells a role that writes, plans or checks a query how many more the trial may run, as part of a prompt.
// A model that is not told spends them on looking at the data.
func (t *Turn) AttemptsLeft() string {
	if t.LastAttempt() {
		return "Attempts left: this one. Its query is the final answer, and cannot be corrected.\n"
	}
	return fmt.Sprintf("Attempts left: %d, this one included, with one query each. The last query is the final answer.\n",
		t.Limits().GetMaxAttempts()-t.Board.GetAttempts())
}

// Retry ends an attempt that failed with err, and sends the trial to a role that can repair the target.
// It passes err on if that is not the agent's mistake, or if no attempt is left.
func (t *Turn) Retry(err error, target, role string) (string, error) {
	fault := Repairable(err)
	if fault == nil {
		return "", err
	}
	if t.LastAttempt() {
		t.Board.Attempts++
		return "", err
	}
	answer := t.Board.GetAnswer()
	t.endAttempt(target, fault)
	if target != pb.TargetSQL && answer.GetTable() != nil {
		t.Board.Answer = &pb.Candidate{Sql: answer.GetSql(), Table: answer.GetTable(), Statistics: answer.GetStatistics()}
		if target == pb.TargetReview {
			t.Board.Answer.Report = answer.GetReport()
		}
	} else if target == pb.TargetReview && answer != nil {
		t.Board.Answer = &pb.Candidate{Decline: answer.Decline}
	}
	return role, nil
}

// Withdraw ends an attempt whose query the agent itself has judged wrong. As with a Critic's rejection,
// the answer stays a candidate and its table is graded, so that first success means the same in every variant.
func (t *Turn) Withdraw() {
	t.Board.Answer.Withdrawn = true
	t.endAttempt(pb.TargetSQL, Fail(pb.Rejected, "you saw the query's rows and judged it wrong"))
}

func (t *Turn) endAttempt(target string, fault *Fault) {
	t.Note("error", fault.Reason)
	t.Board.Attempts++
	t.Board.Errors = append(t.Board.Errors,
		&pb.Problem{Target: target, Reason: blackboard.Clip(fault.Feedback()), Sql: t.Board.GetAnswer().GetSql()})
	t.closeAnswer(fault)
}

// closeAnswer moves the answer to the log. A refusal, or one with a report, is complete, and is graded on its merits
// whatever came after.
func (t *Turn) closeAnswer(fault *Fault) {
	answer := t.Board.GetAnswer()
	if answer == nil {
		answer = &pb.Candidate{}
	}
	if fault != nil && answer.GetReport() == nil && !answer.GetWithdrawn() && answer.Decline == nil {
		answer.Failure = fault.Failure()
	}
	t.Board.Log.Candidates = append(t.Board.Log.Candidates, answer)
	t.Board.Answer = nil
}
