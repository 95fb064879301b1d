package grade

import (
	"github.com/masbench/masbench/pkg/eval/table"
)

// readLabels gives each label the loosest key that no other label of the column has:
// with neither padding nor case (for a date, its value), then with case, then as it is written.
func (c *column) readLabels(v *view, r reading) {
	loose := func(text string) uint64 {
		moment, ok := table.ParseMoment(text)
		if !ok {
			return keyOf(asLabel, table.NormalizeLabel(text))
		}
		v.hasZones = v.hasZones || moment.Zoned
		if r == asInstant {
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
