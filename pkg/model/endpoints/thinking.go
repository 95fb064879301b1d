package endpoints

// A ThinkingSwitch is one way to tell a server to turn thinking on or off.
type ThinkingSwitch struct {
	// Body is a JSON object that is merged into each request.
	Body string
	// Effort is set if the switch only lowers thinking, to that effort, for a model that cannot stop.
	Effort string
}

var (
	templateOn  = []ThinkingSwitch{{Body: `{"chat_template_kwargs":{"enable_thinking":true}}`}}
	templateOff = []ThinkingSwitch{{Body: `{"chat_template_kwargs":{"enable_thinking":false}}`}}
	templateLow = []ThinkingSwitch{{`{"chat_template_kwargs":{"enable_thinking":false,"reasoning_effort":"low"}}`, "low"}}
	effortOn    = []ThinkingSwitch{{Body: `{"reasoning_effort":"medium"}`}}
	effortOff   = []ThinkingSwitch{
		{Body: `{"reasoning_effort":"none"}`},
		{`{"reasoning_effort":"minimal"}`, "minimal"},
		{`{"reasoning_effort":"low"}`, "low"},
	}
	// gpt-oss has no effort "minimal".
	effortOffOrLow = []ThinkingSwitch{effortOff[0], effortOff[2]}
	reasoningOn    = []ThinkingSwitch{{Body: `{"reasoning":{"enabled":true}}`}}
	reasoningOff   = []ThinkingSwitch{
		{Body: `{"reasoning":{"effort":"none"}}`},
		{`{"reasoning":{"effort":"minimal"}}`, "minimal"},
		{`{"reasoning":{"effort":"low"}}`, "low"},
	}
)

// switches returns the ways to get d.Thinking, best first. There are none for the model's default.
func (d Dialect) switches() []ThinkingSwitch {
	return map[string][]ThinkingSwitch{ThinkingOn: d.Preset.thinkOn, ThinkingOff: d.Preset.thinkOff}[d.Thinking]
}

// Switch returns the thinking switch in use, or the zero value if none is sent.
func (d Dialect) Switch() ThinkingSwitch {
	if left := d.switches()[d.SwitchIndex:]; len(left) > 0 {
		return left[0]
	}
	return ThinkingSwitch{}
}

// NextSwitch uses the next thinking switch, or none after the last.
func (d Dialect) NextSwitch() Dialect {
	d.SwitchIndex = min(d.SwitchIndex+1, len(d.switches()))
	return d
}

// WithoutSwitch sends no thinking switch.
func (d Dialect) WithoutSwitch() Dialect {
	d.SwitchIndex = len(d.switches())
	return d
}
