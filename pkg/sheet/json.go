package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// jsonReader reads objects one after another (JSON Lines), a list of them, or an object around one such list.
type jsonReader struct {
	*builder
	decoder *json.Decoder
	lines   lineCursor
}

func (b *builder) parseJSON(text string) error {
	r := &jsonReader{builder: b, decoder: json.NewDecoder(strings.NewReader(text)), lines: lineCursor{text: text, line: 1}}
	for r.peek() != 0 {
		var err error
		if r.peek() == '[' {
			err = r.list()
		} else {
			err = r.object(true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// start returns the offset of the next value.
func (r *jsonReader) start() int {
	text := r.lines.text
	return len(text) - len(strings.TrimLeft(text[r.decoder.InputOffset():], " \t\n,:"))
}

// peek returns the first byte of the next value, or 0 at the end.
func (r *jsonReader) peek() byte {
	if at := r.start(); at < len(r.lines.text) {
		return r.lines.text[at]
	}
	return 0
}

func (r *jsonReader) place() string {
	return fmt.Sprintf("%s, line %d", r.path, r.lines.lineAt(r.start()))
}

func (r *jsonReader) syntax(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(r.place(), "the JSON breaks off here")
	}
	return errorAt(r.place(), "not valid JSON: %v", err)
}

// bracket consumes an opening or closing bracket.
func (r *jsonReader) bracket() error {
	if _, err := r.decoder.Token(); err != nil {
		return r.syntax(err)
	}
	return nil
}

func (r *jsonReader) list() error {
	if err := r.bracket(); err != nil {
		return err
	}
	for r.decoder.More() {
		if err := r.object(false); err != nil {
			return err
		}
	}
	return r.bracket()
}

// object reads one record. At the top of the file it may instead be a wrapper, as in {"data": [...]}.
func (r *jsonReader) object(top bool) error {
	if next := r.peek(); next != '{' && next != 0 {
		return errorAt(r.place(), "expected a JSON object here, not %q; JSON has no comments and no comma after a last item", next)
	}
	row, wrapper := r.newRow(r.place()), false
	if err := r.bracket(); err != nil {
		return err
	}
	var keys []string
	empty := !r.decoder.More()
	for r.decoder.More() {
		token, err := r.decoder.Token()
		if err != nil {
			return r.syntax(err)
		}
		key, _ := token.(string)
		if top && r.peek() == '[' && wrapsRows(key) {
			wrapper, err = true, r.list()
		} else {
			keys, err = r.field(row, keys, key)
		}
		if err != nil {
			return err
		}
	}
	if err := r.bracket(); err != nil || empty {
		return err
	}
	if wrapper {
		r.table.Unread = append(r.table.Unread, keys...)
		return nil
	}
	if len(keys) == 0 {
		return row.Errorf(`this object holds only other objects; save a list with one flat object for each row (in pandas, orient="records")`)
	}
	if missing := r.missing(keys); len(missing) > 0 {
		return row.Errorf("%s", describeMissing(missing, keys))
	}
	return r.add(row, keys)
}

func wrapsRows(key string) bool {
	switch Fold(key) {
	case "data", "rows", "items", "records", "tasks", "questions", "answers", "examples":
		return true
	}
	return false
}

// field reads a key's value into row, and adds the key to keys unless the value is a nested object.
func (r *jsonReader) field(row Row, keys []string, key string) ([]string, error) {
	var raw json.RawMessage
	if err := r.decoder.Decode(&raw); err != nil {
		return nil, r.syntax(err)
	}
	if len(keys) == maxColumns {
		return nil, row.Errorf("more than the limit of %d columns", maxColumns)
	}
	h := r.heading(key)
	if raw[0] == '{' { // such as Spider's parse tree, named sql
		return keys, nil
	}
	if h.column < 0 {
		return append(keys, key), nil
	}
	items := []json.RawMessage{raw}
	if raw[0] == '[' {
		items = nil
		if err := json.Unmarshal(raw, &items); err != nil {
			return nil, r.syntax(err)
		}
	}
	values := make([]string, len(items))
	for i, item := range items {
		switch item[0] {
		case '{', '[':
			return nil, row.Errorf("%s must be text or a list of texts", Quote(key))
		case '"', 'n':
			if err := json.Unmarshal(item, &values[i]); err != nil {
				return nil, r.syntax(err)
			}
		default: // a number keeps its digits, however long
			values[i] = string(item)
		}
	}
	return append(keys, key), row.put(h, values...)
}
