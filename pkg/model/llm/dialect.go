package llm

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// A dialect is one way of writing requests. The probe changes it until the server takes it.
type dialect struct {
	kind               *preset
	capField, jsonMode string
	omitTemperature    bool
	// thinking is what the user asked for, and switchesGivenUp counts the ways to ask for it that did not work.
	thinking        string
	switchesGivenUp int
}

// dialect returns how requests to a kind of server are written before a probe has corrected anything.
func (p Provider) dialect(kind *preset, thinking string) dialect {
	return dialect{
		kind: kind, capField: cmp.Or(p.CapField, kind.capField), jsonMode: cmp.Or(p.JSONMode, kind.jsonMode),
		omitTemperature: p.OmitTemperature, thinking: thinking,
	}
}

func (p Provider) wire(d dialect) *pb.Wire {
	wire := &pb.Wire{
		Preset: d.kind.name, EndpointHost: p.Host(), CapField: d.capField, JsonMode: d.jsonMode,
		OmitTemperature: d.omitTemperature, Temperature: p.Temperature, Thinking: d.thinking,
		ExtraBody: mergeObjects(d.kind.body, d.thinkingSwitch().body, p.ExtraBody), ReportsCost: d.kind.costInUSD,
	}
	if d.kind.routes && p.Upstream != "" {
		pinUpstream(wire, p.Upstream)
	}
	return wire
}

// A remedy changes one thing in a dialect, unless the user set it or nothing is left to try.
type remedy struct {
	// words in an error message call for it.
	words []string
	apply func(p Provider, d dialect) dialect
}

var remedies = []remedy{
	{[]string{"reasoning", "thinking", "chat_template_kwargs"}, otherThinkingSwitch},
	{[]string{"response_format", "json_object", "json mode", "schema", "structured", "grammar"}, weakerJSON},
	{[]string{"temperature"}, noTemperature},
	{[]string{capMaxTokens, capMaxCompletionTokens}, otherCapField},
}

func weakerJSON(p Provider, d dialect) dialect {
	weaker := modeNone
	if d.jsonMode == modeSchema {
		weaker = modeObject
	}
	d.jsonMode = cmp.Or(p.JSONMode, weaker)
	return d
}

func noTemperature(p Provider, d dialect) dialect {
	d.omitTemperature = p.Temperature == nil
	return d
}

func otherCapField(p Provider, d dialect) dialect {
	other := capMaxTokens
	if d.capField == capMaxTokens {
		other = capMaxCompletionTokens
	}
	d.capField = cmp.Or(p.CapField, other)
	return d
}

// mended returns the dialects that a refusal's own words point to. Those that name a field come before those that
// merely mention it, as in "temperature is not supported with reasoning".
func (d dialect) mended(p Provider, said string) []dialect {
	said = strings.ToLower(said)
	var first, rest []dialect
	earliest := len(said)
	for _, r := range remedies {
		at := len(said)
		for _, word := range r.words {
			if i := strings.Index(said, word); i >= 0 {
				at = min(at, i)
			}
		}
		switch {
		case at < earliest:
			earliest, first, rest = at, []dialect{r.apply(p, d)}, append(rest, first...)
		case at < len(said):
			rest = append(rest, r.apply(p, d))
		}
	}
	return append(first, rest...)
}

// guesses returns what to try when a refusal names nothing: each remedy alone, so that no more is given up than
// must be, and at last the plainest request.
func (d dialect) guesses(p Provider) []dialect {
	guesses := laterSwitches(d)
	for _, r := range remedies {
		guesses = append(guesses, r.apply(p, d))
	}
	plain := weakerJSON(p, weakerJSON(p, d))
	return append(guesses, plain, noTemperature(p, noThinkingSwitch(plain)))
}

// recognised returns the dialect for the self-hosted server that a reply gives away, if it was not known before.
func (d dialect) recognised(reply gjson.Result) dialect {
	if d.kind.known() {
		return d
	}
	kind := findPreset(func(p *preset) bool {
		sign := reply.Get(p.signPath)
		return p.signPath != "" && sign.Exists() && strings.HasPrefix(sign.Str, p.sign)
	})
	if kind.known() {
		d.kind, d.switchesGivenUp = kind, 0
	}
	return d
}

// reviewChanges says how the requests differ from those that the probe began with.
func (p *prober) reviewChanges(first, last dialect) {
	if last.jsonMode != first.jsonMode {
		p.warn("structured output with %s did not work on this server, so json_mode is %s "+
			"and the prompt describes the reply", first.jsonMode, last.jsonMode)
	}
	if last.omitTemperature != first.omitTemperature {
		p.warn("the server takes no temperature for this model, so none is sent and replies may vary between repeats")
	}
	if last.capField != first.capField {
		p.warn("%s did not work on this server, so the output cap is sent as %s", first.capField, last.capField)
	}
}
