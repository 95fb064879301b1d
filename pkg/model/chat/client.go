// Package chat calls models behind OpenAI-compatible Chat Completions endpoints.
//
// Client.Complete and Client.Forward make exactly one attempt and classify its failure. Client.Retry repeats attempts
// within the provider's rate limit.
package chat

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/pacing"
	"github.com/masbench/masbench/pkg/model/redact"
	"github.com/masbench/masbench/proto/pb"
)

// Client calls one provider. It is safe for concurrent use, and callers should share it, and so its rate limit.
type Client struct {
	provider  endpoints.Provider
	secrets   []string
	transport http.RoundTripper
	api       openai.Client
	limiter   *pacing.Limiter
}

// NewClient returns a client for p. It does no I/O.
func NewClient(p endpoints.Provider) *Client { return NewClientWithTransport(p, newTransport(p.URL())) }

// NewClientWithTransport is NewClient with the caller's own transport.
func NewClientWithTransport(p endpoints.Provider, transport http.RoundTripper) *Client {
	return &Client{
		provider:  p,
		secrets:   p.Secrets(),
		transport: transport,
		api:       newAPI(p, transport),
		limiter:   pacing.NewLimiter(),
	}
}

// Close drops the client's idle connections.
func (c *Client) Close() { (&http.Client{Transport: c.transport}).CloseIdleConnections() }

// Provider returns where the client sends its calls.
func (c *Client) Provider() endpoints.Provider { return c.provider }

// Wait waits until the provider is likely to accept one more request. Call it before each attempt.
// It returns at once while nothing is being refused, and its only error is the context's.
func (c *Client) Wait(ctx context.Context) error { return c.limiter.Wait(ctx) }

// Retry calls Wait and then try, and repeats both while try fails with an *Error that again accepts.
// It returns the last error of either.
func (c *Client) Retry(ctx context.Context, try func() error, again func(*Error) bool) error {
	for {
		if err := c.Wait(ctx); err != nil {
			return err
		}
		err := try()
		if failure, ok := errors.AsType[*Error](err); !ok || !again(failure) {
			return err
		}
	}
}

// RefusedFor returns how long the provider has answered with nothing but refusals.
func (c *Client) RefusedFor() time.Duration { return c.limiter.RefusedFor() }

// Complete makes exactly one attempt at a call. Its error is an *Error or the context's.
func (c *Client) Complete(ctx context.Context, model *pb.Model, request Request) (Reply, error) {
	reply, _, err := c.attempt(ctx, c.newCall(model, request))
	return reply, err
}

// Inspection is a reply with the details that a probe needs.
type Inspection struct {
	Reply
	// Body is the whole response. Keys are not redacted in it.
	Body gjson.Result
	// Withheld says that the reply was recovered from an error, and so has no usage.
	Withheld bool
	// OnlyThought says that the model had not begun its answer.
	OnlyThought bool
}

// Inspect is Complete with the response's details.
func (c *Client) Inspect(ctx context.Context, model *pb.Model, request Request) (Inspection, error) {
	reply, parsed, err := c.attempt(ctx, c.newCall(model, request))
	return Inspection{reply, parsed.body, parsed.withheld, parsed.onlyThought(reply.Usage)}, err
}

func (c *Client) newCall(model *pb.Model, request Request) *call {
	model = c.withWire(model)
	call := &call{
		body: request.marshal(model), model: model, maxOutputTokens: request.MaxOutputTokens,
		hasTools: len(request.Tools) > 0,
	}
	if endpoints.PresetNamed(model.GetWire().GetPreset()).CutsPrompts {
		for _, message := range request.Messages {
			call.prompt.add(request.textOf(message))
		}
		for _, message := range request.Conversation {
			if message.Role != "assistant" { // Templates drop its thinking.
				call.prompt.add(message.Content)
			}
		}
	}
	return call
}

// withWire returns a probed model as it is, and any other with the provider's default dialect.
func (c *Client) withWire(model *pb.Model) *pb.Model {
	if model.GetWire().GetCapField() != "" {
		return model
	}
	model = proto.CloneOf(model)
	model.Wire = c.provider.DefaultDialect(model.GetWire().GetThinking()).Wire()
	return model
}

// attempt sends a call, and tells the limiter how it went.
func (c *Client) attempt(ctx context.Context, call *call) (Reply, completion, error) {
	if err := ctx.Err(); err != nil {
		return Reply{Usage: &pb.Usage{}}, completion{}, err
	}
	ticket, started := c.limiter.Begin(), time.Now()
	parsed, header, err := c.roundTrip(ctx, call)
	reply := Reply{
		Content: c.clean(parsed.content), Reasoning: c.clean(parsed.reasoning), FinishReason: c.clean(parsed.finishReason),
		Usage:  readUsage(parsed.usage, call.model.GetPrices(), call.model.GetWire().GetReportsCost(), parsed.answered()),
		Queued: parsed.queued(time.Since(started)),
	}
	if call.hasTools {
		reply.Calls, reply.Echo = c.readCalls(parsed.body)
	}
	// A stream that broke off may have reported only its usage so far.
	reply.Usage.Incomplete = reply.Usage.GetIncomplete() || err != nil
	if err == nil {
		if failure := parsed.check(call, header, reply.Usage); failure != nil {
			err = failure
		}
	} else if ctx.Err() != nil {
		err = ctx.Err()
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Message = redact.Line(failure.Message, c.secrets)
		failure.ProviderMessage = redact.Line(failure.ProviderMessage, c.secrets)
		if !failure.Billed {
			reply = Reply{Usage: &pb.Usage{}}
		}
	}
	outcome, retryAfter := outcomeOf(err)
	c.limiter.End(ticket, outcome, retryAfter)
	return reply, parsed, err
}

// outcomeOf returns what an attempt's error tells the limiter.
func outcomeOf(err error) (_ pacing.Outcome, retryAfter time.Duration) {
	failure, failed := errors.AsType[*Error](err)
	switch {
	case !failed && err != nil:
		return pacing.Cancelled, 0
	case failed && failure.Kind == Refused:
		return pacing.Refused, failure.RetryAfter
	case failed && failure.Kind == Lost:
		return pacing.Lost, min(failure.RetryAfter, maxRetryAfter)
	}
	return pacing.Answered, 0
}

// clean makes a provider's text valid UTF-8 and hides keys in it.
func (c *Client) clean(text string) string {
	return redact.Text(textfmt.Valid(text), c.secrets)
}

func (c *Client) roundTrip(ctx context.Context, call *call) (completion, http.Header, error) {
	response, err := c.send(ctx, http.MethodPost, endpoints.CompletionsPath, call.body)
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
		return completion{}, nil, Overloaded.Errorf("it closed the connection before it began to answer")
	case !gjson.Valid(body):
		return completion{}, nil, Unreadable.Errorf("it is not JSON, but %q", redact.Shorten(body, 80))
	}
	return parseCompletion(body), response.Header, nil
}
