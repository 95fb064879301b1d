package scheduler

import (
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// capShare is how many trials a run's caps can pay for, and what each may spend.
type capShare struct {
	count int
	each  *pb.Amount
	// last is set when the one trial gets all that is left, which is less than a whole allowance.
	last bool
	// spentCap names the cap of which nothing is left.
	spentCap pb.Limit
}

// shareOfCaps sets a whole allowance aside for each trial, so that an admitted trial can always finish. When less than
// that is left, trials go one at a time with the remainder, and the run gets close to its cap without passing it.
func shareOfCaps(run *pb.Run, info store.RunInfo, wanted int) capShare {
	caps, budget, probes := run.GetCap(), plan.Allowance(run), run.SpentOnProbes()
	s := capShare{count: wanted, each: &pb.Amount{}}
	take := func(limit pb.Limit, left, whole float64) float64 {
		if left <= 0 {
			s.spentCap = limit
		}
		if whole > 0 {
			s.count = int(max(0, min(float64(s.count), left/whole)))
		}
		return min(left, whole)
	}
	if caps.GetTokens() > 0 {
		left := caps.GetTokens() - info.ChargedTokens - probes.Tokens()
		s.each.Tokens = int64(take(pb.CapTokens, float64(left), float64(budget.GetTokens())))
	}
	if caps.GetUsd() > 0 {
		s.each.Usd = take(pb.CapCost, caps.GetUsd()-info.ChargedUSD-probes.GetCostUsd(), budget.GetUsd())
	}
	switch {
	case info.InFlight > 0:
		// Trials in flight will give back what they don't use.
		s.spentCap = ""
	case s.count == 0:
		s.count, s.last = 1, true
	}
	return s
}
