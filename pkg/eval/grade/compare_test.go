package grade

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
	"github.com/masbench/masbench/proto/pb"
)

func generate(rows int, types []string, text func(row, column int) string) *pb.Table {
	t := &pb.Table{TotalRows: int64(rows)}
	for _, typeName := range types {
		t.Columns = append(t.Columns, &pb.Column{Type: typeName})
	}
	for row := range rows {
		cells := make([]*pb.Cell, len(types))
		for column := range cells {
			if cells[column] = (&pb.Cell{Text: text(row, column)}); cells[column].Text == "" {
				cells[column].Null = true
			}
		}
		t.Rows = append(t.Rows, &pb.Row{Cells: cells})
	}
	return t
}

func shuffled(t *pb.Table, seed uint64, rowsToo bool) *pb.Table {
	random := rand.New(rand.NewPCG(seed, 0))
	t = proto.CloneOf(t)
	random.Shuffle(len(t.Columns), func(i, j int) {
		t.Columns[i], t.Columns[j] = t.Columns[j], t.Columns[i]
		for _, row := range t.Rows {
			row.Cells[i], row.Cells[j] = row.Cells[j], row.Cells[i]
		}
	})
	if rowsToo {
		random.Shuffle(len(t.Rows), func(i, j int) { t.Rows[i], t.Rows[j] = t.Rows[j], t.Rows[i] })
	}
	return t
}

func comparing(want, got *pb.Table) *comparison {
	return compare(&expectation{result: newResult(want)}, newResult(got), defaultTolerance)
}

// Few values, some within the tolerance of others, make for duplicates, look-alike columns and chains of closeness.
var samples = map[string][]string{
	"numeric": {"", "1", "1.0000008", "1.0000016", "2000000", "2000001", "2000000.5"},
	"int4":    {"", "1", "2"},
	"text":    {"", "a", "A", "b ", "1", "2026-01"},
	"date":    {"", "2026-01-01", "2026-01-02"},
}

var freshValues = map[string]string{"numeric": "1.00001", "int4": "3", "text": "c", "date": "2026-01-03"}

func drawTable(t *rapid.T) *pb.Table {
	types := rapid.SliceOfN(rapid.SampledFrom([]string{"numeric", "int4", "text", "date"}), 1, 5).Draw(t, "types")
	return generate(rapid.IntRange(1, 6).Draw(t, "rows"), types, func(_, column int) string {
		return rapid.SampledFrom(samples[types[column]]).Draw(t, "cell")
	})
}

// drawAnswer returns want with a few cells drawn again, which leaves it right or makes it wrong.
func drawAnswer(t *rapid.T, want *pb.Table) *pb.Table {
	got := proto.CloneOf(want)
	for range rapid.IntRange(0, 3).Draw(t, "changes") {
		column := rapid.IntRange(0, len(got.Columns)-1).Draw(t, "column")
		text := rapid.SampledFrom(samples[got.Columns[column].Type]).Draw(t, "text")
		rapid.SampledFrom(got.Rows).Draw(t, "row").Cells[column] = &pb.Cell{Text: text, Null: text == ""}
	}
	return got
}

func TestShufflingKeepsTheVerdict(t *testing.T) {
	property.CheckMany(t, func(t *rapid.T) {
		want := drawTable(t)
		got, seed, ordered := drawAnswer(t, want), rapid.Uint64().Draw(t, "seed"), rapid.Bool().Draw(t, "ordered")
		before, after := comparing(want, got), comparing(want, shuffled(got, seed, !ordered))
		if ordered {
			before.want.tieGroups, after.want.tieGroups = noTies(len(want.Rows)), noTies(len(want.Rows))
		}
		if verdict := before.matches(); verdict != after.matches() {
			t.Fatalf("the verdict was %v before shuffling", verdict)
		} else if !verdict && after.difference().match(nil).Reason == "" {
			t.Fatal("a wrong table has no reason")
		}
	})
}

