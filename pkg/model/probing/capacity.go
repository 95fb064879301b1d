package probing

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// instant is the time of a call so short that a queue of them does not matter, and cannot be told from noise.
	instant = 15 * time.Millisecond
	// A burst is a few tiny calls made at once. A larger one confirms a doubtful result.
	firstBurst, secondBurst = 4, 6
)

// describeServer records the server's context window, and how many calls it works on at once.
func (p *prober) describeServer(ctx context.Context, wire *pb.Wire, got answer) {
	preset := endpoints.PresetNamed(wire.GetPreset())
	if preset.StatusPage != "" {
		page := p.Page(ctx, preset.StatusPage, true)
		figure := func(path, model string) int32 {
			path = strings.ReplaceAll(path, "%q", fmt.Sprintf("%q", model))
			return int32(min(max(page.Get(path).Int(), 0), math.MaxInt32))
		}
		name := p.model.GetName()
		wire.ContextTokens = cmp.Or(figure(preset.ContextPath, name), figure(preset.ContextPath, name+":latest"))
		wire.ParallelCalls = figure(preset.SlotsPath, name)
	}
	if p.model.GetWire().GetParallelCalls() > 0 {
		// The user has chosen the load, so timing the server would decide nothing.
		return
	}
	if nearby := preset.SelfHosted || !preset.Known() && endpoints.IsLocal(p.provider.URL()); nearby &&
		wire.GetParallelCalls() != 1 && got.took > instant {
		wire.ParallelCalls = cmp.Or(p.measureParallel(ctx, wire, got), wire.GetParallelCalls())
	}
	if limit := wire.GetParallelCalls(); limit > 0 {
		p.warn("calls at once are limited to %d, as many as the server works on; --concurrency overrides that", limit)
	}
}

// measureParallel returns how many calls the server works on at once, or 0 if a burst shows no limit.
// A server that queues finishes the calls in even waves. One that shares a processor finishes them together, but much
// later than one alone. One that is merely slow finishes them together, and no later.
func (p *prober) measureParallel(ctx context.Context, wire *pb.Wire, got answer) int32 {
	times := p.burst(ctx, wire, firstBurst)
	if times == nil || slices.Max(times) < firstBurst*instant {
		return 0
	}
	if slots := waves(times, 0.12); slots > 0 {
		return slots
	}
	if slots := p.confirmQueue(ctx, wire, times); slots > 0 {
		return slots
	}
	// A real server's first answer is no yardstick, since it is longer and may have waited for the model to load.
	var alone time.Duration
	if !endpoints.PresetNamed(wire.GetPreset()).Known() {
		alone = got.took
	}
	if p.sharesProcessor(ctx, wire, times, alone) {
		return 1
	}
	return 0
}

// confirmQueue tells a queue from calls that only vary in length, by a second burst whose calls start one after
// another. A single queue finishes them in that order and far apart, however much they vary.
func (p *prober) confirmQueue(ctx context.Context, wire *pb.Wire, first []time.Duration) int32 {
	if slices.Max(first) < first[0]*3/2 {
		return 0
	}
	second := p.timeCalls(ctx, wire, secondBurst, first[0]/20)
	switch {
	case second == nil:
		return 0
	case slices.IsSorted(second) && slices.Max(second) > second[0]*5/2:
		return 1
	}
	slices.Sort(second)
	if slots := waves(first, 0.4); slots == waves(second, 0.4) {
		return slots
	}
	return 0
}

// sharesProcessor reports whether, in two bursts, nearly all calls took over twice as long as any call made alone.
func (p *prober) sharesProcessor(ctx context.Context, wire *pb.Wire, times []time.Duration, alone time.Duration) bool {
	slowed := func() bool { return times != nil && times[1] > 2*max(alone, 2*instant) }
	for round := range 2 {
		if round > 0 {
			times = p.burst(ctx, wire, firstBurst)
		}
		if !slowed() {
			return false
		}
		single := p.burst(ctx, wire, 1)
		if single == nil {
			return false
		}
		if alone = max(alone, single[0]); !slowed() {
			return false
		}
	}
	return true
}

// waves returns 1 or 2 if the sorted times fit calls that were served so many at a time, or else 0.
// Each time may be off by tolerance, in shares of the burst for one call, and by less for two waves, which chance
// imitates.
func waves(times []time.Duration, tolerance float64) int32 {
	for slots := 1; slots <= 2 && len(times) > 0; slots++ {
		share := float64(slices.Max(times)) / float64(len(times))
		fits := true
		for i, took := range times {
			fits = fits && math.Abs(float64(took)/share-float64((i/slots+1)*slots)) <= tolerance/float64(slots*slots)
		}
		if fits {
			return int32(slots)
		}
	}
	return 0
}

// burst makes count tiny calls at once, and returns their times from the shortest, or nil if any failed.
func (p *prober) burst(ctx context.Context, wire *pb.Wire, count int) []time.Duration {
	times := p.timeCalls(ctx, wire, count, 0)
	slices.Sort(times)
	return times
}

// timeCalls starts count tiny calls a gap apart, and returns how long after the first start each ended, or nil if any
// failed.
func (p *prober) timeCalls(ctx context.Context, wire *pb.Wire, count int, gap time.Duration) []time.Duration {
	times, start := make([]time.Duration, count), time.Now()
	var group sync.WaitGroup
	for i := range times {
		if i > 0 {
			time.Sleep(min(gap, 100*time.Millisecond))
		}
		group.Go(func() {
			// As in a trial, most of the work is reading a prompt that no cache holds.
			text := fmt.Sprintf("%08d. %s %s", rand.N(100_000_000), sqlQuestion, countingQuestion)
			request := chat.Request{Messages: []*pb.Message{{Role: "user", Content: text}}, MaxOutputTokens: 2}
			got, err := p.try(ctx, wire, request)
			if err != nil {
				return
			}
			if got.accepted() {
				times[i], got.failure = time.Since(start), nil
			}
			p.record(wire, request, got, 0, got.took)
		})
	}
	group.Wait()
	if slices.Contains(times, 0) {
		return nil
	}
	return times
}
