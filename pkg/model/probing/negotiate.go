package probing

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// testCap is small enough for the counting question to run into it.
	testCap = 48
	// maxDialects bounds the search. Calls that are refused cost nothing.
	maxDialects = 16
)

// The probe's questions are written as a trial's are: a system message, a question, a schema and a temperature.
const (
	probeSystem = `Answer with one JSON object: {"answer": "your answer"}`
	// countingQuestion has an answer longer than testCap, and so shows whether the cap is kept.
	countingQuestion = "List the numbers from 1 to 60, with commas between them."
	// sqlQuestion is an easy task, and so shows whether a thinking model can answer within the cap.
	sqlQuestion = "Tables: orders(id, region, status), items(order_id, price, quantity). " +
		"Write one PostgreSQL query for the average value of a completed order in each region."
)

var probeSchema = structured.NewSchema(Name,
	structured.Object(structured.Field{Name: "answer", Schema: `{"type":"string"}`}))

func probeRequest(question string, maxOutputTokens int) chat.Request {
	return chat.Request{
		Messages: []*pb.Message{{Role: "system", Content: probeSystem}, {Role: "user", Content: question}},
		Schema:   probeSchema, MaxOutputTokens: maxOutputTokens, Temperature: new(0.0),
	}
}

// ControlRequest returns a small request that any working provider takes, to tell an outage from a request that it
// cannot serve. Its reply may be cut off.
func ControlRequest(model *pb.Model, maxOutputTokens int) chat.Request {
	// Some servers refuse a small cap for a model that thinks.
	if model.GetWire().GetEasyQuestion() == nil {
		maxOutputTokens = min(testCap, maxOutputTokens)
	}
	return probeRequest("What is 1 + 1?", maxOutputTokens)
}

var mentionsCap = regexp.MustCompile(`(?i)max_|token|limit`)

// negotiate finds a dialect that the server takes, and returns it with the last answer.
func (p *prober) negotiate(ctx context.Context, d endpoints.Dialect) (endpoints.Dialect, answer, error) {
	if !d.Preset.Hosted() { // a vendor's cap field is known, and it does keep to it
		tested, got, err := p.checkCap(ctx, d)
		// Some servers refuse a small cap for a thinking model, so only the run's own cap can tell.
		if err != nil && (!got.is(chat.BadRequest) || !mentionsCap.MatchString(err.Error())) {
			return d, got, err
		}
		if err == nil {
			d = tested.Recognised(got.Body)
			if got.scripted() || !got.thought() && !got.Withheld && d.Switch() == tested.Switch() {
				return d, got, nil
			}
		}
	}
	request := probeRequest(sqlQuestion, p.maxOutputTokens)
	if budget := thinkingBudget(d.Wire()); budget >= p.maxOutputTokens {
		request.MaxOutputTokens += budget // the server would refuse the run's cap, and easyQuestion says so
	}
	d, got, err := p.search(ctx, d, request)
	if err == nil && got.failure == nil && strings.TrimSpace(got.Content) == "" && got.Reasoning != "" &&
		d.JSONMode == endpoints.ModeSchema {
		// The server applied the schema to the model's thinking, and left no answer.
		d, got, err = p.search(ctx, d.WeakerJSON().WeakerJSON(), request)
	}
	if err == nil {
		d, got, err = p.lowerThinking(ctx, d, got, request)
	}
	if err == nil {
		p.warnOfEasyQuestion(got)
	}
	return d, got, err
}

// easyQuestion returns what the last answer took, or nil if the model does not think. A budget counts as spent.
func (p *prober) easyQuestion(wire *pb.Wire, got answer) *pb.Thinking {
	budget := thinkingBudget(wire)
	if !got.thought() && budget == 0 {
		return nil
	}
	return &pb.Thinking{
		OutputTokens: max(got.outputTokens, int64(budget)), WorkingNanos: int64(got.took - got.Queued),
		CutOff: got.is(chat.CutOff) || budget >= p.maxOutputTokens,
	}
}

