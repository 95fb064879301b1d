package analysis

import (
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// digest is what is kept of a trial until the other variants have finished the same task, paraphrase and repeat.
type digest struct {
	seq int32
	// finished is false for a trial that was cancelled or left out, whose other fields are empty.
	finished              bool
	outcome               string
	first, final, exact   bool
	unseenQueries, reused bool
	spending              *pb.Spending
	// usage is what the variant is charged with.
	usage *pb.Usage
	// forced is zero unless a limit or a failed request made the trial fail.
	forced ForcedFailure
	// answer is set if the table or the chart was wrong.
	answer *review.Answer
	roles  []*roleTally
	critic Critic
	// checked is set when the answer's summary was searched for unbacked numbers.
	checked  bool
	unbacked []string
	// mark is what a reader made of the summary, if anyone has read it.
	mark string
}

type roleTally struct {
	name  string
	calls int
	nanos int64
	usage pb.Usage
}

// findRole returns a role's tally, adding one if need be.
func findRole(roles *[]*roleTally, name string) *roleTally {
	at := slices.IndexFunc(*roles, func(r *roleTally) bool { return r.name == name })
	if at < 0 {
		at, *roles = len(*roles), append(*roles, &roleTally{name: name})
	}
	return (*roles)[at]
}

func digestOf(trial *pb.Trial, limits *pb.Limits) *digest {
	board := trial.GetBoard()
	d := &digest{
		seq: trial.GetSeq(), finished: true, outcome: trial.GetOutcome(),
		first: trial.GetFirstSuccess(), final: trial.GetFinalSuccess(), exact: trial.GetExactSuccess(),
		unseenQueries: board.GetUnseenQueries(), reused: trial.GetReused() != nil,
		spending: board.GetSpending(), usage: chargedUsage(board),
		forced: forcedFailureOf(trial, limits), critic: reviewsOf(trial), answer: review.AnswerOf(trial),
		mark: trial.GetReading().GetMark(),
	}
	for _, turn := range board.GetHistory() {
		findRole(&d.roles, turn.GetRole()).nanos += turn.GetWorkingNanos()
	}
	for _, exchange := range board.GetLog().GetExchanges() {
		tally := findRole(&d.roles, exchange.GetRole())
		if !exchange.GetLost() {
			tally.usage.Add(exchange.GetUsage())
			tally.calls++
		}
	}
	d.unbacked, d.checked = unbackedNumbers(board)
	return d
}

// chargedUsage returns a trial's usage without that of its lost calls, which are not the variant's doing.
func chargedUsage(board *pb.Blackboard) *pb.Usage {
	spending := board.GetSpending()
	if spending.GetLostCalls() == 0 || BypassedMeter(spending) {
		return spending.GetUsage()
	}
	usage := &pb.Usage{}
	for _, exchange := range board.GetLog().GetExchanges() {
		if !exchange.GetLost() {
			usage.Add(exchange.GetUsage())
		}
	}
	return usage
}

// BypassedMeter reports whether a trial's calls are unknown: none was answered through the meter, yet usage is missing.
func BypassedMeter(spending *pb.Spending) bool {
	return spending.GetCalls() == 0 && spending.GetUsage().GetIncomplete()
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
	return table.Unbacked(summary, board.GetQuestion()+"\n"+board.GetHints(), result, candidate.GetStatistics()), true
}

// reviewsOf compares a trial's reviews with its grades. With no Critic, the first reviewed candidate would have
// been the answer, so that one decides whether the trial was saved or harmed.
func reviewsOf(trial *pb.Trial) Critic {
	var critic Critic
	for i, candidate := range trial.GetBoard().GetLog().GetCandidates() {
		if candidate.GetReview() == nil || i >= len(trial.GetGrades()) {
			continue
		}
		first := critic.reviews() == 0
		outcome, accepted := trial.GetGrades()[i].GetOutcome(), candidate.GetReview().GetAccepted()
		switch right := outcome == pb.Success; {
		case outcome == pb.HarnessError:
			// It could not be graded, so it is neither right nor wrong.
		case right && accepted:
			critic.RightAccepted++
		case accepted:
			critic.WrongMissed++
		case right:
			critic.RightRejected++
			critic.Harmed += one(first && !trial.GetFinalSuccess())
		default:
			critic.WrongCaught++
			critic.Saved += one(first && trial.GetFinalSuccess())
		}
	}
	return critic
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
