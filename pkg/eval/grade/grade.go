// Package grade decides whether a query's result is the same answer as a reference's, and says why not. docs/grading.md
// has the rules.
//
// A Judge runs the queries (judge.go, answer.go, reference*.go). The rest needs no database: compare*.go matches
// columns and rows, value*.go says when two cells are equal, and difference*.go explains a wrong answer. tie_order.go
// and tie_asked.go handle row order. chance.go runs the further queries that tell what a reference leaves to chance, as
// with a LIMIT that cuts through a tie (tie_limit*.go), or row_number or DISTINCT ON (tie_pick.go).
//
// near_miss*.go finds the conventions that set a wrong answer apart.
//
// Throughout, "want" is the reference's side and "got" is the answer's. A twin is a second database with the same
// schema and other data. A caption is a column of constant text, which an answer may leave out.
package grade

import (
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// defaultTolerance is how far two numbers may differ, absolutely or relative to the reference's.
	defaultTolerance = 1e-6
	// floatNoise is the relative difference that two ways of computing the same float may give.
	floatNoise = 1e-14
)

// SameResult reports whether two tables hold the same rows, whatever the order of rows and columns and the columns'
// names. It is symmetric, so an extra column makes a difference. Of tables cut short by table.Head, it compares the row
// counts and the rows that were kept.
func SameResult(a, b *pb.Table) bool {
	if a == nil || b == nil {
		return a == b
	}
	if len(a.Columns) != len(b.Columns) || table.Count(a) != table.Count(b) {
		return false
	}
	first, second := newResult(a), newResult(b)
	return compare(&expectation{result: first}, second, defaultTolerance).matches() &&
		compare(&expectation{result: second}, first, defaultTolerance).matches()
}

func toleranceOf(task *pb.Task) float64 {
	if task.Tolerance == nil {
		return defaultTolerance
	}
	return *task.Tolerance
}
