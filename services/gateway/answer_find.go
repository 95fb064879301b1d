package gateway

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// This file finds JSON among whatever else a program has printed.

// mostTries bounds the places at which a reply is parsed in vain, so that the time grows only with its length.
const mostTries = 50

// objectStart matches the brace of an object that opens a line, or follows a label such as "Answer:".
var objectStart = regexp.MustCompile(`(?m)^[ \t]*(?:[\pL ]{1,30}: *)?\{\s*"`)

// lastObject returns the last JSON object that has a member of a reply, or else one that ends the text.
func lastObject(text string) (object gjson.Result, atEnd bool) {
	starts, from := objectStart.FindAllStringIndex(text, -1), 0
	for i, misses := 0, 0; i < len(starts); i++ {
		if misses == mostTries {
			i = max(i, len(starts)-mostTries)
		}
		start := starts[i][0] + strings.IndexByte(text[starts[i][0]:], '{')
		var raw json.RawMessage
		if start < from {
			continue
		} else if json.NewDecoder(strings.NewReader(text[start:])).Decode(&raw) != nil {
			misses++
			continue
		}
		from = start + len(raw)
		found, last := gjson.ParseBytes(raw), strings.TrimLeft(text[from:], "` \t\r\n") == ""
		has := func(name string) bool { return found.Get(name).Exists() }
		if slices.ContainsFunc([]string{"sql", "decline", "ask"}, has) ||
			last && (!object.Exists() || textIn(found, "") != "") {
			object, atEnd = found, last
		}
	}
	return object, atEnd
}
