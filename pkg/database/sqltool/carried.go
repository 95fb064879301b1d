package sqltool

import (
	"strconv"
	"strings"
)

// The settings that a query can carry. They change what it means, so they travel in its text, as comments that open
// it, and hold wherever the tool runs it: for the agent, for the grader, and in a later regrade.
const (
	SearchPath = "search_path"
	TimeZone   = "TimeZone"
	// DateStyle decides only the order in which a date's fields are read. Dates always come in ISO form.
	DateStyle = "DateStyle"
)

// carriedSettings is the order of the comments.
var carriedSettings = []string{SearchPath, TimeZone, DateStyle}

func commentLead(setting string) string { return "-- masbench sets " + setting + " to " }

// SettingComments returns the comments that make a query carry the settings for which valueOf has a value.
func SettingComments(valueOf func(setting string) (value string, isSet bool)) (comments string) {
	for _, setting := range carriedSettings {
		if value, isSet := valueOf(setting); isSet {
			comments += commentLead(setting) + strconv.Quote(value) + "\n"
		}
	}
	return comments
}

// carriedBy returns the settings that a query carries, and the query without their comments.
func carriedBy(sql string) (values map[string]string, bare string) {
	for _, setting := range carriedSettings {
		rest, found := strings.CutPrefix(sql, commentLead(setting))
		if !found {
			continue
		}
		quoted, rest, _ := strings.Cut(rest, "\n")
		value, err := strconv.Unquote(quoted)
		if err != nil {
			break
		}
		if values == nil {
			values = map[string]string{}
		}
		values[setting], sql = value, rest
	}
	return values, sql
}

// SameQuery reports whether ran is sql, apart from the settings that it carries and a closing semicolon.
func SameQuery(sql, ran string) bool {
	_, bare := carriedBy(ran)
	return sql == ran || strings.TrimRight(sql, "; \n") == strings.TrimRight(bare, "; \n")
}
