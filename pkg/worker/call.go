package worker

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/bus"
	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/pkg/metrics"
	"github.com/masbench/masbench/pkg/retry"
	"github.com/masbench/masbench/proto/pb"
)

// lostPause is the wait before a lost call is made again. It grows with each loss.
const lostPause = 250 * time.Millisecond

// Call is one metered model call.
type Call struct {
	// Request is the exchange as far as it is known beforehand: what is sent, and the output cap.
	Request     *pb.Exchange
	PromptBytes int
	// Send makes one attempt.
	Send func(context.Context, *llm.Client) (llm.Reply, error)
	// Spoken, if set, reports whether part of a reply has been passed on, so that a lost call cannot be made again.
	Spoken func() bool
}

// Call makes a model call within the trial's budget, and records it. It waits out refusals and makes a
// lost call again. It is safe for concurrent use.
func (t *Turn) Call(ctx context.Context, call Call) (llm.Reply, error) {
	client, err := t.scope.client(ctx, t.runtime, t.Model())
	if err != nil {
		return llm.Reply{}, err
	}
	r := t.reserveFor(call.PromptBytes, call.Request.GetMaxOutputTokens())
	for lost := int32(1); ; lost++ {
		if err := t.admit(ctx, r); err != nil {
			return llm.Reply{}, err
		}
		reply, exchange, err := t.send(ctx, client, call)
		t.settle(r, exchange)
		if t.scope.losing(t.Model(), llm.KindOf(err) == llm.Lost, time.Now()) > t.runtime.Patience {
			return reply, Pause("the provider has lost every call for %s: %v", t.runtime.Patience, err)
		}
		if llm.KindOf(err) != llm.Lost || lost > t.Limits().GetRetries() || call.Spoken != nil && call.Spoken() {
			return reply, t.explain(ctx, err)
		}
		t.retrying(metrics.RetryLost)
		t.runtime.Log.Warn("model call lost; making it again", append(t.logFields(), zap.Error(err))...)
		pause := t.begin()
		slept := retry.Sleep(ctx, time.Duration(lost)*lostPause)
		t.end(pause, 0, false)
		if !slept {
			return reply, context.Cause(ctx)
		}
	}
}

// send tries until the provider takes the call. The exchange is nil if it never did.
func (t *Turn) send(ctx context.Context, client *llm.Client, call Call) (llm.Reply, *pb.Exchange, error) {
	s := t.begin()
	for refusals := int32(0); ; refusals++ {
		var left time.Duration
		err := client.Turn(ctx)
		if err == nil {
			left, err = t.TimeLeft()
		}
		if err != nil {
			t.end(s, 0, false)
			return llm.Reply{}, nil, err
		}
		sent := time.Now()
		t.setAtWork(s, sent)
		attempt, cancel := context.WithTimeout(ctx, left)
		reply, err := call.Send(attempt, client)
		cancel()
		switch kind := llm.KindOf(err); {
		case kind == llm.Refused && min(client.RefusedFor(), time.Since(s.began)) < t.runtime.Patience:
			t.setAtWork(s, time.Time{})
			t.retrying(metrics.RetryRefused)
			continue
		case kind == llm.Refused, kind == llm.Fatal:
			t.end(s, 0, false)
			return reply, nil, err
		}
		working := max(0, time.Since(sent)-reply.Queued)
		waiting := t.end(s, working, llm.KindOf(err) == llm.Lost)
		m := t.runtime.Metrics
		m.CallSeconds.WithLabelValues(t.entry.GetRole(), m.Label(t.Model().GetName())).Observe(working.Seconds())

		exchange := &pb.Exchange{
			Reply: reply.Content, Reasoning: reply.Reasoning, FinishReason: reply.FinishReason, Usage: reply.Usage,
			StartedUnixNanos: sent.UnixNano(), WorkingNanos: int64(working), WaitingNanos: int64(waiting), Refusals: refusals,
		}
		proto.Merge(exchange, call.Request)
		if err != nil {
			exchange.Error = clip(t.explain(ctx, err).Error())
		}
		if llm.KindOf(err) == llm.Lost {
			exchange.Lost, exchange.Usage.Incomplete = true, true
		}
		return reply, exchange, err
	}
}

// explain turns a call's error into what it means for the trial.
func (t *Turn) explain(ctx context.Context, err error) error {
	switch kind := llm.KindOf(err); {
	case err == nil:
		return nil
	case kind == llm.Truncated:
		return &Fault{Outcome: pb.Truncated, Reason: err.Error(), Flag: "--max-output-tokens"}
	case kind == llm.Fatal:
		return Pause("%v", err)
	case kind == llm.Refused:
		return Pause("the provider has refused every call for %s: %v", t.runtime.Patience, err)
	case kind != 0:
		return Fail(pb.ProviderError, "%v", err)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return t.outOfTime()
	}
	return err
}

func (t *Turn) retrying(cause string) {
	t.runtime.Metrics.Retries.WithLabelValues(t.entry.GetRole(), cause).Inc()
}

func (t *Turn) logFields() []zap.Field { return bus.LogFields(t.Board.GetKey(), t.entry.GetRole()) }
