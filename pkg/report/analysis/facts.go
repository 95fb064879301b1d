package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/table"
	"github.com/masbench/masbench/proto/pb"
)

// facts is the little of a trial that is held until the other arms have finished the same cell.
type facts struct {
	seq                 int32
	outcome             string
	first, final, exact bool
	spending            *pb.Spending
	// accident has no outcome when the trial's own answer decided it.
	accident Accident
	roles    []*roleTally
	critic   Critic
	// checked is set when the answer's summary was searched for unbacked numbers.
	checked  bool
	unbacked []string
}

type roleTally struct {
	name  string
	calls int
	nanos int64
	usage pb.Usage
}

// role finds a role's tally, adding one if need be.
func role(roles *[]*roleTally, name string) *roleTally {
	at := slices.IndexFunc(*roles, func(r *roleTally) bool { return r.name == name })
	if at < 0 {
		at, *roles = len(*roles), append(*roles, &roleTally{name: name})
	}
	return (*roles)[at]
}

func factsOf(trial *pb.Trial) *facts {
	board := trial.GetBoard()
	f := &facts{
		seq:      trial.GetSeq(),
		outcome:  trial.GetOutcome(),
		first:    trial.GetFirstSuccess(),
		final:    trial.GetFinalSuccess(),
		exact:    trial.GetExactSuccess(),
		spending: board.GetSpending(),
		accident: accidentOf(trial),
		critic:   reviewsOf(trial),
	}
	for _, turn := range board.GetHistory() {
		role(&f.roles, turn.GetRole()).nanos += turn.GetWorkingNanos()
	}
	for _, exchange := range board.GetLog().GetExchanges() {
		tally := role(&f.roles, exchange.GetRole())
		tally.usage.Add(exchange.GetUsage())
		if !exchange.GetLost() {
			tally.calls++
		}
	}
	f.unbacked, f.checked = unbackedNumbers(board)
	return f
}

// unbackedNumbers returns the numbers in the answer's summary that neither its table, its statistics nor the
// question holds. It checks nothing when only the table's head was kept, since a later row may hold them.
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

// accidentOf names the limit or fault that decided a failed trial.
func accidentOf(trial *pb.Trial) Accident {
	outcome, flag := trial.GetOutcome(), trial.GetBoard().GetFailure().GetFlag()
	switch {
	case flag == attemptsFlag:
		// Running out of attempts follows from wrong ones, which are the variant's own.
		return Accident{}
	case outcome == pb.Truncated:
		flag = cmp.Or(flag, outputFlag)
	case outcome == pb.ProviderError:
		flag = cmp.Or(flag, retriesFlag)
	case outcome == pb.HarnessError, outcome == pb.Budget:
	case flag == "" || trial.GetFinalSuccess():
		return Accident{}
	}
	return Accident{Outcome: outcome, Flag: flag}
}

// reviewsOf sets a trial's reviews against its grades. With no Critic, the first reviewed candidate would have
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

// isError reports whether an outcome leaves it unknown how the variant would have done.
func isError(outcome string) bool { return outcome == pb.ProviderError || outcome == pb.HarnessError }

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func seconds(nanos int64) float64 { return time.Duration(nanos).Seconds() }
