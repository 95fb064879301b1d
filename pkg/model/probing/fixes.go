package probing

import (
	"strings"

	"github.com/masbench/masbench/pkg/model/endpoints"
)

// fixes are the changes to try on a refused request, each with the words in an error message that suggest it.
var fixes = []struct {
	words []string
	apply func(endpoints.Dialect) endpoints.Dialect
}{
	{[]string{"reasoning", "thinking", "chat_template_kwargs"}, endpoints.Dialect.NextSwitch},
	{[]string{"response_format", "json_object", "json mode", "schema", "structured", "grammar"},
		endpoints.Dialect.WeakerJSON},
	{[]string{"temperature"}, endpoints.Dialect.WithoutTemperature},
	{[]string{endpoints.CapMaxTokens, endpoints.CapMaxCompletionTokens}, endpoints.Dialect.OtherCapField},
}

// suggestedFixes returns the dialects that an error message suggests. The field that it names first comes first, as
// the temperature does in "temperature is not supported with reasoning".
func suggestedFixes(d endpoints.Dialect, message string) []endpoints.Dialect {
	message = strings.ToLower(message)
	var first, rest []endpoints.Dialect
	earliest := len(message)
	for _, r := range fixes {
		at := len(message)
		for _, word := range r.words {
			if i := strings.Index(message, word); i >= 0 {
				at = min(at, i)
			}
		}
		switch {
		case at < earliest:
			earliest, first, rest = at, []endpoints.Dialect{r.apply(d)}, append(rest, first...)
		case at < len(message):
			rest = append(rest, r.apply(d))
		}
	}
	return append(first, rest...)
}

// guesses returns what to try when a refusal names nothing: each fix alone, so that no more is given up than
// must be, and at last the plainest request.
func guesses(d endpoints.Dialect) []endpoints.Dialect {
	guesses := laterSwitches(d)
	for _, r := range fixes {
		guesses = append(guesses, r.apply(d))
	}
	plain := d.WeakerJSON().WeakerJSON()
	return append(guesses, plain, plain.WithoutSwitch().WithoutTemperature())
}

// warnOfChanges warns of each way in which the requests differ from those that the probe began with.
func (p *prober) warnOfChanges(first, last endpoints.Dialect) {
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
