package probing

import (
	"cmp"
	"strings"

	"github.com/masbench/masbench/pkg/model/endpoints"
)

// A remedy changes one thing in a dialect, unless the user set it or nothing is left to try.
type remedy struct {
	// words in an error message call for it.
	words []string
	apply func(p endpoints.Provider, d endpoints.Dialect) endpoints.Dialect
}

var remedies = []remedy{
	{[]string{"reasoning", "thinking", "chat_template_kwargs"}, otherThinkingSwitch},
	{[]string{"response_format", "json_object", "json mode", "schema", "structured", "grammar"}, weakerJSON},
	{[]string{"temperature"}, noTemperature},
	{[]string{endpoints.CapMaxTokens, endpoints.CapMaxCompletionTokens}, otherCapField},
}

func weakerJSON(p endpoints.Provider, d endpoints.Dialect) endpoints.Dialect {
	weaker := endpoints.ModeNone
	if d.JSONMode == endpoints.ModeSchema {
		weaker = endpoints.ModeObject
	}
	d.JSONMode = cmp.Or(p.JSONMode, weaker)
	return d
}

func noTemperature(p endpoints.Provider, d endpoints.Dialect) endpoints.Dialect {
	d.OmitTemperature = p.Temperature == nil
	return d
}

func otherCapField(p endpoints.Provider, d endpoints.Dialect) endpoints.Dialect {
	other := endpoints.CapMaxTokens
	if d.CapField == endpoints.CapMaxTokens {
		other = endpoints.CapMaxCompletionTokens
	}
	d.CapField = cmp.Or(p.CapField, other)
	return d
}

// suggestedFixes returns the dialects that a refusal's own words point to. Those that name a field come before those that
// merely mention it, as in "temperature is not supported with reasoning".
func suggestedFixes(p endpoints.Provider, d endpoints.Dialect, said string) []endpoints.Dialect {
	said = strings.ToLower(said)
	var first, rest []endpoints.Dialect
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
			earliest, first, rest = at, []endpoints.Dialect{r.apply(p, d)}, append(rest, first...)
		case at < len(said):
			rest = append(rest, r.apply(p, d))
		}
	}
	return append(first, rest...)
}

// guesses returns what to try when a refusal names nothing: each remedy alone, so that no more is given up than
// must be, and at last the plainest request.
func guesses(p endpoints.Provider, d endpoints.Dialect) []endpoints.Dialect {
	guesses := laterSwitches(d)
	for _, r := range remedies {
		guesses = append(guesses, r.apply(p, d))
	}
	plain := weakerJSON(p, weakerJSON(p, d))
	return append(guesses, plain, noTemperature(p, noThinkingSwitch(plain)))
}

// reviewChanges says how the requests differ from those that the probe began with.
func (p *prober) reviewChanges(first, last endpoints.Dialect) {
	if last.JSONMode != first.JSONMode {
		p.warn("structured output with %s did not work on this server, so json_mode is %s "+
			"and the prompt describes the reply", first.JSONMode, last.JSONMode)
	}
	if last.OmitTemperature != first.OmitTemperature {
		p.warn("the server takes no temperature for this model, so none is sent and replies may vary between repeats")
	}
	if last.CapField != first.CapField {
		p.warn("%s did not work on this server, so the output cap is sent as %s", first.CapField, last.CapField)
	}
}