// checkCap asks for more than a small cap allows, and tries the cap's other name if the server writes on.
func (p *prober) checkCap(ctx context.Context, d endpoints.Dialect) (endpoints.Dialect, answer, error) {
	request := probeRequest(countingQuestion, min(testCap, p.maxOutputTokens))
	d, got, err := p.search(ctx, d, request)
	if err != nil || got.scripted() || !p.overran(got) {
		return d, got, err
	}
	if other := d.OtherCapField(); other != d {
		again, err := p.ask(ctx, other.Wire(), request)
		if err != nil || again.accepted() && !p.overran(again) {
			return other, again, err
		}
	}
	p.warn("the server ignores the output cap: it wrote %d tokens where %d were allowed; "+
		"a call that passes the cap fails its trial",
		got.Usage.GetOutputTokens(), request.MaxOutputTokens)
	return d, got, nil
}

// overran reports whether the server ignored testCap. Hidden thinking can explain a high count of tokens, so the text
// must be as long, unless the count also passed the run's cap.
func (p *prober) overran(got answer) bool {
	tokens := got.Usage.GetOutputTokens()
	return got.is(chat.CapIgnored) &&
		(int64(len(got.Content)+len(got.Reasoning)) >= tokens || tokens > int64(p.maxOutputTokens))
}

// accepted reports whether the server took the request and the model worked on it.
func (a answer) accepted() bool {
	return a.failure == nil || a.failure.Billed && a.failure.Kind != chat.Lost
}

// mayBeDialect reports whether the call failed in a way that another dialect might not.
func (a answer) mayBeDialect() bool {
	return a.is(chat.BadRequest) || a.is(chat.BadTemplate) || a.is(chat.ServerFailed)
}

// checkTemperature asks again with the model's own temperature, which the search left out. The search may have changed
// several things at once, so only this shows whether the server refuses it.
func (p *prober) checkTemperature(ctx context.Context, wire *pb.Wire) error {
	got, err := p.ask(ctx, wire, probeRequest(sqlQuestion, p.maxOutputTokens+thinkingBudget(wire)))
	switch {
	case err != nil || got.accepted():
		return err
	case got.mayBeDialect():
		return p.temperatureRefused(got.failure.ProviderMessage)
	}
	return got.failure
}

func (p *prober) temperatureRefused(why string) error {
	return chat.BadRequest.Errorf("it does not take the temperature %g (%s); "+
		"change or remove the temperature of the variant or role", p.model.GetTemperature(), strings.TrimSpace(why))
}

// search tries dialects, from d on, until one is accepted. If none is, the error is the last that named its cause.
func (p *prober) search(
	ctx context.Context, d endpoints.Dialect, request chat.Request,
) (endpoints.Dialect, answer, error) {
	var (
		tried, queue []endpoints.Dialect
		clearest     answer
		guessed      bool
	)
	for len(tried) < maxDialects {
		got, err := p.ask(ctx, d.Wire(), request)
		if err != nil || got.accepted() {
			return d, got, err
		}
		if !got.mayBeDialect() {
			return d, got, got.failure
		}
		tried = append(tried, d)
		suggested := suggestedFixes(d, got.failure.ProviderMessage)
		if clearest.failure == nil || len(suggested) > 0 && d.CapField == tried[0].CapField {
			clearest = got
		}
		switch {
		case len(suggested) > 0:
			queue = suggested
		case got.is(chat.BadRequest) && !guessed:
			queue, guessed = guesses(d), true
		}
		queue = slices.DeleteFunc(queue, func(d endpoints.Dialect) bool { return slices.Contains(tried, d) })
		if len(queue) == 0 {
			break
		}
		d, queue = queue[0], queue[1:]
	}
	return d, clearest, clearest.failure
}

// warnOfEasyQuestion warns if the easy question failed under the run's own cap.
// Thinking that does not fit is for the caller to act on: see Wire.EasyQuestion.
func (p *prober) warnOfEasyQuestion(got answer) {
	switch {
	case got.is(chat.CapIgnored):
		p.warn("%s; such a call fails its trial", got.failure.Message)
	case got.failure != nil && (!got.is(chat.CutOff) || !got.thought()):
		p.warn("an easy question failed: %s", got.failure.Message)
	}
}
