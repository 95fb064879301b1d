package grade

import (
	"github.com/masbench/masbench/pkg/eval/table"
)

// readLabels keys each label without its padding and letter case, and a date by its value. Where that would merge
// different labels of the column, their keys keep the case, and if need be the padding too.
func (c *column) readLabels(v *keyedColumn, kind valueKind) {
	loose := func(text string) uint64 {
		moment, ok := table.ParseMoment(text)
		if !ok {
			return keyOf(asLabel, table.NormalizeLabel(text))
		}
		v.hasZones = v.hasZones || moment.Zoned
		if kind == asInstant {
			moment.Wall -= moment.Offset
		}
		return keyOfCount(asInstant, moment.Wall)
	}
	var rows []int
	for row := range c.rows {
		if c.cell(row).GetNull() {
			v.keys[row] = nullKey
		} else {
			rows = append(rows, row)
		}
	}
	rows = c.assignKeys(v.keys, rows, loose)
	rows = c.assignKeys(v.keys, rows, func(text string) uint64 { return keyOf(asLabel, table.Unpad(text)) })
	for _, row := range rows {
		v.keys[row] = keyOf(asLabel, c.text(row))
	}
}

// assignKeys sets the rows' keys, and returns the rows where that merged different labels.
func (c *column) assignKeys(keys []uint64, rows []int, key func(text string) uint64) (merged []int) {
	first := make(map[uint64]int, len(rows))
	shared := map[uint64]bool{}
	for _, row := range rows {
		text := c.text(row)
		keys[row] = key(text)
		if earlier, seen := first[keys[row]]; !seen {
			first[keys[row]] = row
		} else if c.text(earlier) != text {
			shared[keys[row]] = true
		}
	}
	for _, row := range rows {
		if shared[keys[row]] {
			merged = append(merged, row)
		}
	}
	return merged
}
