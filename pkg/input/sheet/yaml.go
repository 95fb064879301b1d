package sheet

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// The limits on a YAML file: its own size, and its size with every alias written out.
const (
	maxYAMLBytes     = 16 * MB
	maxExpandedBytes = 64 * MB
	// nodeBytes is what each node adds to the expanded size, beside its text.
	nodeBytes = 16
	// The library holds up to 600 bytes for a key and its value.
	maxYAMLEntries = 1_200_000
)

// Node is a value in a YAML file. The zero Node is an absent value.
type Node struct {
	path string
	node *yaml.Node
}

// ParseYAML reads a file of one YAML document.
func ParseYAML(path string, data []byte) (Node, error) {
	if len(data) > maxYAMLBytes {
		return Node{}, tooLarge(path, maxYAMLBytes)
	}
	text, err := Decode(path, data)
	if err != nil {
		return Node{}, err
	}
	if countEntries(text) > maxYAMLEntries {
		return Node{}, usererr.New("%s: more than the limit of %d keys and list items", path, maxYAMLEntries)
	}
	root := Node{path: path}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return Node{}, yamlError(path, err)
		}
		next := root.child(document.Content[0])
		switch {
		case next.Absent():
		case !root.Absent():
			return Node{}, next.Errorf("a second YAML document; remove the --- above it")
		case expandedSize(next.node, map[*yaml.Node]int{}) > maxExpandedBytes:
			return Node{}, usererr.New("%s: with its aliases written out, larger than the limit of %d MB",
				path, maxExpandedBytes/MB)
		default:
			root = next
		}
	}
}

func yamlError(path string, err error) error {
	place, cause := path, strings.TrimPrefix(err.Error(), "yaml: ")
	if line, rest, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(line, "line ") {
		place, cause = path+", "+line, rest
	}
	switch {
	case strings.HasPrefix(cause, "unknown anchor"): // the library would quote the value, which may be a password
		cause = "a value starts with * and names no anchor; put it in quotes"
	case strings.HasPrefix(cause, "mapping values are not allowed"):
		cause += `; put text that holds ": " in quotes, and check the indentation`
	case strings.Contains(cause, "cannot start any token"):
		cause += "; indent with spaces, not tabs, and put text that starts with a sign in quotes"
	}
	return errorAt(place, "not valid YAML: %s", cause)
}

func (n Node) child(node *yaml.Node) Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Node{n.path, node}
}

// Place names the file and the line.
func (n Node) Place() string {
	if n.node == nil {
		return n.path
	}
	return fmt.Sprintf("%s, line %d", n.path, n.node.Line)
}

// Line returns the line, from 1, on which a value that is present starts.
func (n Node) Line() int { return n.node.Line }

// Errorf returns a user's error that starts with the node's place.
func (n Node) Errorf(format string, args ...any) error { return errorAt(n.Place(), format, args...) }

// Absent reports whether the value is missing, blank or null.
func (n Node) Absent() bool { return n.node == nil || n.node.Tag == "!!null" }

// IsMapping reports whether the value holds keys.
func (n Node) IsMapping() bool { return n.node != nil && n.node.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (n Node) IsList() bool { return n.node != nil && n.node.Kind == yaml.SequenceNode }

// Items returns a list's items that are not blank. Any other value is a list of one.
func (n Node) Items() []Node {
	if n.Absent() {
		return nil
	}
	if !n.IsList() {
		return []Node{n}
	}
	items := make([]Node, 0, len(n.node.Content))
	for _, node := range n.node.Content {
		if item := n.child(node); !item.Absent() {
			items = append(items, item)
		}
	}
	return items
}

// Text returns a single value as it is written, trimmed: 007 and 1.10 keep their digits.
func (n Node) Text() (string, error) {
	if n.Absent() {
		return "", nil
	}
	if n.node.Kind != yaml.ScalarNode {
		return "", n.Errorf(`expected one value; put text that holds ": " or starts with a bracket in quotes`)
	}
	if n.node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.node.Tag, "!!") {
		return "", n.Errorf("put a value that starts with ! in quotes")
	}
	if n.node.Style == 0 && n.node.LineComment != "" && strings.Contains(n.node.Value, " ") &&
		continuesText(n.node.LineComment) {
		return "", n.Errorf("# starts a comment and cuts this text short; put the text in quotes, or a space after the #")
	}
	return strings.TrimSpace(n.node.Value), nil
}

// continuesText reports whether a comment is probably the rest of a value, as in "store #5" or PostgreSQL's #>.
func continuesText(comment string) bool {
	return len(comment) > 1 && strings.ContainsAny(comment[1:2], "0123456789>")
}

// Texts returns a value, or each value of a list.
func (n Node) Texts() ([]string, error) {
	var texts []string
	for _, item := range n.Items() {
		text, err := item.Text()
		if err != nil {
			return nil, err
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts, nil
}

// Decode stores the value in out as the YAML library does.
func (n Node) Decode(out any) error {
	if n.node.Decode(out) != nil { // its message would quote the value
		return n.Errorf("this value repeats a key or has the wrong form")
	}
	return nil
}
