package agent

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/probing"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

// health is what a worker knows of whether a model's provider is working. Its times are on the awake clock.
type health struct {
	// checking is held by the one caller that is making control calls. The others wait for it.
	checking chan struct{}

	mu sync.Mutex
	// answered is the latest call that got its reply, and answeredSent when it was sent.
	answered     *Call
	answeredSent time.Time
	// failingSince is when the current series of failures began, or zero.
	failingSince time.Time
	// flakyAt is when the provider last failed a request that it can serve.
	flakyAt time.Time
}

func (h *health) noteAnswer(call *Call, sent time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if call != nil {
		h.answered = call
	}
	if sent.After(h.answeredSent) {
		h.answeredSent = sent
	}
	if sent.After(h.failingSince) {
		h.failingSince = time.Time{}
	}
}

func (h *health) noteFailure(at time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failingSince.IsZero() {
		h.failingSince = at
	}
}

func (h *health) noteFlaky() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.flakyAt = awake.Now()
}

func (h *health) flakyWithin(d time.Duration) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.flakyAt.IsZero() && awake.Since(h.flakyAt) < d
}

// since reports whether a call that was sent after a moment has been answered. If not, it returns the latest answered
// call, which may be nil, and how long all calls have failed.
func (h *health) since(moment time.Time) (recovered bool, answered *Call, failingFor time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.failingSince.IsZero() {
		failingFor = awake.Since(h.failingSince)
	}
	return h.answeredSent.After(moment), h.answered, failingFor
}

var errOutageLasts = errors.New("the outage has outlasted the run's patience")

// awaitProvider returns once the provider has answered a request that was sent after a call failed. Where no other
// trial shows that, it makes control calls. It returns errOutageLasts when all calls have failed for too long.
func (t *Turn) awaitProvider(
	ctx context.Context, m *modelState, failed *Call, failure error, failedAt time.Time,
) error {
	waiting := t.begin()
	defer t.endStalled(waiting)
	select {
	case m.checking <- struct{}{}:
		defer func() { <-m.checking }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for pause := lostPause; ; pause *= 2 {
		recovered, control, failingFor := m.since(failedAt)
		switch {
		case recovered:
			return nil
		case failingFor > t.env.Patience && m.flakyWithin(t.env.Patience):
			return errOutageLasts
		case control == nil && chat.Unexplained(failure):
			control = t.smallCall()
		case control == nil:
			control = failed
		}
		if answered, err := t.control(ctx, m, control); answered || err != nil {
			return err
		}
		t.env.WarnOfOutage("the provider", failure)
		m.noteFlaky()
		if pause = min(pause, t.env.Patience/60); !retry.Sleep(ctx, pause) {
			return context.Cause(ctx)
		}
	}
}

func (t *Turn) smallCall() *Call {
	return completion(t.Model(), probing.ControlRequest(t.Model(), int(t.Limits().GetMaxOutputTokens())))
}

// control makes a control call: one that only tests whether the provider answers. The run pays, not the variant.
func (t *Turn) control(ctx context.Context, m *modelState, call *Call) (answered bool, err error) {
	most := t.reserveFor(call).most
	t.mu.Lock()
	err = t.reserveInAllowance(most)
	t.mu.Unlock()
	if err != nil {
		return false, err
	}
	usage := &pb.Usage{}
	defer func() { t.bookControl(most, usage) }()
	if m.client.Wait(ctx) != nil {
		return false, context.Cause(ctx)
	}
	sent := awake.Now()
	attempt, cancel := context.WithTimeout(ctx, min(t.Limits().MaxWorking()+shortestWait, t.env.Patience))
	defer cancel()
	reply, err := call.Replay(attempt, m.client)
	usage = reply.Usage
	switch kind := chat.KindOf(err); {
	case ctx.Err() != nil || kind == chat.Fatal:
		return false, t.trialError(ctx, err)
	case err != nil && kind != chat.Truncated:
		return false, nil
	}
	m.noteAnswer(nil, sent)
	return true, nil
}
