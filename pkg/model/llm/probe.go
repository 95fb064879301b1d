package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// ProbeName is the role and the schema name of the probe's calls.
const ProbeName = "probe"

const (
	// probePatience is how long a probe waits out refusals: a rate limit's minute, or a model that is being loaded.
	probePatience = 65 * time.Second
	// probeTimeout bounds one call, and pageTimeout one request for a page that describes the server.
	probeTimeout, pageTimeout = 2 * time.Minute, 5 * time.Second
	probeRetries              = 2
)

// A prober is one run of Probe.
type prober struct {
	*Client
	model           *pb.Model
	maxOutputTokens int
	thinking        string

	mu        sync.Mutex
	exchanges []*pb.Exchange
	warnings  []string
}

// An answer is the result of one of the probe's calls.
type answer struct {
	Reply
	parsed completion
	took   time.Duration
	// outputTokens is the reported count, or the cap for a reply that was cut off with no count.
	outputTokens int64
	// failure is nil if all went well.
	failure *Error
}

// Probe checks the endpoint, the key and the model before a run, and settles how its requests are written. It makes one
// small call if all goes well, and a few tiny ones more to see whether a local server works on several at once.
// model.Wire may hold the user's choice of thinking. What the user can mend is marked with usererr.
func (c *Client) Probe(ctx context.Context, model *pb.Model, maxOutputTokens int) (*pb.Wire, error) {
	p := &prober{Client: c, model: model, maxOutputTokens: maxOutputTokens}
	p.thinking = cmp.Or(model.GetWire().GetThinking(), c.provider.Thinking)
	if err := oneOf("--thinking", p.thinking, thinkingOn, thinkingOff); err != nil {
		return nil, usererr.New("%w", err)
	}
	router := p.listUpstreams(ctx)
	first := c.provider.dialect(presetNamed(c.provider.Preset), p.thinking)
	settled, last, err := p.settle(ctx, router.narrow(c.provider, first))
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	wire := c.provider.wire(settled)
	wire.Scripted = last.scripted()
	if !wire.GetScripted() {
		wire.EasyQuestion = p.easyQuestion(wire, last)
		p.reviewChanges(first, settled)
		p.reviewThinking(settled, last)
		p.pin(router, wire, last)
		p.describeServer(ctx, wire, last)
		p.review(wire, last)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	wire.Probe, wire.Warnings = p.exchanges, p.warnings
	return wire, nil
}

func (a answer) scripted() bool {
	return a.parsed.body.Get("system_fingerprint").Str == DemoFingerprint
}

// thought reports whether the model did any thinking, shown or hidden.
func (a answer) thought() bool {
	_, tagged := afterThinking(a.Content)
	unseenTokens := a.outputTokens - int64(len(a.Content)) // a visible token is at least a byte
	return tagged || unseenTokens > 64 || strings.TrimSpace(a.Reasoning) != "" || a.Usage.GetReasoningTokens() > 0 ||
		a.is(cutOff) && a.parsed.onlyThought(a.Usage)
}

func (a answer) is(why cause) bool { return a.failure != nil && a.failure.cause == why }

func (p *prober) warn(format string, args ...any) {
	p.warnings = append(p.warnings, scrub(fmt.Sprintf(format, args...), p.secrets))
}

// ask makes one call, waiting out refusals and repeating lost calls within bounds. Its error ends the probe.
func (p *prober) ask(ctx context.Context, wire *pb.Wire, request Request) (answer, error) {
	var refusals int32
	began := time.Now()
	for losses := 0; ; {
		got, err := p.try(ctx, wire, request)
		if err != nil {
			return got, err
		}
		if got.failure == nil || got.failure.Kind != Refused {
			p.record(wire, request, got, refusals, time.Since(began))
			refusals, began = 0, time.Now()
		}
		switch {
		case got.failure == nil || got.failure.Kind != Refused && got.failure.Kind != Lost:
			return got, nil
		case got.failure.Kind == Lost:
			if losses++; losses > probeRetries || got.is(unreadable) {
				return got, nil
			}
		case got.is(unreachable) || time.Since(began)+got.failure.RetryAfter > probePatience:
			return got, got.failure
		default:
			refusals++
		}
		if err := p.Turn(ctx); err != nil {
			return got, err
		}
	}
}

func (p *prober) try(ctx context.Context, wire *pb.Wire, request Request) (answer, error) {
	// A slow model may need longer to think up to a large cap.
	timeout := max(probeTimeout, time.Duration(request.MaxOutputTokens)*100*time.Millisecond)
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	model := &pb.Model{Name: p.model.GetName(), Prices: p.model.GetPrices(), Wire: wire}
	reply, parsed, err := p.attempt(bounded, p.newCall(model, request))
	got := answer{Reply: reply, parsed: parsed, took: time.Since(began), outputTokens: reply.Usage.GetOutputTokens()}
	switch {
	case err == nil || errors.As(err, &got.failure):
		if got.is(cutOff) && got.outputTokens == 0 {
			got.outputTokens = int64(request.MaxOutputTokens)
		}
		return got, nil
	case ctx.Err() != nil:
		return got, ctx.Err()
	}
	return got, unreachable.fail("no answer to a small call in %v", timeout)
}

func (p *prober) record(wire *pb.Wire, request Request, got answer, refusals int32, elapsed time.Duration) {
	exchange := &pb.Exchange{
		Role: ProbeName, Messages: request.Messages, SchemaName: request.Schema.Name(),
		MaxOutputTokens: int32(request.MaxOutputTokens), Temperature: SentTemperature(wire, request.Temperature),
		Reply: got.Content, Reasoning: got.Reasoning, FinishReason: got.FinishReason, Usage: got.Usage,
		StartedUnixNanos: time.Now().Add(-elapsed).UnixNano(), Refusals: refusals,
		WorkingNanos: int64(got.took - got.Queued), WaitingNanos: int64(elapsed - got.took + got.Queued),
	}
	if meantToBeCut := got.is(cutOff) && request.MaxOutputTokens != p.maxOutputTokens; got.failure != nil &&
		!meantToBeCut {
		exchange.Error, exchange.Lost = got.failure.Message, got.failure.Kind == Lost
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exchanges = append(p.exchanges, exchange)
}

// page returns a JSON page of the provider's, or nothing.
// What pages say only refines a probe, so failures are passed over.
func (p *prober) page(ctx context.Context, path string, options ...option.RequestOption) gjson.Result {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	response, err := p.send(ctx, http.MethodGet, path, nil, options...)
	if err != nil {
		return gjson.Result{}
	}
	defer response.Body.Close()
	body, _ := readBody(response)
	return gjson.Parse(body)
}

// explain says where a probe failed, and what to try.
func (p *prober) explain(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	failure.Message = scrub(failure.Message+p.advice(ctx, failure), p.secrets)
	err = fmt.Errorf("model %s on %s: %w", scrub(p.model.GetName(), p.secrets), p.provider, failure)
	if failure.cause == rateLimited || failure.cause == overloaded || failure.cause == serverFailed ||
		failure.cause == brokenOff {
		return err
	}
	return usererr.New("%w", err)
}

func (p *prober) advice(ctx context.Context, failure *Error) string {
	switch failure.cause {
	case badKey:
		if p.provider.KeyVar == "" {
			return "; name the key's variable with key_env"
		}
		if p.provider.Key == "" {
			return "; set " + p.provider.KeyVar
		}
		return "; check " + p.provider.KeyVar
	case unreachable:
		return "; check the endpoint, and that the server is running"
	case notFound, unreadable:
		const most = 8
		var names []string
		for _, id := range p.page(ctx, "models").Get("data.#.id").Array() {
			names = append(names, id.Str)
		}
		if len(names) == 0 {
			return "; check the model's name and the endpoint (calls go to " + p.provider.address().Path + "/" +
				completionsPath + ")"
		}
		if len(names) <= most && failure.cause == notFound {
			return "; it serves " + shorten(strings.Join(names, ", "), maxQuoteBytes)
		}
	}
	return ""
}
