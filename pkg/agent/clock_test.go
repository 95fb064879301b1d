package agent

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
		spans            []*span
		working, waiting time.Duration
	}{
		"no call":              {nil, 10, 0},
		"parallel calls":       {[]*span{call(1, 1, 9), call(1, 1, 9), call(2, 2, 8)}, 10, 0},
		"parallel waits":       {[]*span{call(1, 6, 7), call(2, 6, 7)}, 5, 5},
		"a wait beside work":   {[]*span{call(0, 8, 9), call(2, 2, 5)}, 5, 5},
		"still open":           {[]*span{{began: at(3)}}, 3, 7},
		"a loss beside others": {[]*span{call(0, 6, 6), call(0, 4, 8)}, 6, 4},
	} {
		if working, waiting := (&clock{began: start, spans: c.spans}).read(at(10)); working != c.working*time.Second ||
			waiting != c.waiting*time.Second {
			t.Errorf("%s: worked %s and waited %s, want %d s and %d s", name, working, waiting, c.working, c.waiting)
		}
	}
}

func TestAClockForgetsSpansButNotTheirTime(t *testing.T) {
	start := time.Now()
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	c := &clock{began: start}
	for i := range 100 {
		c.add(&span{began: at(4 * i), atWork: at(4*i + 1), ended: at(4*i + 2)})
	}
	if working, waiting := c.read(at(400)); working != 300*time.Second || waiting != 100*time.Second || len(c.spans) > 1 {
		t.Errorf("worked %s and waited %s, with %d spans kept", working, waiting, len(c.spans))
	}
}