func TestAFreshValueFails(t *testing.T) {
	property.CheckMany(t, func(t *rapid.T) {
		want := drawTable(t)
		got := shuffled(want, rapid.Uint64().Draw(t, "seed"), true)
		if !comparing(want, got).matches() {
			t.Fatal("a shuffled table is wrong")
		}
		column := rapid.IntRange(0, len(got.Columns)-1).Draw(t, "column")
		rapid.SampledFrom(got.Rows).Draw(t, "row").Cells[column] = &pb.Cell{Text: freshValues[got.Columns[column].Type]}
		if comparing(want, got).matches() {
			t.Fatal("a table with a fresh value is right")
		}
	})
}

func TestSameResultIsSymmetric(t *testing.T) {
	property.CheckMany(t, func(t *rapid.T) {
		a := drawTable(t)
		b := shuffled(drawAnswer(t, a), 1, true)
		if SameResult(a, b) != SameResult(b, a) || !SameResult(a, shuffled(a, 2, true)) {
			t.Fatal("SameResult depends on an order")
		}
	})
	one := func(_, _ int) string { return "1" }
	narrow := generate(1, []string{"int4"}, one)
	if SameResult(narrow, generate(1, []string{"int4", "int4"}, one)) || SameResult(narrow, nil) ||
		SameResult(narrow, &pb.Table{Columns: narrow.Columns, Rows: narrow.Rows, TotalRows: 2}) {
		t.Error("tables of different sizes are the same")
	}
}

// anyAssignment tries every way to give each of n things a different one of m, as long as fits accepts the part so far.
func anyAssignment(n, m int, chosen []int, fits func(chosen []int) bool) bool {
	if len(chosen) == n {
		return true
	}
	for next := range m {
		if longer := append(slices.Clip(chosen), next); !slices.Contains(chosen, next) && fits(longer) &&
			anyAssignment(n, m, longer, fits) {
			return true
		}
	}
	return false
}

