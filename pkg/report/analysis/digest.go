package analysis

import (
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/eval/score"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// DigestVersion marks stored digests. Raise it when DigestOf gives another result for the same trial, as it does when
// table.Unbacked or review.AnswerOf changes: the stored ones are then passed over.
const DigestVersion = 3

// OutlineOf returns the part of a trial's digest that a list of trials shows, which takes no work.
func OutlineOf(trial *pb.Trial) *pb.Digest {
	board := trial.GetBoard()
	d := &pb.Digest{
		Seq: trial.GetSeq(), Task: trial.GetTask(), Paraphrase: trial.GetParaphrase(), Repeat: trial.GetRepeat(),
		Variant: trial.GetVariant(), Model: trial.GetModel(), Outcome: trial.GetOutcome(), Reason: trial.GetReason(),
		FirstSuccess: trial.GetFirstSuccess(), FinalSuccess: trial.GetFinalSuccess(), ExactSuccess: trial.GetExactSuccess(),
		Reused: trial.GetReused(), LeftOut: trial.LeftOut(), UnseenQueries: board.GetUnseenQueries(),
		Spending: board.GetSpending(), Mark: trial.GetReading().GetMark(), Asked: len(board.GetClarifications()) > 0,
	}
	if candidates := board.GetLog().GetCandidates(); len(candidates) > 0 {
		d.Refused = candidates[len(candidates)-1].Decline != nil
	}
	for _, grade := range trial.GetGrades() {
		if trial.GetFinalSuccess() && grade.GetOutcome() == pb.Success {
			d.AcceptedNearMisses = grade.GetMatch().GetNearMisses()
		}
	}
	return d
}

// DigestOf returns what Tally needs of a trial. It shares nothing large with the trial.
func DigestOf(trial *pb.Trial) *pb.Digest {
	d, board := OutlineOf(trial), trial.GetBoard()
	if d.GetLeftOut() || d.GetOutcome() == pb.Cancelled {
		return d
	}
	d.Charged, d.Reviews, d.Answer = withoutLostCalls(board), reviewsOf(trial), review.AnswerOf(trial).Digest()
	d.Forced, d.CutOffAt = forcedOf(trial)
	d.TableOnly, d.LostOverReport = score.TableOnly(trial), score.OnTables(trial).GetFinalSuccess() != d.GetFinalSuccess()
	d.Summarized = review.Summarized(trial) != nil
	for _, turn := range board.GetHistory() {
		findRole(&d.Roles, turn.GetRole()).WorkingNanos += turn.GetWorkingNanos()
	}
	for _, exchange := range board.GetLog().GetExchanges() {
		if role := findRole(&d.Roles, exchange.GetRole()); !exchange.GetLost() {
			role.Usage.Add(exchange.GetUsage())
			role.Calls++
		}
	}
	d.Unbacked, d.Checked = unbackedNumbers(board)
	return d
}

// findRole returns a role's entry, adding one if need be.
func findRole(roles *[]*pb.RoleDigest, name string) *pb.RoleDigest {
	at := slices.IndexFunc(*roles, func(r *pb.RoleDigest) bool { return r.GetName() == name })
	if at < 0 {
		at, *roles = len(*roles), append(*roles, &pb.RoleDigest{Name: name, Usage: &pb.Usage{}})
	}
	return (*roles)[at]
}

// withoutLostCalls returns a trial's usage without that of its lost calls, which are not the variant's doing.
// It returns nil if that is all of its usage.
func withoutLostCalls(board *pb.Blackboard) *pb.Usage {
	if spending := board.GetSpending(); spending.GetLostCalls() == 0 || BypassedMeter(spending) {
		return nil
	}
	usage := &pb.Usage{}
	for _, exchange := range board.GetLog().GetExchanges() {
		if !exchange.GetLost() {
			usage.Add(exchange.GetUsage())
		}
	}
	return usage
}

// BypassedMeter reports whether a trial's calls are unknown: none was answered through the meter, yet usage is missing
// or self-reported.
func BypassedMeter(spending *pb.Spending) bool {
	return spending.GetCalls() == 0 && (spending.GetUsage().GetIncomplete() || spending.GetUsage().GetSelfReported())
}

// unbackedNumbers returns the numbers in the answer's summary that cannot be worked out from its table or the
// question. It checks nothing when only the table's head was kept, since a later row may hold them.
func unbackedNumbers(board *pb.Blackboard) (numbers []string, checked bool) {
	candidates := board.GetLog().GetCandidates()
	if len(candidates) == 0 {
		return nil, false
	}
	candidate := candidates[len(candidates)-1]
	summary, result := candidate.GetReport().GetSummary(), candidate.GetTable()
	if summary == "" || result == nil || table.IsHead(result) {
		return nil, false
	}
	told := pb.ConversationText(board.GetConversation()) + board.GetQuestion() + "\n" + board.GetHints()
	for _, asked := range board.GetClarifications() {
		told += "\n" + asked.GetReply()
	}
	return table.Unbacked(summary, told, result, candidate.GetStatistics()), true
}

// NumbersNotChecked returns the numbers in a trial's summary that cannot be worked out from its table or its question.
func NumbersNotChecked(trial *pb.Trial) []string {
	numbers, _ := unbackedNumbers(trial.GetBoard())
	return numbers
}

// reviewsOf compares a trial's reviews with its grades. With no Critic, the first reviewed candidate would have
// been the answer, so that one decides whether the trial was saved or harmed.
func reviewsOf(trial *pb.Trial) *pb.Reviews {
	var reviews *pb.Reviews
	for i, candidate := range trial.GetBoard().GetLog().GetCandidates() {
		// One that could not be graded is neither right nor wrong.
		if candidate.GetReview() == nil || i >= len(trial.GetGrades()) ||
			trial.GetGrades()[i].GetOutcome() == pb.HarnessError {
			continue
		}
		right, accepted := trial.GetGrades()[i].GetOutcome() == pb.Success, candidate.GetReview().GetAccepted()
		if reviews == nil {
			final := trial.GetFinalSuccess()
			reviews = &pb.Reviews{Saved: !accepted && !right && final, Harmed: !accepted && right && !final}
		}
		switch {
		case right && accepted:
			reviews.RightAccepted++
		case accepted:
			reviews.WrongMissed++
		case right:
			reviews.RightRejected++
		default:
			reviews.WrongCaught++
		}
	}
	return reviews
}

func (c *Critic) reviews() int {
	return c.WrongCaught + c.WrongMissed + c.RightRejected + c.RightAccepted
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func seconds(nanos int64) float64 { return time.Duration(nanos).Seconds() }
