package grade

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// A near miss has a reference's facts under another convention. The search here undoes conventions in columns
// (near_miss_column.go, near_miss_joined.go) and in rows (near_miss_rows.go, near_miss_tie.go). It finds a near miss
// only if the tables then match by the ordinary rules.

// truncated is found as the conventions are, to give a reason. It is a mistake, so it is no near miss.
const truncated = "truncated"

// kindOrder lists the kinds, the main ones first.
var kindOrder = []string{
	truncated, pb.NearPercentage, pb.NearJoinedColumns, pb.NearNullLabel, pb.NearCutTie, pb.NearZeroRows,
	pb.NearDuplicates, pb.NearNullAsZero, pb.NearRounding,
}

// convention is one way in which an answer departs from a reference.
type convention struct{ kind, reason string }

// conventions are all that set an answer apart from a reference.
type conventions []convention

// distinct returns the first of each kind, the main kind first.
func (cs conventions) distinct() conventions {
	sorted := slices.Clone(cs)
	slices.SortStableFunc(sorted, func(a, b convention) int {
		return slices.Index(kindOrder, a.kind) - slices.Index(kindOrder, b.kind)
	})
	return slices.CompactFunc(sorted, func(a, b convention) bool { return a.kind == b.kind })
}

func (cs conventions) kinds() (kinds []string) {
	for _, c := range cs.distinct() {
		kinds = append(kinds, c.kind)
	}
	return kinds
}

func (cs conventions) isNearMiss() bool { return len(cs) > 0 && cs.distinct()[0].kind != truncated }

func (cs conventions) reason() string {
	var reasons []string
	for _, c := range cs.distinct() {
		reasons = append(reasons, c.reason)
	}
	return strings.Join(reasons, "; and ")
}

// nearSearch looks for the conventions that set one answer apart from one reference.
type nearSearch struct {
	*comparison
	wantQuery, gotQuery *query
	// cutsTie reports whether the answer would have the reference's rows if it kept its ties. It may be nil.
	cutsTie func() bool
	// cells is how many more cells the search may look at. The searches that it starts share it.
	cells *int
}

// conventions returns what sets the answer apart, or nothing if there is more to it or the search reaches its bound.
func (c *comparison) conventions(wantQuery, gotQuery *query, cutsTie func() bool) conventions {
	if len(c.want.Rows) == 0 || len(c.got.Rows) == 0 {
		return nil
	}
	const base, perCell = 2_000_000, 40
	cells := base + perCell*(len(c.want.Rows)*len(c.want.columns)+len(c.got.Rows)*len(c.got.columns))
	s := nearSearch{c, wantQuery, gotQuery, cutsTie, &cells}
	if stepped := withSteps(c.got, gotQuery.sql); stepped != nil {
		s.comparison = compare(c.want, stepped, c.tolerance)
	}
	if found := s.find(maxJoins); found != nil {
		return found
	}
	for s.comparison = range s.joinedMonths() {
		if found := s.find(maxJoins); found != nil || cells < 0 {
			return found
		}
	}
	return nil
}

func (s nearSearch) find(joins int) conventions {
	if found := s.byColumns(); found != nil || joins == 0 {
		return found
	}
	for joined, how := range s.joinings() {
		if joined.matches() {
			return conventions{how}
		}
		if found := joined.find(joins - 1); found != nil {
			return append(found, how)
		}
	}
	return nil
}

// spend reports whether the search may look at so many columns.
func (s nearSearch) spend(columns int) bool {
	const overhead = 20
	*s.cells -= columns * (overhead + len(s.want.Rows) + len(s.got.Rows))
	return *s.cells >= 0
}

// canAffordAll reports whether the search may try every pair of columns under every convention.
func (s nearSearch) canAffordAll() bool {
	const perPair = 16
	return *s.cells > perPair*len(s.want.columns)*len(s.got.columns)*(len(s.want.Rows)+len(s.got.Rows))
}

func (s nearSearch) byColumns() conventions {
	required := s.want.required()
	if len(s.got.columns) < len(required) {
		return nil
	}
	options := make([][]reading, len(required))
	for i, from := range required {
		if options[i] = s.readings(from); len(options[i]) == 0 {
			return nil
		}
	}
	slices.SortStableFunc(options, func(a, b []reading) int { return len(a) - len(b) })
	return s.choose(nil, mapping{want: make([]uint64, len(s.want.Rows)), got: make([]uint64, len(s.got.Rows))}, options)
}

// choose picks a reading for each column that is left, as long as the shorter table's rows are among the longer's.
func (s nearSearch) choose(chosen []reading, m mapping, options [][]reading) conventions {
	if len(options) == 0 {
		return s.verify(chosen, m)
	}
	for _, r := range options[0] {
		if m.uses(r.link.to) {
			continue
		}
		if !s.spend(1) {
			return nil
		}
		larger, _, _ := m.withForced([][]link{{r.link}})
		if !contained(larger.want, larger.got) {
			continue
		}
		if found := s.choose(append(slices.Clip(chosen), r), larger, options[1:]); found != nil {
			return found
		}
	}
	return nil
}

// contained reports whether the shorter list's keys are all in the longer, as many times or more.
func contained(a, b []uint64) bool {
	if len(a) == len(b) {
		return sum(a) == sum(b)
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	_, lacking := surplus(b, a)
	return lacking == 0
}

// verify compares whole rows, with the chosen readings and any convention in the rows undone.
func (s nearSearch) verify(chosen []reading, m mapping) conventions {
	chosen = slices.SortedFunc(slices.Values(chosen), func(a, b reading) int { return a.link.from - b.link.from })
	var found conventions
	for _, r := range chosen {
		found = append(found, r.conventions...)
	}
	// Any query that finds nothing gives NULLs and zeros, so they are near only to as many of the same.
	hasFacts := slices.ContainsFunc(chosen, func(r reading) bool { return !r.got.isBlank() })
	sameBlank := len(s.want.Rows) == len(s.got.Rows) && slices.Equal(found.kinds(), []string{pb.NearNullAsZero})
	if !hasFacts && !sameBlank || !s.spend(4*len(chosen)) {
		return nil
	}
	read := s.read(chosen...)
	if len(s.want.Rows) == len(s.got.Rows) {
		if found == nil || !read.matches() {
			return nil
		}
		return found
	}
	if how, ok := s.byRows(read, chosen, m); ok {
		return append(found, how)
	}
	return nil
}

// read returns the comparison of the readings' columns alone.
func (s nearSearch) read(readings ...reading) *comparison {
	var wantColumns, gotColumns []*column
	want := &expectation{tieGroups: s.want.tieGroups, asked: s.want.asked}
	for _, r := range readings {
		wantColumns, gotColumns = append(wantColumns, r.want), append(gotColumns, r.got)
		want.origins = append(want.origins, r.origin)
	}
	want.result = resultOf(wantColumns...)
	return compare(want, resultOf(gotColumns...), s.tolerance)
}
