package grade

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
	"github.com/masbench/masbench/proto/pb"
)

func TestNearMisses(t *testing.T) { checkCases(t, "near_misses.txt") }

func TestAnAcceptedNearMissIsRightAndNotExact(t *testing.T) {
	c := newFixture(t)
	task := c.task("VALUES ('a', 0.25), ('b', 0.75)")
	answer := c.answer(c.sales, "VALUES ('a', 25), ('b', 75), ('c', 0)")
	kinds := []string{pb.NearPercentage, pb.NearZeroRows}
	for accepted, want := range []string{pb.WrongTable, pb.WrongTable, pb.Success} {
		task.AcceptedNearMisses = kinds[:accepted]
		got := c.grade(task, answer)
		if got.Outcome != want || got.Match.Exact || !slices.Equal(got.Match.NearMisses, kinds) ||
			(got.Match.Expected == nil) != got.Match.Correct {
			t.Errorf("with %v accepted, got %v", task.AcceptedNearMisses, got)
		}
	}
	task = c.task("SELECT 0.25", "SELECT 25.25")
	task.AcceptedNearMisses = []string{pb.NearRounding}
	if got := c.match(task, "SELECT round(25.25)"); !got.Correct {
		t.Errorf("the reference with the accepted kind was passed over: %v", got)
	}
}

func TestANearMissMustHoldOnTheTwins(t *testing.T) {
	c := newFixture(t)
	own, twin := c.load("own", "CREATE TABLE t AS SELECT 1 AS n"), c.load("twin", "CREATE TABLE t AS SELECT 2 AS n")
	for _, test := range []struct {
		references []string
		sql, kinds string
		onTwin     bool
	}{
		{[]string{"n / 4.0"}, "n * 25", "percentage", false},
		{[]string{"n / 4.0"}, "25", "", false},
		{[]string{"n / 8.0 + 0.125"}, "round(n * 12.5 + 12.5)", "percentage,rounding", false},
		{[]string{"n * 2.4 - 0.4"}, "round(n * 2.4 - 0.4)", "rounding", true},
		{[]string{"n"}, "1", "", true},
		{[]string{"0.25", "n / 8.0 + 0.25"}, "n * 25", "", false},
		{[]string{"25", "n / 4.0"}, "n * 25", "percentage", false},
	} {
		task := &pb.Task{Id: "T", Database: own, Twins: []*pb.Database{twin}}
		for _, reference := range test.references {
			task.References = append(task.References, "SELECT "+reference+" FROM t")
		}
		sql := "SELECT " + test.sql + " FROM t"
		got := c.match(task, sql)
		if got.Correct || strings.Join(got.NearMisses, ",") != test.kinds || (got.Twin == twin.Name) != test.onTwin ||
			strings.Contains(got.Reason, "luck") {
			t.Errorf("%v: got %v", test, got)
		}
		task.AcceptedNearMisses = slices.Collect(maps.Keys(pb.NearMisses))
		if got := c.match(task, sql); got.Correct != (test.kinds != "") || got.Exact {
			t.Errorf("%v: with every kind accepted, got %v", test, got)
		}
	}
}

func TestEveryKindHasItsPlace(t *testing.T) {
	if got := slices.Sorted(slices.Values(kindOrder[1:])); !slices.Equal(got, slices.Sorted(maps.Keys(pb.NearMisses))) {
		t.Errorf("kindOrder has %v", got)
	}
}

// nearMissOf searches two tables, as if any part of the reference's rows were a tie.
func nearMissOf(want, got *pb.Table, cutsTie bool) []string {
	c := comparing(want, got)
	c.want.origins = slices.Repeat([]origin{{displayed: true}}, len(want.Columns))
	if c.matches() {
		return []string{"right"}
	}
	if found := c.conventions(&query{}, &query{}, func() bool { return cutsTie }); found.isNearMiss() {
		return found.kinds()
	}
	return nil
}

