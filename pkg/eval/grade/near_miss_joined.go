package grade

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// maxJoins is how many columns of a table may be joined ones.
	maxJoins = 2
	// maxJoinings bounds the ways of joining that are tried for one column.
	maxJoinings = 4
)

// joining is a way to write two text columns in one.
type joining struct {
	first, second  int
	between, after string
}

// joinings yields searches in which two text columns of one table are joined as a column of the other table has them.
func (s nearSearch) joinings() iter.Seq2[nearSearch, convention] {
	return func(yield func(nearSearch, convention) bool) {
		joined := s
		for _, j := range s.joiningsOf(s.want.result, s.got) {
			joined.comparison = compare(s.want.afterJoin(j.apply(s.want.result), j.first, j.second), s.got, s.tolerance)
			how := fmt.Sprintf("the answer joins %s and %s in one column", s.columnName(j.first), s.columnName(j.second))
			if !yield(joined, convention{pb.NearJoinedColumns, how}) {
				return
			}
		}
		for _, j := range s.joiningsOf(s.got, s.want.result) {
			joined.comparison = compare(s.want, j.apply(s.got), s.tolerance)
			if !yield(joined, convention{pb.NearJoinedColumns, "the answer splits a text column in two"}) {
				return
			}
		}
	}
}

// joiningsOf returns the ways in which a row of split gives the first, middle or last text of a column of whole.
func (s nearSearch) joiningsOf(split, whole *result) (found []joining) {
	for i := range whole.columns {
		target := &whole.columns[i]
		if target.kind != asLabel {
			continue
		}
		if !s.spend(len(split.columns)) {
			return nil
		}
		var samples []string
		for _, row := range []int{0, len(whole.Rows) / 2, len(whole.Rows) - 1} {
			samples = append(samples, table.NormalizeLabel(target.text(row)))
		}
		most := len(found) + maxJoinings
		for row := 0; row < len(split.Rows) && len(found) < most; row++ {
			for _, j := range joiningsIn(split, row, samples) {
				if len(found) < most && !slices.Contains(found, j) {
					found = append(found, j)
				}
			}
		}
	}
	return found
}

func joiningsIn(t *result, row int, samples []string) (found []joining) {
	const longestSeparator = 5
	texts := make([]string, len(t.columns))
	for i := range t.columns {
		if t.columns[i].kind == asLabel {
			texts[i] = table.NormalizeLabel(t.columns[i].text(row))
		}
	}
	for _, sample := range samples {
		for first, head := range texts {
			rest, ok := strings.CutPrefix(sample, head)
			for second := 0; ok && head != "" && second < len(texts); second++ {
				between, after, ok := strings.Cut(rest, texts[second])
				if ok && second != first && texts[second] != "" && len(between) <= longestSeparator &&
					(after == "" || after == ")") && !strings.ContainsFunc(between, isLetterOrDigit) {
					found = append(found, joining{first, second, between, after})
				}
			}
		}
	}
	return found
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// apply returns the table with the joined text in the first column, and without the second. A NULL is left out of the
// text, as by concat_ws.
func (j joining) apply(t *result) *result {
	first, second := &t.columns[j.first], &t.columns[j.second]
	both := first.mapped("text", func(row int) *pb.Cell {
		switch {
		case first.cell(row).GetNull():
			return second.cell(row)
		case second.cell(row).GetNull():
			return first.cell(row)
		}
		return &pb.Cell{Text: first.text(row) + j.between + second.text(row) + j.after}
	})
	return t.joined(both, j.first, j.second)
}
