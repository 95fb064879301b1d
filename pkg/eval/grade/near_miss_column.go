package grade

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/proto/pb"
)

// reading pairs a reference's column with one of the answer's, both as they are once its conventions are undone.
type reading struct {
	want, got   *column
	origin      origin
	link        link
	conventions conventions
}

func (r reading) with(kind, format string, args ...any) reading {
	r.conventions = append(slices.Clip(r.conventions), convention{kind, fmt.Sprintf(format, args...)})
	return r
}

func (s nearSearch) readingOf(from, to int) reading {
	return reading{
		want: &s.want.columns[from], got: &s.got.columns[to], origin: s.want.origin(from).passedOn(),
		link: link{from: from, to: to},
	}
}

// readings returns the answer's columns that may be a reference's, the likeliest first. On a large table it stops at
// the first.
func (s nearSearch) readings(from int) (readings []reading) {
	var pairs []reading
	for to := range s.got.columns {
		pairs = append(pairs, s.readingOf(from, to))
	}
	for _, plain := range s.likeliestFirst(pairs) {
		if len(readings) > 0 && !s.canAffordAll() || !s.spend(2) {
			break
		}
		plain.link = s.link(from, plain.link.to, len(s.want.Rows) != len(s.got.Rows))
		if plain.fits() {
			readings = append(readings, plain)
		} else {
			readings = append(readings, s.converted(plain)...)
		}
	}
	return s.likeliestFirst(readings)
}

// converted returns the ways in which two columns fit under other conventions.
func (s nearSearch) converted(plain reading) (readings []reading) {
	// Each step adds to the candidates, so that conventions combine.
	candidates := []reading{plain}
	for _, step := range []func(reading) []reading{s.nullLabel, s.nullAsZero, s.percentage, s.rounding} {
		for _, r := range candidates {
			candidates = append(candidates, step(r)...)
		}
	}
	for _, r := range candidates[1:] {
		if !s.spend(4) {
			break
		}
		r.link = s.read(r).link(0, 0, true)
		if r.link.from, r.link.to = plain.link.from, plain.link.to; r.fits() {
			readings = append(readings, r)
		}
	}
	return readings
}

// fits reports whether the shorter column's values are among the longer's.
func (r reading) fits() bool {
	return r.link.got != nil && contained(r.link.want.keys, r.link.got.keys)
}

// likeliestFirst sorts readings by how many conventions they need, then by the columns' names and places.
func (s nearSearch) likeliestFirst(readings []reading) []reading {
	const perConvention = 4
	slices.SortStableFunc(readings, func(a, b reading) int {
		return perConvention*(len(a.conventions)-len(b.conventions)) + s.likeness(b.link) - s.likeness(a.link)
	})
	return readings
}

// nullAsZero reads NULL as zero in the column that has it, if the other has zeros and no NULL.
func (s nearSearch) nullAsZero(r reading) []reading {
	if len(r.conventions) > 0 || sharedKind(r.want, r.got) != asNumber || r.want.hasNull() == r.got.hasNull() {
		return nil
	}
	side, other, how := &r.want, r.got, "0 where the reference has NULL"
	if r.got.hasNull() {
		side, other, how = &r.got, r.want, "NULL where the reference has 0"
	}
	if !slices.ContainsFunc(other.keyed(asNumber).numbers, number.isZero) {
		return nil
	}
	*side = (*side).replaced(&pb.Cell{Null: true}, &pb.Cell{Text: "0"})
	return []reading{r.with(pb.NearNullAsZero, "the answer's %s has %s", s.columnName(r.link.from), how)}
}

// nullLabel reads as NULL a label that one query gives to the NULL group, or one in each query.
func (s nearSearch) nullLabel(r reading) []reading {
	wantLabel, gotLabel := s.wantQuery.nullGroupIn(r.want), s.gotQuery.nullGroupIn(r.got)
	if wantLabel == unpaired || gotLabel == unpaired {
		return nil
	}
	want, got := r.want.cell(wantLabel), r.got.cell(gotLabel)
	isMeasure := r.want.kind == asNumber && s.wantQuery.aggregates(r.want.name)
	// A label that the other table has too names a group of its own there.
	if isMeasure || r.want.has(got) || r.got.has(want) {
		return nil
	}
	r = r.with(pb.NearNullLabel, "the answer labels the NULL group of %s %s, not %s",
		s.columnName(r.link.from), cellText(r.got, gotLabel), cellText(r.want, wantLabel))
	null := &pb.Cell{Null: true}
	r.want, r.got = r.want.replaced(want, null), r.got.replaced(got, null)
	return []reading{r}
}

func (c *column) has(cell *pb.Cell) bool {
	return slices.ContainsFunc(c.rows, func(row *pb.Row) bool { return sameCell(row.Cells[c.index], cell) })
}

func (c *column) hasNull() bool { return c.has(&pb.Cell{Null: true}) }

func (c *column) replaced(old, cell *pb.Cell) *column {
	return c.mapped(c.typeName, func(row int) *pb.Cell {
		if sameCell(c.cell(row), old) {
			return cell
		}
		return c.cell(row)
	})
}

func (n number) isZero() bool { return n.finite && n.value == 0 }

// isBlankAt reports whether a cell is NULL or zero.
func (c *column) isBlankAt(row int) bool {
	return c.cell(row).GetNull() || c.keyed(asNumber).numbers[row].isZero()
}

func (c *column) isBlank() bool {
	for row := range c.rows {
		if !c.isBlankAt(row) {
			return false
		}
	}
	return true
}
