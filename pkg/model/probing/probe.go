// Package probing checks a model before a run, and negotiates with its server how requests are written.
package probing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/redact"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Name is the role and the schema name of the probe's calls.
const Name = "probe"

// DemoFingerprint is the system_fingerprint by which the demo's scripted server makes itself known.
const DemoFingerprint = "masbench-demo"

const (
	// patience is how long a probe waits out refusals: a rate limit's minute, or a model that is being loaded.
	patience = 65 * time.Second
	// callTimeout bounds one call.
	callTimeout = 2 * time.Minute
	lostRetries = 2
)

// A prober is one call of Run.
type prober struct {
	*chat.Client
	provider        endpoints.Provider
	model           *pb.Model
	maxOutputTokens int

	exchanges []*pb.Exchange
	warnings  []string
}

// An answer is the result of one of the probe's calls.
type answer struct {
	chat.Inspection
	took time.Duration
	// outputTokens is the reported count, or the cap for a reply that was cut off with no count.
	outputTokens int64
	// failure is nil if all went well.
	failure *chat.Error
}

// Run checks the endpoint, the key and the model before a run, and negotiates how its requests are written.
// It makes one small call if all goes well.
// model.Wire may hold the user's choice of thinking. If model.Temperature is set, a server that refuses it is an
// error. Errors that the user can fix are marked with usererr.
func Run(ctx context.Context, client *chat.Client, model *pb.Model, maxOutputTokens int) (*pb.Wire, error) {
	provider := client.Provider()
	if model.Temperature != nil {
		provider.Temperature, provider.OmitTemperature = nil, false
	}
	p := &prober{Client: client, provider: provider, model: model, maxOutputTokens: maxOutputTokens}
	first := provider.DefaultDialect(model.GetWire().GetThinking())
	if err := endpoints.CheckThinking("--thinking", first.Thinking); err != nil {
		return nil, usererr.New("%w", err)
	}
	router := p.listUpstreams(ctx)
	supported := router.narrow(first)
	if model.Temperature != nil && supported.OmitTemperature {
		return nil, p.describeFailure(ctx, p.temperatureRefused("the router lists no host that takes one"))
	}
	agreed, last, err := p.negotiate(ctx, supported)
	if err == nil && model.Temperature != nil && agreed.OmitTemperature {
		agreed.OmitTemperature = false
		err = p.checkTemperature(ctx, agreed.Wire())
	}
	if err != nil {
		return nil, p.describeFailure(ctx, err)
	}
	wire := agreed.Wire()
	wire.Temperature = cmp.Or(model.Temperature, wire.Temperature)
	wire.Scripted = last.scripted()
	if !wire.GetScripted() {
		wire.EasyQuestion = p.easyQuestion(wire, last)
		p.warnOfChanges(first, agreed)
		p.warnOfThinking(agreed, last)
		p.pin(router, wire, last)
		p.describeServer(ctx, wire)
		p.warnOfServer(wire, last)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	wire.Probe, wire.Warnings = p.exchanges, p.warnings
	return wire, nil
}

func (a answer) scripted() bool {
	return a.Body.Get("system_fingerprint").Str == DemoFingerprint
}

// thought reports whether the model did any thinking, shown or hidden.
func (a answer) thought() bool {
	_, tagged := structured.AfterThinking(a.Content)
	unseenTokens := a.outputTokens - int64(len(a.Content)) // a visible token is at least a byte
	return tagged || unseenTokens > 64 || strings.TrimSpace(a.Reasoning) != "" || a.Usage.GetReasoningTokens() > 0 ||
		a.is(chat.CutOff) && a.OnlyThought
}

func (a answer) is(why chat.Cause) bool { return a.failure != nil && a.failure.Cause == why }

func (p *prober) warn(format string, args ...any) {
	p.warnings = append(p.warnings, redact.Line(fmt.Sprintf(format, args...), p.provider.Secrets()))
}

// ask makes and records one call. It waits out refusals and repeats a lost call, within bounds.
// Its error ends the probe; any other failure is in the answer.
func (p *prober) ask(ctx context.Context, wire *pb.Wire, request chat.Request) (got answer, err error) {
	var refusals, losses int32
	began := time.Now()
	err = p.Retry(ctx, func() (err error) {
		if got, err = p.try(ctx, wire, request); chat.KindOf(err) != chat.Refused {
			p.record(wire, request, got, refusals, time.Since(began))
			refusals, began = 0, time.Now()
		}
		return err
	}, func(failure *chat.Error) bool {
		if failure.Kind == chat.Lost {
			losses++
			return losses <= lostRetries && failure.Cause != chat.Unreadable
		}
		refusals++
		return failure.Kind == chat.Refused && failure.Cause != chat.Unreachable &&
			time.Since(began)+failure.RetryAfter <= patience
	})
	if kind := chat.KindOf(err); kind != 0 && kind != chat.Refused {
		return got, nil
	}
	return got, err
}

// modelWith returns the model under a wire. If that has no temperature, not even the model's own is sent.
func (p *prober) modelWith(wire *pb.Wire) *pb.Model {
	model := &pb.Model{Name: p.model.GetName(), Prices: p.model.GetPrices(), Wire: wire}
	if !wire.GetOmitTemperature() {
		model.Temperature = p.model.Temperature
	}
	return model
}

// try makes one attempt, with a timeout.
func (p *prober) try(ctx context.Context, wire *pb.Wire, request chat.Request) (answer, error) {
	// A slow model may need longer to think up to a large cap.
	timeout := max(callTimeout, time.Duration(request.MaxOutputTokens)*chat.SlowToken)
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	reply, err := p.Inspect(bounded, p.modelWith(wire), request)
	got := answer{Inspection: reply, took: time.Since(began), outputTokens: reply.Usage.GetOutputTokens()}
	if err != nil && !errors.As(err, &got.failure) && ctx.Err() == nil {
		err = chat.Unreachable.Errorf("no answer to a small call in %v", timeout)
	}
	if got.is(chat.CutOff) && got.outputTokens == 0 {
		got.outputTokens = int64(request.MaxOutputTokens)
	}
	return got, err
}

func (p *prober) record(wire *pb.Wire, request chat.Request, got answer, refusals int32, elapsed time.Duration) {
	exchange := &pb.Exchange{
		Role: Name, Messages: request.Transcript(), SchemaName: request.Schema.Name(),
		MaxOutputTokens: int32(request.MaxOutputTokens), Temperature: request.SentTemperature(p.modelWith(wire)),
		Reply: got.Message().Text(), Reasoning: got.Reasoning, FinishReason: got.FinishReason, Usage: got.Usage,
		StartedUnixNanos: time.Now().Add(-elapsed).UnixNano(), Refusals: refusals,
		WorkingNanos: int64(got.took - got.Queued), WaitingNanos: int64(elapsed - got.took + got.Queued),
	}
	meantToBeCut := got.is(chat.CutOff) && request.MaxOutputTokens != p.maxOutputTokens
	if got.failure != nil && !meantToBeCut {
		exchange.Error, exchange.Lost = got.failure.Message, got.failure.Kind == chat.Lost
	}
	p.exchanges = append(p.exchanges, exchange)
}

// describeFailure adds the model, the provider and advice to a failure.
// All but temporary faults are marked with usererr.
func (p *prober) describeFailure(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*chat.Error](err)
	if !ok {
		return err
	}
	failure.Message = redact.Line(failure.Message+p.advice(ctx, failure), p.provider.Secrets())
	err = fmt.Errorf("model %s on %s: %w", redact.Line(p.model.GetName(), p.provider.Secrets()), p.provider, failure)
	if failure.Cause == chat.RateLimited || failure.Cause == chat.Overloaded || failure.Cause == chat.ServerFailed ||
		failure.Cause == chat.ConnectionBroke {
		return err
	}
	return usererr.New("%w", err)
}

func (p *prober) advice(ctx context.Context, failure *chat.Error) string {
	switch failure.Cause {
	case chat.BadKey:
		if p.provider.KeyVar == "" {
			return "; name the key's variable with key_env"
		}
		if p.provider.Key == "" {
			return "; set " + p.provider.KeyVar
		}
		return "; check " + p.provider.KeyVar
	case chat.Unreachable:
		return "; check the endpoint, and that the server is running"
	case chat.NotFound, chat.Unreadable:
		const most = 8
		var names []string
		for _, id := range p.Page(ctx, "models", false).Get("data.#.id").Array() {
			names = append(names, id.Str)
		}
		if len(names) == 0 {
			return "; check the model's name and the endpoint (calls go to " + p.provider.URL().Path + "/" +
				endpoints.CompletionsPath + ")"
		}
		if len(names) <= most && failure.Cause == chat.NotFound {
			return "; it serves " + redact.Shorten(strings.Join(names, ", "), redact.MaxQuoteBytes)
		}
	}
	return ""
}
