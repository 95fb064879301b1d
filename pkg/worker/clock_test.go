package worker

import (
	"testing"
	"time"
)

func TestAClockCountsEachMomentOnce(t *testing.T) {
	start := time.Now()
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	call := func(began, atWork, ended int) *span {
		return &span{began: at(began), atWork: at(atWork), ended: at(ended)}
	}
	for name, c := range map[string]struct {
		spans                  []*span
		working, lost, waiting time.Duration
	}{
		"no call":              {nil, 10, 0, 0},
		"parallel calls":       {[]*span{call(1, 1, 9), call(1, 1, 9), call(2, 2, 8)}, 10, 0, 0},
		"parallel waits":       {[]*span{call(1, 6, 7), call(2, 6, 7)}, 5, 0, 5},
		"a wait beside work":   {[]*span{call(0, 8, 9), call(2, 2, 5)}, 5, 0, 5},
		"still waiting":        {[]*span{{began: at(3)}}, 3, 0, 7},
		"still at work":        {[]*span{{began: at(3), atWork: at(4)}}, 9, 0, 1},
		"a loss beside others": {[]*span{{began: at(0), atWork: at(0), ended: at(6), lost: true}, call(0, 4, 8)}, 6, 4, 0},
	} {
		want := [3]time.Duration{spentWorking: c.working * time.Second, spentLost: c.lost * time.Second, spentWaiting: c.waiting * time.Second}
		if got := (&clock{began: start, spans: c.spans}).read(at(10)); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
