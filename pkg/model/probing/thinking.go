package probing

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

// thinkingBudget returns the output tokens that a wire sets aside for thinking. A call's cap must be larger.
func thinkingBudget(wire *pb.Wire) int {
	if thinking := gjson.Get(wire.GetExtraBody(), "thinking"); thinking.Get("type").Str == "enabled" {
		return int(min(thinking.Get("budget_tokens").Int(), 1<<30))
	}
	return 0
}

// lowerThinking tries the later switches on a model that thinks although the server took the switch for off.
// It returns the first that stops the thinking or asks for a low effort, or else what it was given.
func (p *prober) lowerThinking(
	ctx context.Context, d endpoints.Dialect, got answer, request chat.Request,
) (endpoints.Dialect, answer, error) {
	if d.Thinking != endpoints.ThinkingOff || !got.thought() || got.scripted() || d.Switch().Effort != "" {
		return d, got, nil
	}
	for _, next := range laterSwitches(d) {
		if next.Switch().Body == "" {
			break
		}
		again, err := p.ask(ctx, next.Wire(), request)
		if err != nil || again.accepted() && (!again.thought() || next.Switch().Effort != "") {
			return next, again, err
		}
	}
	return d, got, nil
}

// laterSwitches returns the dialect with each switch after its own, and last with none.
func laterSwitches(d endpoints.Dialect) (later []endpoints.Dialect) {
	for d.NextSwitch() != d {
		d = d.NextSwitch()
		later = append(later, d)
	}
	return later
}

// warnOfThinking warns if the model does not think as the user asked, and which switch is sent if not the usual one.
func (p *prober) warnOfThinking(d endpoints.Dialect, got answer) {
	if p.model.Temperature != nil && d.Preset.ThinkingIgnoresTemperature && got.thought() {
		p.warn("this provider ignores the temperature %g while the model thinks; turn thinking off",
			p.model.GetTemperature())
	}
	sent := d.Switch()
	switch {
	case d.Thinking == "":
		return
	case sent.Body == "":
		p.warn("the server takes no switch to turn thinking %s, so none is sent and the model keeps its default", d.Thinking)
	case sent.Effort != "":
		p.warn("the switch did not turn thinking off, so requests ask for the reasoning effort %s", sent.Effort)
	case d.SwitchIndex > 0:
		p.warn("the usual switch did not turn thinking %s, so requests have %s", d.Thinking, sent.Body)
	}
	if d.Thinking == endpoints.ThinkingOff && got.thought() {
		p.warn("the model thinks although thinking is off: the server does not take the switch for it")
	}
	if d.Thinking == endpoints.ThinkingOn && !got.thought() {
		p.warn("thinking is on, but the model showed no sign of it")
	}
}
