package structured

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Text is a string field of a reply that takes whatever a model puts there. A list is read as lines, and null and
// false as nothing.
type Text string

// UnmarshalJSON never fails.
func (t *Text) UnmarshalJSON(data []byte) error {
	var lines []string
	for _, value := range gjson.ParseBytes(data).Array() {
		if value.Type != gjson.False {
			lines = append(lines, value.String())
		}
	}
	*t = Text(strings.TrimSpace(strings.Join(lines, "\n")))
	return nil
}
