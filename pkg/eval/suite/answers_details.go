package suite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/eval/prose"
	"github.com/masbench/masbench/pkg/input/reported"
	"github.com/masbench/masbench/pkg/input/sheet"
)

// declineNames are the normalized titles of a column that marks refusals.
var declineNames = []string{"decline", "declined"}

// describesAnswer reports whether a column holds refusals or reported figures, and so never queries.
func describesAnswer(c *column) bool {
	return slices.Contains(declineNames, c.name) || reported.IsName(c.name)
}

// describe takes from a row's field in such a column what it says of the row's answer.
func (e *entry) describe(c *column, text string) {
	if slices.Contains(declineNames, c.name) {
		e.decline = cmp.Or(e.decline, declineIn(text))
	} else {
		e.figures.Read(c.name, text)
	}
}

// refusal returns the reason of an entry that declines. A query comes first, so that an answer cannot hedge.
func (e *entry) refusal() *string {
	switch why, text := refusalIn(e.sql), strings.TrimSpace(e.sql); {
	case why == nil && !gjson.Get(text, "sql").Exists() && prose.IsRefusal(text):
		return cmp.Or(e.decline, new(prose.Remark(text)))
	case beginsAsQuery(e.sql):
		return nil
	default:
		return cmp.Or(e.decline, why)
	}
}

// declinesAll reports whether every row is a refusal, so that the table needs no column of queries.
func declinesAll(details []*column, rows int) bool {
	return slices.ContainsFunc(details, func(c *column) bool {
		return slices.Contains(declineNames, c.name) && c.filled == rows &&
			!slices.ContainsFunc(c.fields, func(f field) bool { return declineIn(f.text) == nil })
	})
}

// declineIn reads a yes, a no or a reason. It returns nil unless that is a refusal.
func declineIn(text string) *string {
	switch yes, isBool := sheet.ParseBool(text); {
	case yes:
		return new("")
	case isBool || text == "":
		return nil
	}
	return &text
}

// refusalIn returns the reason of a reply that is {"decline": why}, and otherwise nil.
func refusalIn(reply string) *string {
	if reply = strings.TrimSpace(reply); !strings.HasPrefix(reply, "{") || !gjson.Valid(reply) {
		return nil
	}
	switch why := gjson.Get(reply, "decline"); {
	case gjson.Get(reply, "sql").Str != "":
		return nil
	case why.Type == gjson.String:
		return new(strings.TrimSpace(why.Str))
	default:
		return declineIn(why.String())
	}
}

// isBareRefusal reports whether a JSON value is a refusal and nothing else, and so is no row of a table.
func isBareRefusal(value gjson.Result) bool {
	return len(value.Map()) == 1 && refusalIn(value.Raw) != nil
}

// isBareQuestion reports whether a JSON value is {"ask": what} and nothing else.
func isBareQuestion(value gjson.Result) bool {
	return len(value.Map()) == 1 && value.Get("ask").Exists()
}
