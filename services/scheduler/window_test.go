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
	if len(run.GetVariants()) == 0 {
		run.Variants = []*pb.Variant{{Limits: pb.DefaultLimits()}}
	}
	w, random, sum := newWindow(run), rand.New(rand.NewPCG(1, 2)), 0
	for trial := range trials {
		working, waiting, refused := p(w.size, trial)
		length := 0.5 + random.Float64()
		nanos := int64(float64(working) * length * (0.8 + 0.4*random.Float64()))
		ended := oneCall(0, nanos, int64(length*200)-100)
		ended.WaitingNanos = int64(waiting)
		if refused {
			ended.Refusals = 1
		}
		if w.observe(ended); trial >= trials/2 {
			sum += w.size
		}
	}
	return float64(sum) / float64(trials/2)
}

// beyond returns how long a second's work waits behind others when only so many are served at once.
func beyond(served, inFlight int) time.Duration {
	return time.Second * time.Duration(max(0, inFlight-served)) / time.Duration(served)
}

func TestTheWindowEndsUpNearWhatTheProviderCanTake(t *testing.T) {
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

// runOn returns a run with the default limits, whose probe took a second on a server at host.
func runOn(preset, host string) *pb.Run {
	wire := &pb.Wire{Preset: preset, EndpointHost: host, Probe: []*pb.Exchange{{WorkingNanos: int64(time.Second)}}}
	return &pb.Run{Models: []*pb.Model{{Wire: wire}}, Variants: []*pb.Variant{{Limits: pb.DefaultLimits()}}}
}

func TestAQueueAtTheServerTimesNoTrialOut(t *testing.T) {
	limit := pb.DefaultLimits().MaxWorking()
	// A simulated trial takes up to 1.8 times the mean, so each of these fits the limit when it runs alone.
	for _, mean := range []time.Duration{limit / 100, limit / 8, limit / 5, limit / 3, limit / 2} {
		size := simulate(runOn("", "localhost:8080"), 200, func(inFlight, _ int) (time.Duration, time.Duration, bool) {
			working := mean * time.Duration(inFlight)
			if working*18/10 > limit {
				t.Fatalf("trials of %v may time out with %d in flight", mean, inFlight)
			}
			return working, 0, false
		})
		if size != 1 {
			t.Errorf("with trials of %v the window averages %.1f", mean, size)
		}
	}
}

func TestOnlyAServerThatMayQueueStartsWithOneTrial(t *testing.T) {
	instant, chosen := runOn("", "localhost:8080"), runOn("ollama", "localhost:11434")
	instant.Models[0].Wire.Probe[0].WorkingNanos, chosen.Concurrency = int64(time.Millisecond), 5
	for run, want := range map[*pb.Run]int{
		runOn("", "localhost:8080"): 1, runOn("ollama", "gpu.example.com"): 1, chosen: 5, instant: firstWindow,
		runOn("", "llm.example.com"): firstWindow, runOn("openai", "localhost:8080"): firstWindow,
	} {
		if got := newWindow(run).size; got != want {
			t.Errorf("%v starts with %d, want %d", run, got, want)
		}
	}
	parallel := func(int, int) (time.Duration, time.Duration, bool) { return time.Second, 0, false }
	if got := simulate(runOn("vllm", "localhost:8000"), 4000, parallel); got != widestWindow {
		t.Errorf("on a parallel server the window averages %.1f", got)
	}
}

func oneCall(variant int32, nanos, outputTokens int64) *pb.EndedTrial {
	return &pb.EndedTrial{Variant: variant, WorkingNanos: nanos, Calls: map[string]*pb.CallTotals{
		"role": {Count: 1, Nanos: nanos, InputTokens: 500, OutputTokens: outputTokens},
	}}
}

// withSlowVariant adds a variant that has a model of its own, and 30 times the default time.
func withSlowVariant(run *pb.Run) *pb.Run {
	run.Variants[0].Models = map[string]int32{"role": 0}
	run.Models = append(run.Models, &pb.Model{})
	run.Variants = append(run.Variants, &pb.Variant{
		Models: map[string]int32{"role": 1}, Limits: &pb.Limits{MaxWorkingNanos: int64(time.Hour)},
	})
	return run
}

func TestASlowModelWithALongLimitDoesNotHoldTheWindowBack(t *testing.T) {
	for _, run := range []*pb.Run{runOn("openai", "api.example.com"), runOn("vllm", "localhost:8000")} {
		w, random := newWindow(withSlowVariant(run)), rand.New(rand.NewPCG(1, 2))
		for trial := range 3000 {
			before, ended := w.size, oneCall(0, int64(time.Second), 100)
			if trial >= firstWindow && random.IntN(3) == 0 {
				ended = oneCall(1, int64(time.Minute), 100)
			}
			if w.observe(ended); w.size < before {
				t.Fatalf("trial %d shrank the window from %d to %d", trial, before, w.size)
			}
		}
		if w.size != widestWindow {
			t.Errorf("the window ends at %d", w.size)
		}
	}
}

func TestAQueueAtAFastModelShowsBesideASlowOne(t *testing.T) {
	w := newWindow(withSlowVariant(runOn("openai", "api.example.com")))
	for range 2000 {
		w.observe(oneCall(0, int64(time.Second+beyond(30, w.size)), 100))
		if w.observe(oneCall(1, int64(time.Minute), 100)); w.size > 100 {
			t.Fatalf("the window grew to %d on a server that takes 30", w.size)
		}
	}
}
