package llm

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// A thinkingSwitch is one way to tell a server to turn thinking on or off.
type thinkingSwitch struct {
	// body is a JSON object that is merged into each request.
	body string
	// effort is set if the switch only lowers thinking, to that effort, for a model that cannot stop.
	effort string
}

var (
	templateOn  = []thinkingSwitch{{body: `{"chat_template_kwargs":{"enable_thinking":true}}`}}
	templateOff = []thinkingSwitch{{body: `{"chat_template_kwargs":{"enable_thinking":false}}`}}
	templateLow = []thinkingSwitch{{`{"chat_template_kwargs":{"enable_thinking":false,"reasoning_effort":"low"}}`, "low"}}
	effortOn    = []thinkingSwitch{{body: `{"reasoning_effort":"medium"}`}}
	effortOff   = []thinkingSwitch{
		{body: `{"reasoning_effort":"none"}`},
		{`{"reasoning_effort":"minimal"}`, "minimal"},
		{`{"reasoning_effort":"low"}`, "low"},
	}
	// gpt-oss has no effort "minimal".
	effortOffOrLow = []thinkingSwitch{effortOff[0], effortOff[2]}
	reasoningOn    = []thinkingSwitch{{body: `{"reasoning":{"enabled":true}}`}}
	reasoningOff   = []thinkingSwitch{
		{body: `{"reasoning":{"effort":"none"}}`},
		{`{"reasoning":{"effort":"minimal"}}`, "minimal"},
		{`{"reasoning":{"effort":"low"}}`, "low"},
	}
)

// switches returns the ways to do what the user asked, best first. There are none for the model's default.
func (d dialect) switches() []thinkingSwitch {
	return map[string][]thinkingSwitch{thinkingOn: d.kind.thinkOn, thinkingOff: d.kind.thinkOff}[d.thinking]
}

// thinkingSwitch returns the switch in use, which is empty once all have been given up.
func (d dialect) thinkingSwitch() thinkingSwitch {
	if left := d.switches()[d.switchesGivenUp:]; len(left) > 0 {
		return left[0]
	}
	return thinkingSwitch{}
}

func otherThinkingSwitch(_ Provider, d dialect) dialect {
	d.switchesGivenUp = min(d.switchesGivenUp+1, len(d.switches()))
	return d
}

func noThinkingSwitch(d dialect) dialect {
	d.switchesGivenUp = len(d.switches())
	return d
}

// thinkingBudget returns the output tokens that a wire sets aside for thinking. A call's cap must be larger.
func thinkingBudget(wire *pb.Wire) int {
	if thinking := gjson.Get(wire.GetExtraBody(), "thinking"); thinking.Get("type").Str == "enabled" {
		return int(min(thinking.Get("budget_tokens").Int(), 1<<30))
	}
	return 0
}

// lowerThinking tries the later switches on a model that thinks although the server took the switch for off.
// It returns the first that stops the thinking or asks for a low effort, or else what it was given.
func (p *prober) lowerThinking(ctx context.Context, d dialect, got answer, request Request) (dialect, answer, error) {
	if d.thinking != thinkingOff || !got.thought() || got.scripted() || d.thinkingSwitch().effort != "" {
		return d, got, nil
	}
	for _, next := range laterSwitches(d) {
		if next.thinkingSwitch().body == "" {
			break
		}
		again, err := p.ask(ctx, p.provider.wire(next), request)
		if err != nil || again.accepted() && (!again.thought() || next.thinkingSwitch().effort != "") {
			return next, again, err
		}
	}
	return d, got, nil
}

// laterSwitches returns the dialect with each switch after its own, and last with none.
func laterSwitches(d dialect) (later []dialect) {
	for d.switchesGivenUp < len(d.switches()) {
		d.switchesGivenUp++
		later = append(later, d)
	}
	return later
}

// reviewThinking says where the model does not think as the user asked, and which switch is sent if not the usual one.
func (p *prober) reviewThinking(d dialect, got answer) {
	sent := d.thinkingSwitch()
	switch {
	case d.thinking == "":
		return
	case sent.body == "":
		p.warn("the server takes no switch to turn thinking %s, so none is sent and the model keeps its default", d.thinking)
	case sent.effort != "":
		p.warn("the switch did not turn thinking off, so requests ask for the reasoning effort %s", sent.effort)
	case d.switchesGivenUp > 0:
		p.warn("the usual switch did not turn thinking %s, so requests have %s", d.thinking, sent.body)
	}
	if d.thinking == thinkingOff && got.thought() {
		p.warn("the model thinks although thinking is off: the server does not take the switch for it")
	}
	if d.thinking == thinkingOn && !got.thought() {
		p.warn("thinking is on, but the model showed no sign of it")
	}
}
