package sheet

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// countEntries estimates a YAML text's keys and list items from its punctuation. The library builds the whole tree
// before it can be measured, in up to a hundred times the text's size. Punctuation in plain text may count too.
func countEntries(text string) (entries int) {
	depth := 0        // of brackets, within which commas separate
	var previous byte // the last one that is not a space
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c <= ' ':
			continue
		case c == '#' && (i == 0 || text[i-1] <= ' '):
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment)
			continue
		case c == '[' || c == '{':
			entries, depth = entries+1, depth+1
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		case depth == 0:
			if (c == ':' || c == '-' || c == '?') && (i+1 == len(text) || text[i+1] <= ' ') {
				entries++
			}
		case c == ',':
			entries++
		case (c == '"' || c == '\'') && strings.IndexByte("[{,:'", previous) >= 0:
			i = closingQuote(text, i)
		}
		previous = c
	}
	return entries
}

// closingQuote returns the offset of the quote that closes the one at open, or the text's length.
func closingQuote(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		if text[i] == text[open] {
			return i
		}
		if text[i] == '\\' && text[open] == '"' {
			i++
		}
	}
	return len(text)
}

// expandedSize returns a node's size with its aliases written out, or maxExpandedBytes+1 if that is more or endless.
func expandedSize(node *yaml.Node, anchors map[*yaml.Node]int) int {
	if node.Kind == yaml.AliasNode {
		if size, finished := anchors[node.Alias]; finished {
			return size
		}
		return maxExpandedBytes + 1
	}
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		size = min(size+expandedSize(child, anchors), maxExpandedBytes+1)
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}
