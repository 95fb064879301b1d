package grade

import (
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// valueKind says how cells are parsed for comparison. Two columns are compared as one kind, which their types decide. A
// cell that does not parse as that kind is compared as a label.
type valueKind uint8

const (
	// asLabel covers text, and months, dates and timestamps as a calendar and a clock show them.
	asLabel valueKind = iota
	// asInstant differs from asLabel in that timestamps are moved to UTC.
	asInstant
	asNumber
	// asSum differs from asNumber in that NULL is zero.
	asSum
	asTruth
	asClock
	asInterval
	// asNested covers JSON and arrays.
	asNested
	valueKinds
)

// column is one column of a result.
type column struct {
	name, typeName string
	rows           []*pb.Row
	index          int
	// kind is the one that the column's own type implies.
	kind valueKind
	// quoted is set for a JSON column that holds only strings, and so is text.
	quoted bool
	// step is the unit that an answer's query rounds the column to, if that has been read from its syntax.
	step   float64
	byKind [valueKinds]struct {
		once sync.Once
		*keyedColumn
	}
}

// keyedColumn is a column parsed as one kind of value, with a hash for each cell.
type keyedColumn struct {
	// keys has an entry for each row. Cells with different keys are different values.
	keys   []uint64
	digest uint64
	// numbers has an entry for each row if the kind is asNumber.
	numbers      []number
	hasFractions bool
	hasNulls     bool
	hasZones     bool
}

func (c *column) init(t *pb.Table, index int) {
	c.name, c.typeName, c.rows, c.index = t.Columns[index].Name, t.Columns[index].Type, t.Rows, index
	switch name := c.typeName; {
	case table.IsNumeric(name):
		c.kind = asNumber
	case name == "bool":
		c.kind = asTruth
	case name == "time", name == "timetz":
		c.kind = asClock
	case name == "interval":
		c.kind = asInterval
	case name == "json", name == "jsonb":
		c.kind = c.jsonKind()
		c.quoted = c.kind == asLabel
	case c.isArray():
		c.kind = asNested
	}
}

// jsonKind lets a column of JSON scalars equal the plain values: data->'name' is the same answer as data->>'name'.
func (c *column) jsonKind() valueKind {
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

// sharedKind returns the kind as which an answer's column is compared with a reference's.
func sharedKind(want, got *column) valueKind {
	switch {
	case want.isArray() && got.kind == asLabel, got.isArray() && want.kind == asLabel:
		return asLabel // as text, an array has lost the type of its elements
	case want.kind != asLabel:
		return want.kind
	case got.kind != asLabel:
		return got.kind
	case want.keyed(asLabel).hasZones && got.keyed(asLabel).hasZones:
		return asInstant
	}
	return asLabel
}

func (c *column) keyed(kind valueKind) *keyedColumn {
	slot := &c.byKind[kind]
	slot.once.Do(func() {
		v := &keyedColumn{keys: make([]uint64, len(c.rows))}
		switch kind {
		case asLabel, asInstant:
			c.readLabels(v, kind)
		case asNumber, asSum:
			c.readNumbers(v, kind)
		default:
			c.readValues(v, kind)
		}
		v.digest = sum(v.keys)
		slot.keyedColumn = v
	})
	return slot.keyedColumn
}

func (c *column) readNumbers(v *keyedColumn, kind valueKind) {
	v.numbers = make([]number, len(c.rows))
	for row := range c.rows {
		text := c.text(row)
		if c.cell(row).GetNull() {
			if v.hasNulls = true; kind == asSum {
				text = "0"
			}
		}
		parsed, ok := table.ParseNumber(text, c.typeName)
		if !ok && c.kind == asLabel {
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

func (c *column) readValues(v *keyedColumn, kind valueKind) {
	for row := range c.rows {
		key, ok := c.valueKey(c.text(row), kind)
		if !ok || c.cell(row).GetNull() {
			key = textKey(c.cell(row))
		}
		v.keys[row] = key
	}
}

func (c *column) valueKey(text string, kind valueKind) (uint64, bool) {
	switch kind {
	case asTruth:
		truth, ok := table.ParseBool(text)
		if c.kind == asNumber {
			truth, ok = text == "1", text == "1" || text == "0"
		}
		return keyOf(kind, strconv.FormatBool(truth)), ok
	case asClock:
		clock, ok := table.ParseClock(text)
		return keyOfCount(kind, clock.Wall-clock.Offset), ok
	case asInterval:
		days, micros, ok := parseInterval(text)
		return mix(keyOfCount(kind, days), keyOfCount(kind, micros)), ok
	default:
		if c.quoted {
			return keyOf(kind, strconv.Quote(text)), true
		}
		plain, ok := canonicalNested(text, c.typeName)
		return keyOf(kind, plain), ok
	}
}
