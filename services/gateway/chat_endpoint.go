package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

// largestCall is far more than any prompt that the budget could allow.
func largestCall(l *pb.Limits) int64 { return 1<<20 + 8*min(l.GetMaxTokens(), 4<<20) }

// complete is the metered Chat Completions endpoint.
func (s *session) complete(w http.ResponseWriter, r *http.Request) {
	body, tooLarge, err := readBody(w, r, largestCall(s.Limits()))
	if tooLarge {
		fault := agent.OverBudget(pb.LimitTokens, "a request of over %d bytes cannot fit the limit of %d tokens",
			largestCall(s.Limits()), s.Limits().GetMaxTokens())
		s.halt(fault)
		apiErrorFor(fault).write(w)
		return
	}
	// A token that the model never reads is one that it cannot repeat.
	c := &call{session: s, w: w, body: s.secrets.forScoring(string(body))}
	if err == nil {
		c.request, err = chat.ParseForwardRequest([]byte(c.body))
	}
	if err != nil {
		invalid(err.Error()).write(w)
		return
	}
	c.respond(c.forward(r.Context()))
}

// call is one request of an agent to the model.
type call struct {
	*session
	w       http.ResponseWriter
	body    string
	request *chat.ForwardRequest

	// forwarded and failure are what came of the last try.
	forwarded chat.Forwarded
	failure   error
	streaming bool
}

// forward makes the call. If the agent hangs up it is not begun, but one that has begun is read to its usage.
func (c *call) forward(request context.Context) error {
	wanted, abandon := context.WithCancelCause(c.accepting)
	defer abandon(nil)
	defer context.AfterFunc(request, func() { abandon(errTrialEnded) })()

	most := int(c.Limits().GetMaxOutputTokens())
	c.request.MaxOutputTokens = min(cmp.Or(c.request.MaxOutputTokens, most), most)
	_, err := c.Call(wanted, &agent.Call{
		Request: &pb.Exchange{
			RawRequest: c.secrets.forRecord(c.body), MaxOutputTokens: int32(c.request.MaxOutputTokens),
			Temperature: chat.SentTemperature(c.Model(), c.request.Temperature),
		},
		PromptBytes: c.request.PromptBytes,
		Send:        c.send, Replay: replay(c.Model(), c.request), SendContext: c.ctx,
		Streamed: func() bool { return c.streaming },
	})
	if err == nil && request.Err() != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.leftReply = true
	}
	return err
}

func replay(model *pb.Model, request *chat.ForwardRequest) func(context.Context, *chat.Client) (chat.Reply, error) {
	return func(ctx context.Context, client *chat.Client) (chat.Reply, error) {
		forwarded, err := client.Forward(ctx, model, request, func([]byte) {})
		return forwarded.Reply, err
	}
}

func (c *call) send(ctx context.Context, client *chat.Client) (chat.Reply, error) {
	c.addCalling(1)
	defer c.addCalling(-1)
	c.forwarded, c.failure = client.Forward(ctx, c.Model(), c.request, c.event)
	recorded := c.forwarded.Reply
	if calls := c.forwarded.ToolCalls; calls != "" {
		recorded.Content = strings.TrimLeft(recorded.Content+"\n"+calls, "\n")
	}
	recorded.Content, recorded.Reasoning = c.secrets.forRecord(recorded.Content), c.secrets.forRecord(recorded.Reasoning)
	return recorded, c.failure
}

func (c *call) addCalling(step int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calling += step
	c.overlapped = c.overlapped || c.calling > 1
}

// event passes on one event of a stream. Errors mean that the agent has gone.
func (c *call) event(data []byte) {
	if !c.streaming {
		c.streaming = true
		c.w.Header().Set("Content-Type", "text/event-stream")
		c.w.Header().Set("Cache-Control", "no-cache")
	}
	_, _ = fmt.Fprintf(c.w, "data: %s\n\n", data)
	_ = http.NewResponseController(c.w).Flush()
}

func (c *call) respond(err error) {
	c.recordOutcome(err)
	switch answered := err == nil || outcomeOf(err) == pb.Truncated; {
	case answered && c.request.Stream:
		c.event([]byte("[DONE]"))
	case answered:
		c.w.Header().Set("Content-Type", "application/json")
		_, _ = c.w.Write(c.forwarded.Body) // The agent has gone.
	case c.streaming:
		data, _ := json.Marshal(apiErrorFor(err).body()) // Text always encodes.
		c.event(data)
	default:
		apiErrorFor(err).write(c.w)
	}
}

// recordOutcome records what a call's end means for the trial. What an agent can work round is left to it.
func (c *call) recordOutcome(err error) {
	outcome := outcomeOf(err)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil, outcome == pb.Truncated && c.request.MaxOutputTokens < int(c.Limits().GetMaxOutputTokens()):
		c.callError = nil
	case outcome == pb.Truncated, outcome == pb.ProviderError && chat.KindOf(c.failure) == chat.Rejected:
		c.callError, c.brokenStream = err, false
	case outcome == pb.ProviderError && c.streaming:
		// Only the agent can make this call again.
		c.callError, c.brokenStream = err, true
	case !errors.Is(err, errTrialEnded):
		c.stoppedAtMeter = true
		c.haltLocked(err)
	}
}

func outcomeOf(err error) string {
	if fault, ok := errors.AsType[*agent.Fault](err); ok {
		return fault.Outcome
	}
	return ""
}
