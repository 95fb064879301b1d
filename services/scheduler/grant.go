package scheduler

import (
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// grant is how many trials a run's caps leave room for, and what each may spend.
type grant struct {
	count int
	each  *pb.Amount
	// last is set when the one trial gets all that is left, which is less than a whole allowance.
	last bool
	// spentCap names the cap of which nothing is left.
	spentCap pb.Limit
}

// grantFor sets a whole allowance aside for each trial, so that an admitted trial can always finish. When less than
// that is left, trials go one at a time with the remainder, and the run gets close to its cap without passing it.
func grantFor(run *pb.Run, info store.RunInfo, wanted int) grant {
	caps, budget, probes := run.GetCap(), plan.Allowance(run), run.SpentOnProbes()
	g := grant{count: wanted, each: &pb.Amount{}}
	share := func(limit pb.Limit, left, whole float64) float64 {
		if left <= 0 {
			g.spentCap = limit
		}
		if whole > 0 {
			g.count = int(max(0, min(float64(g.count), left/whole)))
		}
		return min(left, whole)
	}
	if caps.GetTokens() > 0 {
		left := caps.GetTokens() - info.ChargedTokens - probes.Tokens()
		g.each.Tokens = int64(share(pb.CapTokens, float64(left), float64(budget.GetTokens())))
	}
	if caps.GetUsd() > 0 {
		g.each.Usd = share(pb.CapCost, caps.GetUsd()-info.ChargedUSD-probes.GetCostUsd(), budget.GetUsd())
	}
	switch {
	case info.InFlight > 0:
		// Trials in flight will give back what they don't use.
		g.spentCap = ""
	case g.count == 0:
		g.count, g.last = 1, true
	}
	return g
}
