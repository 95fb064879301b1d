package sheet

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// Row is one record of a table, or one mapping of a YAML file.
type Row struct {
	// Place names the file and the row, for messages.
	Place string
	// Fault, if set, says why the record could not be read. The row then holds nothing else.
	Fault error

	columns []Column
	cells   []cell
}

type cell struct {
	values []string
	// The title above each value, in a column with Match.
	titles []string
	// The heading that filled the cell. Nil when the record lacks the column.
	from *heading
}

// List returns the trimmed, non-empty values of the column with this Name.
func (r Row) List(name string) []string { return r.cell(name).values }

// Fields yields the title and value of each field in a column with Match.
func (r Row) Fields(name string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		c := r.cell(name)
		for i, title := range c.titles {
			if !yield(title, c.values[i]) {
				return
			}
		}
	}
}

func (r Row) cell(name string) *cell {
	for i := range r.columns {
		if r.columns[i].Name == name {
			return &r.cells[i]
		}
	}
	panic("sheet: no column " + name)
}

// reads reports whether a heading of the row's record is one that fills a column.
func (r Row) reads(h *heading) bool {
	if h.column < 0 {
		return false
	}
	from := r.cells[h.column].from
	return r.columns[h.column].Merge || from != nil && from.rank == h.rank
}

// Text returns the column's values, one a line.
func (r Row) Text(name string) string { return strings.Join(r.List(name), "\n") }

// Errorf returns a user's error that starts with the row's place.
func (r Row) Errorf(format string, args ...any) error { return errorAt(r.Place, format, args...) }

func errorAt(place, format string, args ...any) error {
	return usererr.New("%s: %s", place, fmt.Sprintf(format, args...))
}

// Bool reads yes or no as people and spreadsheets spell them. An empty cell gives fallback.
func (r Row) Bool(name string, fallback bool) (bool, error) {
	text := r.Text(name)
	if text == "" {
		return fallback, nil
	}
	value, ok := ParseBool(text)
	if !ok {
		return false, r.Errorf("%s is %s; write true or false", name, Quote(text))
	}
	return value, nil
}

// ParseBool reads the usual spellings of yes and no.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "x", "да", "истина", "wahr", "vrai", "verdadero":
		return true, true
	case "false", "f", "no", "n", "off", "0", "0.0", "-", "нет", "ложь", "falsch", "faux", "falso":
		return false, true
	}
	return false, false
}

// Number reads a finite number, which may have a decimal comma or a percent sign. An empty cell gives nil.
func (r Row) Number(name string) (*float64, error) {
	text := r.Text(name)
	if text == "" {
		return nil, nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	digits = strings.TrimSpace(digits)
	if whole, rest, ok := strings.Cut(digits, ","); ok && len(rest) == 3 && strings.Trim(whole, "+-0") != "" &&
		!strings.ContainsAny(rest, "eE") {
		return nil, r.Errorf("%s is %s, where the comma may mark decimals or thousands; write a point or leave it out",
			name, Quote(text))
	}
	value, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, r.Errorf("%s is %s, which is not a number", name, Quote(text))
	}
	if percent {
		value /= 100
	}
	return &value, nil
}

// put stores a field of the record, unless a heading with a preferred name has filled its column.
func (r Row) put(from *heading, values ...string) error {
	column, into := &r.columns[from.column], &r.cells[from.column]
	if into.from != nil && !column.Merge {
		if from.rank > into.from.rank {
			return nil
		}
		if from.rank < into.from.rank {
			into.values = nil
		}
	}
	if into.from = from; len(values) > maxListItems {
		return r.Errorf("%s has more than the limit of %d values", column.Name, maxListItems)
	}
	for _, value := range values {
		if value = strings.TrimSpace(unixLines(value)); value == "" {
			continue
		}
		if column.Match != nil {
			into.titles = append(into.titles, from.title)
		} else if len(into.values) > 0 && !column.Many && !column.Merge {
			if into.values[0] == value {
				continue
			}
			return r.Errorf("%s has two values; keep one", column.Name)
		}
		into.values = append(into.values, value)
	}
	return nil
}

// empty reports whether the row has no letter or digit, as in a row of dashes.
func (r Row) empty() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool {
		return slices.ContainsFunc(c.values, func(value string) bool { return strings.ContainsFunc(value, isAlphanumeric) })
	})
}
