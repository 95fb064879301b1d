package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/gateway/modelapi"
)

// largestCall is far more than any prompt that the budget could allow.
func largestCall(l *pb.Limits) int64 { return 1<<20 + 8*min(l.GetMaxTokens(), 4<<20) }

// complete makes a metered call, in whichever API the agent speaks.
func (s *session) complete(w http.ResponseWriter, r *http.Request) {
	if c := s.readCall(w, r); c != nil {
		c.respond(c.forward(r.Context()))
	}
}

// countTokens estimates a prompt as the budget does. It calls no model.
func (s *session) countTokens(w http.ResponseWriter, r *http.Request) {
	if c := s.readCall(w, r); c != nil {
		writeJSON(w, http.StatusOK, c.api.TokenCount(chat.EstimateTokens(c.request.PromptBytes, false)))
	}
}

// readCall returns nil if it has refused the request.
func (s *session) readCall(w http.ResponseWriter, r *http.Request) *call {
	c := &call{session: s, w: w, api: apiOf(r)}
	if s.Model() == nil {
		s.refuseForNoModel(w, r)
		return nil
	}
	body, tooLarge, err := readBody(w, r, largestCall(s.Limits()))
	if tooLarge {
		fault := agent.OverBudget(pb.LimitTokens, "a request of over %d bytes cannot fit the limit of %d tokens",
			largestCall(s.Limits()), s.Limits().GetMaxTokens())
		s.halt(fault)
		apiErrorFor(fault).writeAs(c.api, w)
		return nil
	}
	if err == nil {
		// A token that the model never reads is one that it cannot repeat.
		c.wire, err = c.api.Read(s.secrets.forScoring(string(body)), s.Model().GetName(), &s.memory)
	}
	if err == nil {
		c.request, err = chat.ParseForwardRequest([]byte(c.wire.Request()))
	}
	if err != nil {
		invalid(err.Error()).writeAs(c.api, w)
		return nil
	}
	return c
}

// refuseForNoModel answers a request for the model of a run that names none. If the agent then gives no answer, this
// is the reason.
func (s *session) refuseForNoModel(w http.ResponseWriter, r *http.Request) {
	fault := agent.Fail(pb.ProviderError, "the agent called masbench's model, and the run names none: "+
		"add --model NAME, or have the agent call a model of its own")
	s.mu.Lock()
	s.callError, s.brokenStream = fault, false
	s.mu.Unlock()
	invalid(fault.Reason).writeAs(apiOf(r), w)
}

// call is one request of an agent to the model.
type call struct {
	*session
	w       http.ResponseWriter
	api     modelapi.API
	wire    modelapi.Call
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
			RawRequest: c.secrets.forRecord(c.wire.Request()), MaxOutputTokens: int32(c.request.MaxOutputTokens),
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
	passOn := func(chunk []byte) { c.stream(c.wire.Chunk(chunk)) }
	c.forwarded, c.failure = client.Forward(ctx, c.Model(), c.request, passOn)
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

// stream passes on events. Errors mean that the agent has gone.
func (c *call) stream(events []byte) {
	if !c.streaming {
		c.streaming = true
		c.w.Header().Set("Content-Type", "text/event-stream")
		c.w.Header().Set("Cache-Control", "no-cache")
	}
	_, _ = c.w.Write(events)
	_ = http.NewResponseController(c.w).Flush()
}

func (c *call) respond(err error) {
	c.recordOutcome(err)
	cutOff := outcomeOf(err) == pb.Truncated
	switch answered := err == nil || cutOff; {
	case answered && c.request.Stream:
		c.stream(c.wire.Finish(c.forwarded, cutOff))
	case answered:
		c.w.Header().Set("Content-Type", "application/json")
		_, _ = c.w.Write(c.wire.Finish(c.forwarded, cutOff)) // The agent has gone.
	case c.streaming:
		c.stream(c.wire.Fail(apiErrorFor(err).refusal()))
	default:
		apiErrorFor(err).writeAs(c.api, c.w)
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
