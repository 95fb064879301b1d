package grade

import (
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// reading is a way to understand cells. Two columns are compared in one reading, which their types decide.
// A cell that makes no sense in it is read as a label.
type reading uint8

const (
	// asLabel covers text, and months, dates and timestamps as a calendar and a clock show them.
	asLabel reading = iota
	// asInstant differs from asLabel in that timestamps are moved to UTC.
	asInstant
	asNumber
	asTruth
	asClock
	asInterval
	// asNested covers JSON and arrays.
	asNested
	readings
)

// column is one column of a result.
type column struct {
	name, typeName string
	rows           []*pb.Row
	index          int
	// natural is the reading that the column's own type asks for.
	natural reading
	// quoted is set for a JSON column that holds only strings, and so is text.
	quoted bool
	views  [readings]struct {
		once sync.Once
		*view
	}
}

// view is a column in one reading.
type view struct {
	// keys has an entry for each row. Cells with different keys are different values.
	keys   []uint64
	digest uint64
	// numbers has an entry for each row in the reading asNumber.
	numbers      []number
	hasFractions bool
	hasZones     bool
	sorted       struct {
		once sync.Once
		*ascending
	}
}

func (c *column) init(t *pb.Table, index int) {
	c.name, c.typeName, c.rows, c.index = t.Columns[index].Name, t.Columns[index].Type, t.Rows, index
	switch name := c.typeName; {
	case table.IsNumeric(name):
		c.natural = asNumber
	case name == "bool":
		c.natural = asTruth
	case name == "time", name == "timetz":
		c.natural = asClock
	case name == "interval":
		c.natural = asInterval
	case name == "json", name == "jsonb":
		c.natural = c.jsonReading()
		c.quoted = c.natural == asLabel
	case c.isArray():
		c.natural = asNested
	}
}

// jsonReading lets a column of JSON scalars equal the plain values: data->'name' is the same answer as data->>'name'.
func (c *column) jsonReading() reading {
	found, seen := asNested, false
	for row := range c.rows {
		text := strings.TrimSpace(c.cell(row).GetText())
		if text == "" {
			continue
		}
		kind := asNumber
		switch text[0] {
		case '{', '[', 'n':
			return asNested
		case '"':
			kind = asLabel
		case 't', 'f':
			kind = asTruth
		}
		if seen && kind != found {
			return asNested
		}
		found, seen = kind, true
	}
	return found
}

func (c *column) isArray() bool { return strings.HasPrefix(c.typeName, "_") }

func (c *column) cell(row int) *pb.Cell { return c.rows[row].Cells[c.index] }

func (c *column) text(row int) string {
	text := c.cell(row).GetText()
	switch {
	case c.quoted:
		return unquoteJSON(text)
	case c.typeName == "bpchar":
		return strings.TrimRight(text, " ")
	}
	return text
}

// sharedReading returns the reading in which an answer's column is compared with a reference's.
func sharedReading(want, got *column) reading {
	switch {
	case want.isArray() && got.natural == asLabel, got.isArray() && want.natural == asLabel:
		return asLabel // as text, an array has lost the type of its elements
	case want.natural != asLabel:
		return want.natural
	case got.natural != asLabel:
		return got.natural
	case want.view(asLabel).hasZones && got.view(asLabel).hasZones:
		return asInstant
	}
	return asLabel
}

func (c *column) view(r reading) *view {
	slot := &c.views[r]
	slot.once.Do(func() {
		v := &view{keys: make([]uint64, len(c.rows))}
		switch r {
		case asLabel, asInstant:
			c.readLabels(v, r)
		case asNumber:
			c.readNumbers(v)
		default:
			c.readValues(v, r)
		}
		v.digest = sum(v.keys)
		slot.view = v
	})
	return slot.view
}

func (c *column) readNumbers(v *view) {
	v.numbers = make([]number, len(c.rows))
	for row := range c.rows {
		text := c.text(row)
		parsed, ok := table.ParseNumber(text, c.typeName)
		if !ok && c.natural == asLabel {
			parsed, ok = table.ParseFormatted(text)
		}
		n := number{key: textKey(c.cell(row))}
		if ok {
			n.key = keyOf(asNumber, parsed.Text)
		}
		if parsed.Finite() && !math.IsInf(parsed.Float, 0) {
			n.finite, n.value, n.whole, n.places = true, parsed.Float, parsed.Whole(), int16(min(parsed.Places(), math.MaxInt16))
			v.hasFractions = v.hasFractions || !n.whole
		}
		v.numbers[row], v.keys[row] = n, n.key
	}
}

func (c *column) readValues(v *view, r reading) {
	for row := range c.rows {
		key, ok := c.valueKey(c.text(row), r)
		if !ok || c.cell(row).GetNull() {
			key = textKey(c.cell(row))
		}
		v.keys[row] = key
	}
}

func (c *column) valueKey(text string, r reading) (uint64, bool) {
	switch r {
	case asTruth:
		truth, ok := table.ParseBool(text)
		if c.natural == asNumber {
			truth, ok = text == "1", text == "1" || text == "0"
		}
		return keyOf(r, strconv.FormatBool(truth)), ok
	case asClock:
		clock, ok := table.ParseClock(text)
		return keyOfCount(r, clock.Wall-clock.Offset), ok
	case asInterval:
		days, micros, ok := parseInterval(text)
		return mix(keyOfCount(r, days), keyOfCount(r, micros)), ok
	default:
		if c.quoted {
			return keyOf(r, strconv.Quote(text)), true
		}
		plain, ok := plainNested(text, c.typeName)
		return keyOf(r, plain), ok
	}
}
