// Package grade decides whether a query's result is the same answer as a reference's, and says why not.
// docs/grading.md has the rules.
//
// Tables are compared by pure code (compare.go). A Judge runs the queries around it.
package grade

import (
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// defaultTolerance is how far two numbers may differ, absolutely or relative to the reference's.
	defaultTolerance = 1e-6
	// floatNoise is how far two ways to compute the same float may take it.
	floatNoise = 1e-14
)

// SameResult reports whether two tables hold the same rows, whatever the order of rows and columns and the columns'
// names. It is symmetric, so an extra column makes a difference. Of two heads it compares the rows that they keep.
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
