package endpoints

// A thinkingSwitch is one way to tell a server to turn thinking on or off.
type thinkingSwitch struct {
	// Body is a JSON object that is merged into each request.
	Body string
	// Effort is set if the switch only lowers thinking, to that effort, for a model that cannot stop.
	Effort string
}

var (
	templateOn  = []thinkingSwitch{{Body: `{"chat_template_kwargs":{"enable_thinking":true}}`}}
	templateOff = []thinkingSwitch{{Body: `{"chat_template_kwargs":{"enable_thinking":false}}`}}
	templateLow = []thinkingSwitch{{`{"chat_template_kwargs":{"enable_thinking":false,"reasoning_effort":"low"}}`, "low"}}
	effortOn    = []thinkingSwitch{{Body: `{"reasoning_effort":"medium"}`}}
	effortOff   = []thinkingSwitch{
		{Body: `{"reasoning_effort":"none"}`},
		{`{"reasoning_effort":"minimal"}`, "minimal"},
		{`{"reasoning_effort":"low"}`, "low"},
	}
	// gpt-oss has no effort "minimal".
	effortOffOrLow = []thinkingSwitch{effortOff[0], effortOff[2]}
	reasoningOn    = []thinkingSwitch{{Body: `{"reasoning":{"enabled":true}}`}}
	reasoningOff   = []thinkingSwitch{
		{Body: `{"reasoning":{"effort":"none"}}`},
		{`{"reasoning":{"effort":"minimal"}}`, "minimal"},
		{`{"reasoning":{"effort":"low"}}`, "low"},
	}
)

// Switches returns the ways to do what the user asked, best first. There are none for the model's default.
func (d Dialect) Switches() []thinkingSwitch {
	return map[string][]thinkingSwitch{ThinkingOn: d.Preset.thinkOn, ThinkingOff: d.Preset.thinkOff}[d.Thinking]
}

// Switch returns the switch in use, which is empty once all have been given up.
func (d Dialect) Switch() thinkingSwitch {
	if left := d.Switches()[d.SwitchIndex:]; len(left) > 0 {
		return left[0]
	}
	return thinkingSwitch{}
}