// drawFacts returns rows of a first name, a last name, a share and an amount, and the same under some conventions.
func drawFacts(t *rapid.T) (want, got [][]string, kinds []string) {
	uses := func(kind string) bool {
		used := rapid.Bool().Draw(t, kind)
		if used {
			kinds = append(kinds, kind)
		}
		return used
	}
	percent, joined, label := uses(pb.NearPercentage), uses(pb.NearJoinedColumns), uses(pb.NearNullLabel)
	zero, rounded := uses(pb.NearNullAsZero), uses(pb.NearRounding)
	for i, n := range rapid.SliceOfNDistinct(rapid.IntRange(1, 40), 3, 8, rapid.ID).Draw(t, "values") {
		first, last := "Ann"+string(rune('a'+i)), "Lee"+string(rune('a'+i))
		row := []string{first, last, "group" + strconv.Itoa(i), fmt.Sprintf("0.%02d", 2*n), fmt.Sprintf("%d.7", 100+3*n)}
		given := slices.Clone(row)
		if percent {
			given[3] = strconv.Itoa(2 * n)
		}
		if rounded {
			given[4] = strconv.Itoa(101 + 3*n)
		}
		if i == 0 && label {
			row[2], given[2] = "", "unknown"
		}
		if i == 1 && zero {
			row[4], given[4] = "", "0"
		}
		if joined {
			given = slices.Replace(given, 0, 2, last+", "+first)
		}
		want, got = append(want, row), append(got, given)
	}
	switch width := len(got[0]); {
	case uses(pb.NearZeroRows):
		got = append(got, append(slices.Repeat([]string{"Nobody"}, width-2), "0", "0"))
	case uses(pb.NearDuplicates):
		got = append(got, slices.Clone(got[2]))
	}
	return want, got, kinds
}

func tableOfFacts(rows [][]string) *pb.Table {
	types := append(slices.Repeat([]string{"text"}, len(rows[0])-2), "numeric", "numeric")
	return generate(len(rows), types, func(row, column int) string { return rows[row][column] })
}

func TestAChangedFactIsNeverANearMiss(t *testing.T) {
	property.CheckMany(t, func(t *rapid.T) {
		facts, given, kinds := drawFacts(t)
		want, seed := tableOfFacts(facts), rapid.Uint64().Draw(t, "seed")
		if len(kinds) == 0 {
			kinds = []string{"right"}
		}
		found := nearMissOf(want, shuffled(tableOfFacts(given), seed, true), false)
		if slices.Sort(found); !slices.Equal(found, slices.Sorted(slices.Values(kinds))) {
			t.Fatalf("%v for %v is %v, want %v", given, facts, found, kinds)
		}

		row, column := rapid.IntRange(0, len(facts)-1).Draw(t, "row"), rapid.IntRange(0, len(given[0])-1).Draw(t, "column")
		value, err := strconv.ParseFloat(given[row][column], 64)
		switch other := (row + rapid.IntRange(1, len(facts)-1).Draw(t, "other")) % len(facts); {
		case rapid.Bool().Draw(t, "swap"):
			given[row][column], given[other][column] = given[other][column], given[row][column]
		case err == nil && value != 0:
			changed := rapid.SampledFrom([]float64{0, value + 1, value - 1, value * 100, value / 100, -value}).Draw(t, "value")
			given[row][column] = strconv.FormatFloat(changed, 'g', 10, 64)
		default:
			given[row][column] = "7"
		}
		if found := nearMissOf(want, shuffled(tableOfFacts(given), seed, true), true); found != nil {
			t.Fatalf("%v for %v is %v", given, facts, found)
		}
	})
}

// largeTables returns shares, and the same as percentages with a row of zeros.
func largeTables(rows, columns int) (want, got *pb.Table) {
	types := append([]string{"text"}, slices.Repeat([]string{"numeric"}, columns)...)
	cell := func(prefix string) func(row, column int) string {
		return func(row, column int) string {
			switch {
			case column == 0:
				return "label " + strconv.Itoa(row)
			case row == rows:
				return "0"
			}
			return prefix + strconv.Itoa(10+(row*(column+7)+column*column)%89)
		}
	}
	return generate(rows, types, cell("0.")), generate(rows+1, types, cell(""))
}

func TestNearMissesOfLargeTables(t *testing.T) {
	for _, size := range [][2]int{{20_000, 2}, {200, 30}} {
		want, got := largeTables(size[0], size[1])
		if found := nearMissOf(want, got, false); !slices.Equal(found, []string{pb.NearPercentage, pb.NearZeroRows}) {
			t.Errorf("%v: got %v", size, found)
		}
		if found := nearMissOf(want, withLabelsSwapped(got), true); found != nil {
			t.Errorf("%v: with two labels swapped, got %v", size, found)
		}
	}
}

func withLabelsSwapped(t *pb.Table) *pb.Table {
	t = proto.CloneOf(t)
	t.Rows[0].Cells[0], t.Rows[1].Cells[0] = t.Rows[1].Cells[0], t.Rows[0].Cells[0]
	return t
}

func BenchmarkNearMisses(b *testing.B) {
	for _, size := range [][2]int{{10, 2}, {10_000, 2}, {100_000, 2}, {500, 50}, {5000, 50}} {
		want, got := largeTables(size[0], size[1])
		for name, got := range map[string]*pb.Table{"near": got, "wrong": withLabelsSwapped(got)} {
			b.Run(fmt.Sprint(size, name), func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(float64(len(nearMissOf(want, got, false))), "kinds")
				}
			})
		}
	}
}
