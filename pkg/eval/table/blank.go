package table

import (
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// Blank reports whether a table holds nothing but NULLs and zeros, as a query over empty tables gives.
func Blank(t *pb.Table) bool {
	for _, row := range t.GetRows() {
		for i, cell := range row.GetCells() {
			if !cell.GetNull() && (!IsNumeric(t.GetColumns()[i].GetType()) || strings.Trim(cell.GetText(), "-$0.") != "") {
				return false
			}
		}
	}
	return true
}
