package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// lostPause is the wait before a lost call is made again.
	lostPause = 250 * time.Millisecond
	// unwellRetries are the further tries that a call gets while the provider also fails requests that it can serve.
	unwellRetries = 10
)

// tries is the attempts at one call.
type tries struct {
	*Turn
	model *modelState
	call  *Call

	failures    int32
	firstFailed time.Time
	// stalled is set once an attempt has been given up with no reply.
	stalled bool
}

// again decides whether to make the call again after an attempt, and waits until that is worth it. A call is given up
// only when it fails between requests that the provider answers.
func (t *tries) again(ctx context.Context, failure error) (bool, error) {
	lost, now := chat.KindOf(failure) == chat.Lost, awake.Now()
	if !lost && !chat.Unexplained(failure) || t.call.Spoken != nil && t.call.Spoken() {
		return false, nil
	}
	t.model.noteFailure(now)
	t.failures, t.firstFailed = t.failures+1, cmp.Or(t.firstFailed, now)
	retries, patience := t.Limits().GetRetries(), t.runtime.Patience
	if !lost {
		retries = min(retries, 1)
	}
	if t.failures >= retries {
		err := t.awaitProvider(ctx, t.model, t.call, failure, now)
		if errors.Is(err, errOutageLasts) {
			err = t.Redo(Pause("the provider has failed every call for %s: %v", patience, failure), t.explain(ctx, failure))
		}
		if err != nil {
			return false, err
		}
	}
	pause := lostPause
	if t.model.unwellWithin(patience / 5) {
		retries += unwellRetries
	} else if lost && t.failures == retries {
		// A fault that strikes only some requests gets time to pass.
		pause = max(pause, patience/20-awake.Since(t.firstFailed))
	}
	if t.failures > retries {
		return false, nil
	}
	t.runtime.Log.Info("a model call failed; making it again", append(t.logFields(), zap.Error(failure))...)
	defer t.endStalled(t.begin())
	if !retry.Sleep(ctx, pause) {
		return false, context.Cause(ctx)
	}
	return true, nil
}

// send tries until the provider takes the call. The exchange is nil if it never did.
func (t *tries) send(ctx context.Context) (chat.Reply, *pb.Exchange, error) {
	s, client := t.begin(), t.model.client
	pace := t.scope.pace(t.Board, t.entry.GetRole(), t.call.Request.GetSchemaName())
	var (
		reply         chat.Reply
		kind          chat.Kind
		started, sent time.Time
		refusals      int32
		accepted      bool
	)
	err := client.Retry(ctx, func() error {
		left, err := t.TimeLeft()
		if err != nil {
			return err
		}
		started, sent = time.Now(), awake.Now()
		reply, err = t.attempt(cmp.Or(t.call.Begun, ctx), pace, left)
		kind = chat.KindOf(err)
		accepted = kind != chat.Refused && kind != chat.Fatal
		return err
	}, func(*chat.Error) bool {
		if kind != chat.Refused || min(client.RefusedFor(), awake.Since(s.began)) >= t.Env().Patience {
			return false
		}
		refusals++
		t.retrying(metrics.RetryRefused)
		return true
	})
	if !accepted {
		t.end(s, 0, 0)
		return reply, nil, err
	}

	timed := timedCall{max(0, awake.Since(sent)-reply.Queued), 0, 0}
	timed.input, timed.output = tokensOf(t.call, reply)
	var working time.Duration
	switch {
	case err == nil || kind == chat.Truncated:
		working = pace.answered(timed, &t.model.slowdown)
		t.noteAnswer(sent)
	case kind == chat.Lost:
		reply.Usage.Incomplete = true
	default:
		working = pace.working(timed)
	}
	waiting := t.end(s, working, timed.took-working)
	m := t.runtime.Metrics
	m.CallSeconds.WithLabelValues(t.entry.GetRole(), m.Label(t.Model().GetName())).Observe(timed.took.Seconds())

	exchange := &pb.Exchange{
		Reply: reply.Content, Reasoning: reply.Reasoning, FinishReason: reply.FinishReason, Usage: reply.Usage,
		StartedUnixNanos: started.UnixNano(), WorkingNanos: int64(working), WaitingNanos: int64(waiting),
		StalledNanos: int64(timed.took - working), Refusals: refusals, Lost: kind == chat.Lost,
	}
	proto.Merge(exchange, t.call.Request)
	if err != nil {
		exchange.Error = clip(t.explain(ctx, err).Error())
	}
	if reply.Usage.GetIncomplete() && !exchange.GetLost() {
		t.bookEstimate(timed.input + timed.output - reply.Usage.Tokens())
	}
	return reply, exchange, err
}

func (t *tries) noteAnswer(sent time.Time) {
	// What is kept for control calls must not keep a trial alive.
	kept := *t.call
	kept.Send, kept.Begun, kept.Spoken = nil, nil, nil
	t.model.noteAnswer(&kept, sent)
	if t.failures > 0 {
		t.model.noteUnwell()
	}
}

var errNoReply = errors.New("no reply came")

// attempt sends the call once. One with no reply in the time that the longest could take is lost.
func (t *tries) attempt(ctx context.Context, pace *pace, left time.Duration) (chat.Reply, error) {
	largest := timedCall{
		input: chat.EstimateTokens(t.call.PromptBytes, false), output: int64(t.call.Request.GetMaxOutputTokens()),
	}
	var least time.Duration
	if t.stalled {
		// The first reply may only have been long.
		least = max(left, min(time.Duration(largest.output)*chat.SlowToken, t.runtime.Patience))
	}
	sent, soonest := awake.Now(), min(left, shortestWait)
	attempt, stop := awake.WithLimit(ctx, func() time.Duration {
		if awake.Since(sent) < soonest {
			return soonest
		}
		// The pace may change, so it is looked at again now and then.
		return min(max(least, pace.longestWait(largest, left)), awake.Since(sent)+soonest)
	}, errNoReply)
	defer stop()
	reply, err := t.call.Send(attempt, t.model.client)
	if err != nil && errors.Is(context.Cause(attempt), errNoReply) {
		t.stalled, err = true, chat.Stalled(awake.Since(sent))
	}
	return reply, err
}

// tokensOf returns a call's tokens, with estimates for those that the provider did not report.
func tokensOf(call *Call, reply chat.Reply) (input, output int64) {
	return cmp.Or(reply.Usage.GetInputTokens(), chat.EstimateTokens(call.PromptBytes, false)),
		cmp.Or(reply.Usage.GetOutputTokens(), chat.EstimateTokens(len(reply.Content)+len(reply.Reasoning), false))
}
