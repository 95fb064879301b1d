package agent

import (
	"context"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/proto/pb"
)

// Call is one metered model call.
type Call struct {
	// Request is the exchange as far as it is known beforehand: what is sent, and the output cap.
	Request *pb.Exchange
	// PromptBytes is what the model reads. FormatBytes is a schema beside it, which some providers bill as input.
	PromptBytes, FormatBytes int
	// Send makes one attempt. Replay sends the same request as a control call, with no effect on this trial.
	Send, Replay func(context.Context, *chat.Client) (chat.Reply, error)
	// SendContext, if set, replaces the caller's once an attempt is sent, so that its usage is read if the caller leaves.
	SendContext context.Context
	// Streamed, if set, reports whether part of a reply has been passed on, so that a lost call cannot be made again.
	Streamed func() bool
}

// Call makes a model call within the trial's budget, and records it. It waits out refusals and outages, and makes a
// lost call again. It is safe for concurrent use.
func (t *Turn) Call(ctx context.Context, call *Call) (chat.Reply, error) {
	m, err := t.cache.model(ctx, t.Model())
	if err != nil {
		return chat.Reply{}, err
	}
	r, tries := t.reserveFor(call), &tries{Turn: t, model: m, call: call}
	for {
		if err := t.acquireReserve(ctx, r); err != nil {
			return chat.Reply{}, err
		}
		reply, exchange, failure := tries.send(ctx)
		again, err := tries.shouldRetry(ctx, failure)
		if chat.Unexplained(failure) && (again || err != nil) {
			exchange.Lost = true
		}
		t.releaseReserve(r, exchange)
		switch {
		case err != nil:
			return reply, err
		case again:
			t.retrying(metrics.RetryLost)
			continue
		case failure == nil || chat.KindOf(failure) == chat.Truncated:
			if _, err := t.TimeLeft(); err != nil {
				return reply, err
			}
		}
		return reply, t.trialError(ctx, failure)
	}
}

// trialError turns a call's error into a Fault of the trial or a pause of the run.
func (t *Turn) trialError(ctx context.Context, err error) error {
	switch kind := chat.KindOf(err); {
	case err == nil:
		return nil
	case kind == chat.Truncated:
		return &Fault{Outcome: pb.Truncated, Reason: err.Error(), Flag: pb.LimitOutputTokens}
	case kind == chat.Fatal:
		return Pause("%v", err)
	case kind == chat.Refused:
		return Pause("the provider has refused every call for %s: %v", t.env.Patience, err)
	case kind != 0:
		return Fail(pb.ProviderError, "%v", err)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

func (t *Turn) retrying(cause string) {
	t.env.Metrics.Retries.WithLabelValues(t.entry.GetRole(), cause).Inc()
}

func (t *Turn) logFields() []zap.Field { return bus.LogFields(t.Board.GetKey(), t.entry.GetRole()) }
