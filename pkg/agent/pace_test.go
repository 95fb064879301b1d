package agent

import (
	"testing"
	"time"
)

func TestACallIsChargedTheTimeThatItsSizeAccountsFor(t *testing.T) {
	usual := timedCall{time.Second, 1000, 50}
	p := &pace{}
	if got := p.working(timedCall{time.Minute, 1000, 50}); got != time.Minute ||
		p.longestWait(usual, time.Hour) != time.Hour {
		t.Errorf("with nothing to compare it with, a call of a minute is charged %s", got)
	}
	s := &slowdown{}
	for range 3 {
		p.answered(usual, s)
	}
	slowed := timedCall{10 * time.Second, 1000, 50}
	for range 2 * paceCalls {
		if got := p.answered(slowed, s); got != time.Second {
			t.Fatalf("in a slowdown a call is charged %s", got)
		}
	}
	if got := p.longestWait(usual, time.Second); got != 3*slowed.took {
		t.Errorf("in a slowdown a reply is waited for %s", got)
	}
	if got := new(pace).answered(timedCall{20 * time.Second, 1000, 50}, s); got != 2*time.Second {
		t.Errorf("in a slowdown the first call of another kind is charged %s", got)
	}
	p.answered(usual, s)
	for name, c := range map[string]struct {
		call timedCall
		want time.Duration
	}{
		"a little slow":          {timedCall{3 * time.Second, 1000, 50}, 3 * time.Second},
		"a stall":                {timedCall{100 * time.Second, 1000, 50}, time.Second},
		"a long prompt":          {timedCall{12 * time.Second, 20_000, 50}, 12 * time.Second},
		"a long reply":           {timedCall{time.Minute, 1000, 650}, time.Minute},
		"a long reply's stall":   {timedCall{time.Hour, 1000, 650}, 4 * time.Second},
		"a stall with no output": {timedCall{time.Minute, 1000, 0}, 750 * time.Millisecond},
	} {
		if got := p.working(c.call); got != c.want {
			t.Errorf("%s: %s is charged %s, want %s", name, c.call.took, got, c.want)
		}
	}
	for left, want := range map[time.Duration]time.Duration{
		time.Second: 12 * time.Second, 20 * time.Second: 20 * time.Second, time.Hour: shortestWait,
	} {
		if got := p.longestWait(timedCall{input: 1000, output: 650}, left); got != want {
			t.Errorf("with %s left a reply is waited for %s, want %s", left, got, want)
		}
	}
}
