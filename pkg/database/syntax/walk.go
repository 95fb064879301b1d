package syntax

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Member is one key in the JSON of a syntax tree.
type Member struct {
	// Key is a node's type or a field's name.
	Key string
	// Value starts at the member's value and runs to the end of the whole JSON. gjson reads only its first value.
	Value string
	depth int
}

// Members yields every member, at any depth, of a tree from ParseJSON. It reads the tree once.
func Members(json string) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		depth := 0
		for i := 0; i < len(json); i++ {
			switch json[i] {
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case '"':
				start := i + 1
				for i++; i < len(json) && json[i] != '"'; i++ {
					if json[i] == '\\' {
						i++
					}
				}
				if i+1 < len(json) && json[i+1] == ':' && !yield(Member{json[start:i], json[i+2:], depth}) {
					return
				}
			}
		}
	}
}

// TableAliases returns what a query calls each table that it reads: its aliases, or else its own name.
// The keys are in lower case, with no schema. A query that does not parse reads none.
func TableAliases(sql string) map[string][]string {
	names := map[string][]string{}
	tree, _ := ParseJSON(sql)
	for m := range Members(tree) {
		if m.Key == "RangeVar" {
			table := gjson.Get(m.Value, "relname").Str
			key := strings.ToLower(table)
			names[key] = append(names[key], cmp.Or(gjson.Get(m.Value, "alias.aliasname").Str, table))
		}
	}
	return names
}
