package llm

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Client calls one provider. It is safe for concurrent use, and callers should share it, so that they share its gate.
type Client struct {
	provider  Provider
	defaults  *pb.Wire
	secrets   []string
	transport *http.Transport
	api       openai.Client
	gate      *gate
}

// NewClient returns a client for p. It does no I/O.
func NewClient(p Provider) *Client {
	transport := newTransport(p.address())
	return &Client{
		provider:  p,
		defaults:  p.wire(p.dialect(presetNamed(p.Preset), p.Thinking)),
		secrets:   secretsOf(p),
		transport: transport,
		api:       newAPI(p, transport),
		gate:      newGate(),
	}
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Turn waits until the provider is likely to accept one more request. Call it before each attempt.
// It returns at once while nothing is being refused, and its only error is the context's.
func (c *Client) Turn(ctx context.Context) error { return c.gate.wait(ctx) }

// RefusedFor returns how long the provider has answered with nothing but refusals.
func (c *Client) RefusedFor() time.Duration { return c.gate.refusedFor() }

// Complete makes exactly one attempt at a call. Its error is an *Error or the context's.
func (c *Client) Complete(ctx context.Context, model *pb.Model, request Request) (Reply, error) {
	reply, _, err := c.attempt(ctx, c.newCall(model, request))
	return reply, err
}

func (c *Client) newCall(model *pb.Model, request Request) *call {
	wire := c.wireOf(model)
	call := &call{
		body: request.marshal(model.GetName(), wire), wire: wire, prices: model.GetPrices(),
		maxOutputTokens: request.MaxOutputTokens,
	}
	if presetNamed(wire.GetPreset()).cutsPrompts {
		for _, message := range request.Messages {
			call.prompt.add(request.textOf(message))
		}
	}
	return call
}

// wireOf returns the model's settled wire, or the provider's defaults if it was never probed.
func (c *Client) wireOf(model *pb.Model) *pb.Wire {
	if wire := model.GetWire(); wire.GetCapField() != "" {
		return wire
	}
	return c.defaults
}

// attempt sends a call, and tells the gate how it went.
func (c *Client) attempt(ctx context.Context, call *call) (Reply, completion, error) {
	if err := ctx.Err(); err != nil {
		return Reply{Usage: &pb.Usage{}}, completion{}, err
	}
	started := c.gate.begin()
	parsed, header, err := c.exchange(ctx, call)
	reply := Reply{
		Content: c.clean(parsed.content), Reasoning: c.clean(parsed.reasoning), FinishReason: c.clean(parsed.finishReason),
		Usage:  readUsage(parsed.usage, call.prices, call.wire.GetReportsCost(), parsed.answered()),
		Queued: parsed.queued(time.Since(started.at)),
	}
	// A stream that broke off may have reported only its usage so far.
	reply.Usage.Incomplete = reply.Usage.GetIncomplete() || err != nil
	if err == nil {
		if failure := parsed.fault(call, header, reply.Usage); failure != nil {
			err = failure
		}
	} else if ctx.Err() != nil {
		err = ctx.Err()
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Message, failure.said = scrub(failure.Message, c.secrets), scrub(failure.said, c.secrets)
		if !failure.Billed {
			reply = Reply{Usage: &pb.Usage{}}
		}
	}
	c.gate.end(started, err)
	return reply, parsed, err
}

// clean makes a provider's text fit to be stored.
func (c *Client) clean(text string) string {
	return hideLongSecrets(textfmt.Valid(text), c.secrets)
}

func (c *Client) exchange(ctx context.Context, call *call) (completion, http.Header, error) {
	response, err := c.send(ctx, http.MethodPost, completionsPath, call.body)
	if failure, ok := errors.AsType[*Error](err); ok && failure.withheld != "" {
		parsed := parseCompletion(failure.withheld)
		parsed.withheld = true
		return parsed, nil, nil
	}
	if err != nil {
		return completion{}, nil, err
	}
	defer response.Body.Close()
	if call.onEvent != nil && strings.Contains(response.Header.Get("Content-Type"), "event-stream") {
		whole, err := readStream(response, call.onEvent)
		return whole, response.Header, err
	}
	body, err := readBody(response)
	switch {
	case err != nil:
		return completion{}, nil, err
	case strings.TrimSpace(body) == "" && body != "":
		// A busy DeepSeek sends blank lines, and hangs up if it never begins.
		return completion{}, nil, overloaded.fail("it closed the connection before it began to answer")
	case !gjson.Valid(body):
		return completion{}, nil, unreadable.fail("it is not JSON, but %q", shorten(body, 80))
	}
	return parseCompletion(body), response.Header, nil
}
