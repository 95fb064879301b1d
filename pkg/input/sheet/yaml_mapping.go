package sheet

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Entry is a key of a YAML mapping with its value.
type Entry struct {
	Key string
	// At is the key itself, for messages.
	At    Node
	Value Node
}

// Shown quotes the key for a message. A key that ran into its value, which may be a secret, is cut short.
func (e Entry) Shown() string {
	if at := strings.IndexAny(e.Key, ":="); at >= 0 {
		return Quote(e.Key[:at+1] + "...")
	}
	return Quote(e.Key)
}

// Entries returns a mapping's entries in order, those merged in by << last. A repeated key is an error.
func (n Node) Entries() ([]Entry, error) {
	if n.Absent() {
		return nil, nil
	}
	if !n.IsMapping() {
		return nil, n.Errorf(`expected lines of "key: value", with a space after each colon`)
	}
	if len(n.node.Content)/2 > MaxRows {
		return nil, n.Errorf("more than the limit of %d keys in one place", MaxRows)
	}
	var entries []Entry
	var merged []Node
	seen := make(map[string]bool, len(n.node.Content)/2)
	for i := 0; i < len(n.node.Content); i += 2 {
		at, value := n.child(n.node.Content[i]), n.child(n.node.Content[i+1])
		key := strings.TrimSpace(at.node.Value)
		switch {
		case at.node.Tag == "!!merge":
			merged = append(merged, value.Items()...)
		case at.node.Kind != yaml.ScalarNode:
			return nil, at.Errorf("a key must be plain text")
		case seen[key]:
			return nil, at.Errorf("%s is given twice", Quote(key))
		default:
			seen[key] = true
			entries = append(entries, Entry{key, at, value})
		}
	}
	for _, source := range merged {
		inherited, err := source.Entries()
		if err != nil {
			return nil, err
		}
		for _, entry := range inherited {
			if !seen[entry.Key] {
				seen[entry.Key] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// Form reads YAML mappings that have a known set of keys.
type Form struct{ reader *tableReader }

// NewForm returns a Form for these keys. They are matched as a table's headings are.
func NewForm(keys []Column) Form { return Form{newTableReader("", keys)} }

// Fields returns a mapping's values by their key's Name. The error lists each unknown key, and each key
// that is given under two names; the other values are returned with it.
func (f Form) Fields(n Node) (map[string]Node, error) {
	fields := map[string]Node{}
	return fields, f.each(n, func(h *heading, entry Entry) error {
		name := f.reader.columns[h.column].Name
		if _, repeated := fields[name]; repeated {
			return entry.At.Errorf("%s is given twice", name)
		}
		fields[name] = entry.Value
		return nil
	})
}

// Row reads a mapping of plain values and lists as if it were a table's row.
func (f Form) Row(n Node) (Row, error) {
	row := f.reader.newRow(n.Place())
	return row, f.each(n, func(h *heading, entry Entry) error {
		column := f.reader.columns[h.column]
		if earlier := row.cells[h.column].from; earlier != nil && earlier != h && !column.Merge {
			return entry.At.Errorf("%s is given twice, under two names", column.Name)
		}
		values, err := entry.Value.Texts()
		if err != nil {
			return err
		}
		return row.put(h, values...)
	})
}

// Row returns a value as a row with one column, so that Row.Bool and Row.Number can read it.
func (n Node) Row(name string) (Row, error) {
	text, err := n.Text()
	row := Row{Place: n.Place(), columns: []Column{{Name: name}}, cells: make([]cell, 1)}
	if err != nil {
		return row, err
	}
	return row, row.put(&heading{}, text)
}

func (f Form) each(n Node, visit func(*heading, Entry) error) error {
	entries, err := n.Entries()
	if err != nil {
		return err
	}
	var faults Faults
	for _, entry := range entries {
		if faults.Full() {
			break
		}
		if h := f.reader.heading(entry.Key); h.column < 0 {
			faults.Add(f.unknown(entry))
		} else {
			faults.Add(visit(h, entry))
		}
	}
	return faults.Err()
}

func (f Form) unknown(entry Entry) error {
	var names, spellings []string
	for _, column := range f.reader.columns {
		names, spellings = append(names, column.Name), append(append(spellings, column.Name), column.Also...)
	}
	advice := Suggest(entry.Key, spellings)
	if advice == "" {
		advice = "; the keys here are " + strings.Join(names, ", ")
	}
	return entry.At.Errorf("unknown key %s%s", entry.Shown(), advice)
}