func TestAgreesWithBruteForce(t *testing.T) {
	const tolerance = 0.15
	verdicts := map[bool]int{}
	property.CheckMany(t, func(t *rapid.T) {
		rows, columns, extra := rapid.IntRange(1, 6).Draw(t, "rows"), rapid.IntRange(1, 3).Draw(t,
			"columns"), rapid.IntRange(0, 1).Draw(t, "extra")
		tenths := func(_, _ int) string { return "0." + strconv.Itoa(rapid.IntRange(1, 4).Draw(t, "tenths")) }
		want := generate(rows, slices.Repeat([]string{"numeric"}, columns), tenths)
		got := generate(rows, slices.Repeat([]string{"numeric"}, columns+extra), tenths)
		expected := anyAssignment(columns, columns+extra, nil, func(columnMap []int) bool {
			return anyAssignment(rows, rows, nil, func(rowMap []int) bool {
				row := len(rowMap) - 1
				for from, to := range columnMap {
					if gap := int(want.Rows[row].Cells[from].Text[2]) - int(got.Rows[rowMap[row]].Cells[to].Text[2]); gap*gap > 1 {
						return false
					}
				}
				return true
			})
		})
		verdicts[expected]++
		if compare(&expectation{result: newResult(want)}, newResult(got), tolerance).matches() != expected {
			t.Fatalf("brute force says %v", expected)
		}
	})
	if verdicts[true] < 10 || verdicts[false] < 10 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

// lookAlikes returns tables of 50 columns that each hold the same values.
func lookAlikes() map[string]*pb.Table {
	whole, fractions := slices.Repeat([]string{"int4"}, 50), slices.Repeat([]string{"numeric"}, 50)
	bit := func(set bool) string { return map[bool]string{true: "1", false: "0"}[set] }
	random := rand.New(rand.NewPCG(1, 2))
	var orders [][]int
	for range 50 {
		orders = append(orders, random.Perm(500))
	}
	return map[string]*pb.Table{
		"equal":   generate(500, whole, func(row, _ int) string { return strconv.Itoa(row) }),
		"rotated": generate(500, fractions, func(row, column int) string { return strconv.Itoa((row+column)%500) + ".5" }),
		"crowded": generate(500, fractions, func(row, column int) string {
			return fmt.Sprintf("1000%03d.5", orders[column][row])
		}),
		"diagonal": generate(50, whole, func(row, column int) string { return bit(row == column) }),
		"ring":     generate(50, whole, func(row, column int) string { return bit(row == column || row == (column+1)%50) }),
		"flags":    generate(500, whole, func(row, column int) string { return bit(orders[column][row] < 250) }),
	}
}

// withSwap moves two different values of one column into each other's rows, so that the column still looks right.
func withSwap(t *pb.Table) *pb.Table {
	t = proto.CloneOf(t)
	first := t.Rows[3].Cells
	for _, row := range slices.Backward(t.Rows) {
		if !sameCell(first[3], row.Cells[3]) {
			first[3], row.Cells[3] = row.Cells[3], first[3]
			break
		}
	}
	return t
}

func TestLookAlikeColumns(t *testing.T) {
	for name, want := range lookAlikes() {
		for seed := range uint64(3) {
			if !comparing(want, shuffled(want, seed, true)).matches() {
				t.Errorf("%s: shuffled with seed %d, it is wrong", name, seed)
			}
		}
		if c := comparing(want, shuffled(withSwap(want), 1, true)); c.matches() || c.difference().reason() == "" {
			t.Errorf("%s: with two values swapped, it is right or has no reason", name)
		}
	}
}

func TestTheSearchIsBounded(t *testing.T) {
	// Any two of these columns look like any other two.
	parity := func(row, column int) string { return strconv.Itoa(bits.OnesCount(uint(row&(column+1))) % 2) }
	want, wider := generate(64, slices.Repeat([]string{"int4"}, 50), parity), generate(64,
		slices.Repeat([]string{"int4"}, 51), parity)
	if c := comparing(want, shuffled(wider, 1, true)); c.matches() ||
		!strings.Contains(c.difference().reason(), "too alike") {
		t.Error("the search did not stop at its bound and say so")
	}
	if !comparing(want, shuffled(wider, 1, false)).matches() {
		t.Error("with its rows in order, the table is wrong")
	}
	for i, column := range want.Columns {
		column.Name = "c" + strconv.Itoa(i)
	}
	if !comparing(want, shuffled(want, 1, true)).matches() {
		t.Error("with the reference's names, the table is wrong")
	}
}

// longTables returns a reference and a right answer with a float's noise. The numbers are closer than the tolerance.
func longTables(rows int) (want, got *pb.Table) {
	cell := func(noise float64) func(row, column int) string {
		return func(row, column int) string {
			value := []float64{0, 1e6 + float64(row/3)/4, float64(row*7919%rows) / 1e6}[column]
			if column == 0 {
				return "label " + strconv.Itoa(row%3)
			}
			return strconv.FormatFloat(value*(1+noise*float64(row%5-2)), 'f', -1, 64)
		}
	}
	types := []string{"text", "float8", "float8"}
	return generate(rows, types, cell(0)), shuffled(generate(rows, types, cell(1e-12)), 1, true)
}

func TestLongTables(t *testing.T) {
	want, got := longTables(20_000)
	if !comparing(want, got).matches() {
		t.Error("a right table is wrong")
	}
	got.Rows[0] = got.Rows[1]
	c := comparing(want, got)
	if c.matches() {
		t.Fatal("a wrong table is right")
	}
	if d := c.difference(); len(d.missing) != 1 || len(d.extra) != 1 {
		t.Errorf("%d rows are missing and %d extra, want one of each", len(d.missing), len(d.extra))
	}
}

func BenchmarkLongTables(b *testing.B) {
	for _, rows := range []int{1000, 10_000, 100_000} {
		want, got := longTables(rows)
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			for b.Loop() {
				if !comparing(want, got).matches() {
					b.Fatal("wrong")
				}
			}
		})
	}
}

func BenchmarkLookAlikeColumns(b *testing.B) {
	for name, want := range lookAlikes() {
		for verdict, got := range map[string]*pb.Table{
			"right": shuffled(want, 1, true), "wrong": shuffled(withSwap(want), 1, true),
		} {
			b.Run(name+"/"+verdict, func(b *testing.B) {
				for b.Loop() {
					if c := comparing(want, got); !c.matches() {
						c.difference()
					}
				}
			})
		}
	}
}
