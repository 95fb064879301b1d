package scheduler

import (
	"testing"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

func TestAShareNeverPassesWhatIsLeftOfACap(t *testing.T) {
	probed := &pb.Model{Wire: &pb.Wire{Probe: []*pb.Exchange{{Usage: &pb.Usage{InputTokens: 70}}}}}
	variant := &pb.Variant{
		Roles: []string{"r"}, Models: map[string]int32{"r": 0}, Limits: &pb.Limits{MaxTokens: 100, MaxCalls: 1},
	}
	run := &pb.Run{Variants: []*pb.Variant{variant}, Models: []*pb.Model{probed}}
	// The cases count in hundredths of an allowance.
	unit := func(hundredths int64) int64 { return plan.Allowance(run).GetTokens() * hundredths / 100 }
	run.Cap = &pb.Amount{Tokens: unit(1000) + 70}
	for _, c := range []struct {
		charged  int64
		inFlight int32
		count    int
		each     int64
		last     bool
		spent    bool
	}{
		{charged: 0, count: 5, each: 100},
		{charged: 750, inFlight: 1, count: 2, each: 100},
		{charged: 950, inFlight: 1, count: 0, each: 50},
		{charged: 950, count: 1, each: 50, last: true},
		{charged: 1000, inFlight: 3},
		{charged: 1000, count: 1, last: true, spent: true},
	} {
		s := shareOfCaps(run, store.RunInfo{ChargedTokens: unit(c.charged), InFlight: c.inFlight}, 5)
		if s.count != c.count || s.each.GetTokens() != unit(c.each) || s.last != c.last || (s.spentCap != "") != c.spent {
			t.Errorf("%+v: got %+v", c, s)
		}
	}
}
