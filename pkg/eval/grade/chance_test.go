package grade

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
	"github.com/masbench/masbench/proto/pb"
)

func matchesAs(want, got *pb.Table, origins ...origin) bool {
	return compare(&expectation{result: newResult(want), origins: origins}, newResult(got), defaultTolerance).matches()
}

// The values are close, so that several round to the same number, and the oracle uses exact decimals.
func TestDisplayRoundingPassesNothingFurtherOff(t *testing.T) {
	verdicts := map[bool]int{}
	property.CheckMany(t, func(t *rapid.T) {
		rows, places := rapid.IntRange(1, 5).Draw(t, "rows"), rapid.Int32Range(0, 5).Draw(t, "places")
		base, exponent := rapid.Int64Range(-99999, 99999).Draw(t, "base"), rapid.Int32Range(-6, -2).Draw(t, "exponent")
		unit, right := decimal.New(1, -places), true
		var wants, gots []string
		for range rows {
			want := decimal.New(base+rapid.Int64Range(0, 30).Draw(t, "gap"), exponent)
			off := rapid.SampledFrom([]int64{0, 0, 0, 0, 0, 0, 1, -1}).Draw(t, "off")
			got := want.Round(places).Add(unit.Mul(decimal.NewFromInt(off)))
			gap := want.Sub(got).Abs()
			shown := places >= 1 && got.Abs().GreaterThanOrEqual(unit.Shift(displayDigits-1))
			tolerated := gap.LessThanOrEqual(decimal.Max(decimal.NewFromInt(1), want.Abs()).Shift(-6))
			right = right && (tolerated || shown && gap.Add(gap).LessThanOrEqual(unit))
			wants, gots = append(wants, want.String()), append(gots, got.StringFixed(places))
		}
		labelled := func(values []string) *pb.Table {
			return generate(rows, []string{"text", "numeric"}, func(row, column int) string {
				return []string{fmt.Sprint("row ", row), values[row]}[column]
			})
		}
		verdicts[right]++
		got := shuffled(labelled(gots), rapid.Uint64().Draw(t, "seed"), true)
		if matchesAs(labelled(wants), got, origin{}, origin{displayed: true}) != right {
			t.Fatalf("%v for %v should be %v", gots, wants, right)
		}
	})
	if verdicts[true] < 50 || verdicts[false] < 50 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

func TestAListMatchesOnlyItsMembers(t *testing.T) {
	members := rapid.SliceOfN(rapid.SampledFrom([]string{"1", "2", "12", "21"}), 1, 3)
	property.CheckMany(t, func(t *rapid.T) {
		want, got := members.Draw(t, "want"), members.Draw(t, "got")
		right := slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
		for typeName, form := range map[string]string{"text": "%s", "_int4": "{%s}", "jsonb": "[%s]"} {
			cell := func(list []string) *pb.Table {
				return generate(1, []string{typeName}, func(_, _ int) string { return fmt.Sprintf(form, strings.Join(list, ",")) })
			}
			list := &listForm{map[string]string{"text": ","}[typeName]}
			if matchesAs(cell(want), cell(got), origin{list: list}) != right {
				t.Fatalf("as %s, %v for %v should be %v", typeName, got, want, right)
			}
		}
	})
}

// Each row has an id and a key. The oracle counts, for each key, the rows that an answer takes.
func TestACutPassesOnlyTiedRows(t *testing.T) {
	c, random, verdicts := newFixture(t), rand.New(rand.NewPCG(4, 2)), map[bool]int{}
	const rows = 6
	for range 120 {
		keys, values := make([]int, rows), []string{}
		for id := range keys {
			keys[id] = random.IntN(3)
			values = append(values, fmt.Sprintf("(%d, %d)", id, keys[id]))
		}
		offset, limit := random.IntN(3), 1+random.IntN(3)
		sql := fmt.Sprintf("SELECT id FROM (VALUES %s) v(id, k) ORDER BY k LIMIT %d OFFSET %d",
			strings.Join(values, ", "), limit, offset)
		ids := random.Perm(rows)
		slices.SortStableFunc(ids, func(a, b int) int { return keys[a] - keys[b] })
		var all, kept, taken [3]int
		for place, id := range ids {
			if all[keys[id]]++; place >= offset && place < offset+limit {
				kept[keys[id]]++
			}
		}
		// In a subquery, the ties at both ends are kept whole together or not at all, so those answers add no row.
		nested := random.IntN(2) == 0
		if nested {
			sql = "SELECT id + 0 FROM (" + sql + ") s"
		}
		answer := slices.Clone(ids[offset : offset+limit])
		switch other := random.IntN(rows); {
		case slices.Contains(answer, other):
		case nested || random.IntN(2) == 0:
			answer[random.IntN(limit)] = other
		default:
			answer = append(answer, other)
		}
		var given []string
		for _, id := range answer {
			taken[keys[id]]++
			given = append(given, strconv.Itoa(id))
		}
		right := true
		for key := range all {
			right = right && (taken[key] == kept[key] || kept[key] > 0 && taken[key] == all[key])
		}
		verdicts[right]++
		if c.match(c.task(sql), "SELECT unnest(ARRAY["+strings.Join(given, ", ")+"])").Correct != right {
			t.Errorf("%s: %v should be %v", sql, answer, right)
		}
	}
	if verdicts[true] < 30 || verdicts[false] < 30 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

func TestChanceCostsAPlainMatchNoQuery(t *testing.T) {
	c := newFixture(t)
	task := c.task("SELECT id, sum(id::real) FROM customers GROUP BY 1 ORDER BY region LIMIT 1")
	answer := c.answer(c.sales, task.References[0])
	c.grade(task, answer)
	if got := c.queries.Load(); got != 1 {
		t.Errorf("%d queries ran, want only the reference", got)
	}
}
