package store

import (
	"slices"
	"testing"
	"time"

	"github.com/masbench/masbench/proto/pb"
)

func TestProcessesWithANATSEachLeaveEachOthersRunsAlone(t *testing.T) {
	f := claimed(t)
	must(f.Claim(t.Context(), "a", -time.Second))
	f.do(f.Create(t.Context(), Setup{Run: &pb.Run{Id: "question"}}, slices.Values(make([]Planned, 1)), nil))
	f.Store = f.Only("question")
	if runs := must(f.Claim(t.Context(), "b", time.Minute)); !slices.Equal(runs, []string{"question"}) {
		t.Errorf("b took %v", runs)
	}
	f.do(f.Abandon(t.Context(), "question", "died"))
	f.expect(pb.StatusRunning, 0, 0, 0)
}
