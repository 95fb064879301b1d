package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonReader reads objects one after another (JSON Lines), a list of them, or an object around one such list.
type jsonReader struct {
	*tableReader
	decoder *json.Decoder
	lines   lineCursor
}

func (b *tableReader) parseJSON(text string) error {
	r := &jsonReader{b, json.NewDecoder(strings.NewReader(text)), lineCursor{text: text, line: 1}}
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
		return errorAt(r.place(), "expected a JSON object here, not %q; JSON has no comments and no comma after a last item",
			next)
	}
	row, wrapper := r.newRow(r.place()), false
	if err := r.bracket(); err != nil {
		return err
	}
	var keys []string
	fields := 0
	for ; r.decoder.More(); fields++ {
		if fields == maxColumns {
			return row.Errorf("%s", tooManyColumns)
		}
		token, err := r.decoder.Token()
		if err != nil {
			return r.syntax(err)
		}
		key, _ := token.(string)
		if top && r.peek() == '[' && wrapsRows(key) {
			wrapper, err = true, r.list()
		} else {
			keys, err = r.field(&row, keys, key)
		}
		if err != nil {
			return err
		}
	}
	if err := r.bracket(); err != nil {
		return err
	}
	switch missing := r.missing(keys); {
	case fields == 0:
		r.records++
	case wrapper:
		r.addTitles(r.newRow(""), keys)
	case len(keys) == 0:
		r.addFault(row.Errorf("this object holds only other objects; " +
			`save a list with one flat object for each row (in pandas, orient="records")`))
	case len(missing) > 0:
		r.addFault(row.Errorf("%s", describeMissing(missing, keys)))
	case row.Fault != nil:
		r.addFault(row.Fault)
	default:
		r.addTitles(row, keys)
		r.add(row)
	}
	return r.checkSize()
}

func wrapsRows(key string) bool {
	switch NormalizeName(key) {
	case "data", "rows", "items", "records", "tasks", "questions", "answers", "examples":
		return true
	}
	return false
}

// field reads a key's value into row, and adds the key to keys unless the value is a nested object.
// A value that does not fit its column becomes the row's Fault.
func (r *jsonReader) field(row *Row, keys []string, key string) ([]string, error) {
	start := r.start()
	if err := r.decoder.Decode(new(anyValue)); err != nil {
		return nil, r.syntax(err)
	}
	raw, h := r.lines.text[start:r.decoder.InputOffset()], r.heading(key)
	plain := raw[0] != '{' // An object may be Spider's parse tree, named sql.
	if plain {
		keys = append(keys, key)
	}
	if h.column < 0 || row.Fault != nil {
		return keys, nil //nolint:nilerr // The row keeps its first fault.
	}
	values, ok := jsonTexts(raw)
	nested := slices.IndexFunc(r.columns, func(c Column) bool { return c.Nested })
	switch {
	case (!ok || len(values) > 1) && r.columns[h.column].Match != nil && nested >= 0:
		row.Fault = row.put(&heading{column: nested, title: h.title}, raw)
		if !plain && r.columns[h.column].Required {
			keys = append(keys, key)
		}
	case ok:
		row.Fault = row.put(h, values...)
	case plain:
		row.Fault = row.Errorf("%s must be text or a list of texts", Quote(key))
	}
	return keys, nil
}

// anyValue lets a decoder check a value and pass over it.
type anyValue struct{}

func (*anyValue) UnmarshalJSON([]byte) error { return nil }

// jsonTexts reads a plain JSON value, or a list of them up to one past the limit. A number keeps its digits.
func jsonTexts(raw string) (texts []string, ok bool) {
	if raw = strings.TrimSpace(raw); raw[0] == '{' || raw[0] == '[' && !json.Valid([]byte(raw)) {
		return nil, false
	}
	ok = true
	gjson.Parse(raw).ForEach(func(_, item gjson.Result) bool {
		text := item.Str
		if item.Type != gjson.String && item.Type != gjson.Null {
			text = item.Raw
		}
		texts, ok = append(texts, text), item.Type != gjson.JSON
		return ok && len(texts) <= maxListItems
	})
	return texts, ok
}

// lineCursor walks forward through a text's lines.
type lineCursor struct {
	text         string
	line, offset int
}

// lineAt returns the number of the line that holds a byte.
func (c *lineCursor) lineAt(offset int) int {
	if offset = min(offset, len(c.text)); offset > c.offset {
		c.line += strings.Count(c.text[c.offset:offset], "\n")
		c.offset = offset
	}
	return c.line
}
