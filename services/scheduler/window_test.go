package scheduler

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// provider says what a trial of one call meets while a number of them are in flight.
type provider func(inFlight, trial int) (working, waiting time.Duration, refused bool)

// simulate returns the window's mean size over the second half of a run. Calls vary in length by a factor of three.
func simulate(run *pb.Run, trials int, p provider) float64 {
	w, random, sum := newWindow(run), rand.New(rand.NewPCG(1, 2)), 0
	for trial := range trials {
		working, waiting, refused := p(w.size, trial)
		length := 0.5 + random.Float64()
		nanos := int64(float64(working) * length * (0.8 + 0.4*random.Float64()))
		settled := &pb.EndedTrial{Calls: 1, CallNanos: nanos, WorkingNanos: nanos, WaitingNanos: int64(waiting),
			InputTokens: 500, OutputTokens: int64(length*200) - 100}
		if refused {
			settled.Refusals = 1
		}
		if w.observe(settled); trial >= trials/2 {
			sum += w.size
		}
	}
	return float64(sum) / float64(trials/2)
}

// beyond returns how long a second's work waits behind others when only so many are served at once.
func beyond(served, inFlight int) time.Duration {
	return time.Second * time.Duration(max(0, inFlight-served)) / time.Duration(served)
}

func TestTheWindowSettlesNearWhatTheProviderCanTake(t *testing.T) {
	unlimited := func(int, int) (time.Duration, time.Duration, bool) { return time.Second, 0, false }
	queuesPast := func(served int) provider {
		return func(inFlight, _ int) (time.Duration, time.Duration, bool) {
			return time.Second + beyond(served, inFlight), 0, false
		}
	}
	for name, c := range map[string]struct {
		run       *pb.Run
		provider  provider
		low, high float64
	}{
		"no limit":                       {&pb.Run{}, unlimited, widestWindow, widestWindow},
		"a typed concurrency is the top": {&pb.Run{Concurrency: 3000}, unlimited, 3000, 3000},
		"the probe saw one slot":         {&pb.Run{Models: []*pb.Model{{Wire: &pb.Wire{ParallelCalls: 1}}}}, unlimited, 1, 1},
		"a server that queues past 30":   {&pb.Run{}, queuesPast(30), 30, 60},
		"a rate limit": {&pb.Run{Concurrency: 500}, func(inFlight, _ int) (time.Duration, time.Duration, bool) {
			return time.Second, beyond(20, inFlight), inFlight > 20
		}, 20, 50},
		"few worker slots": {&pb.Run{}, func(inFlight, _ int) (time.Duration, time.Duration, bool) {
			return time.Second, beyond(4, inFlight), false
		}, 4, 16},
		"a provider that slows down by itself": {&pb.Run{Concurrency: 64},
			func(_, trial int) (time.Duration, time.Duration, bool) {
				return time.Duration(1+3*min(1, trial/1000)) * time.Second, 0, false
			}, 64, 64},
	} {
		if got := simulate(c.run, 20_000, c.provider); got < c.low || got > c.high {
			t.Errorf("%s: the window averages %.1f, want %v to %v", name, got, c.low, c.high)
		}
	}
}
