package table

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// meanPlaces is how many more decimal places a mean has than the sum that it comes from.
const meanPlaces = 12

// Statistics travel in one message, whatever the size of the table's cells.
const (
	leadingRowBytes       = 64 << 10
	columnStatisticsBytes = 256 << 10
)

// Describe computes the statistics of a whole table, exactly. NULL, NaN and infinities are left out,
// and so is a numeric column that holds nothing else. A leading row of over 64 KiB has its long cells cut,
// and a column is left out if it would take the statistics past 256 KiB.
func Describe(t *pb.Table) *pb.Statistics {
	statistics := &pb.Statistics{Count: Count(t)}
	if len(t.GetRows()) == 0 {
		return statistics
	}
	leadingRow, bytesLeft := t.Rows[0], columnStatisticsBytes
	for i, column := range t.Columns {
		if !IsNumeric(column.Type) {
			continue
		}
		described, leading := describeColumn(t, i)
		if described == nil {
			continue
		}
		leadingRow = leading
		if size := proto.Size(described); size <= bytesLeft {
			statistics.Columns, bytesLeft = append(statistics.Columns, described), bytesLeft-size
		}
	}
	statistics.LeadingRow = shortRow(leadingRow)
	return statistics
}

// shortRow cuts the cells of a long row as a prompt does, so that a claim that copies one is still supported.
func shortRow(row *pb.Row) *pb.Row {
	if rowBytes(row) <= leadingRowBytes {
		return row
	}
	short := &pb.Row{Cells: slices.Clone(row.Cells)}
	for i, cell := range row.Cells {
		if len(cell.GetText()) > leadingRowBytes/len(row.Cells) {
			short.Cells[i] = &pb.Cell{Text: strings.Clone(shownLabel(cell.GetText()))}
		}
	}
	return short
}

func describeColumn(t *pb.Table, column int) (described *pb.ColumnStatistics, leading *pb.Row) {
	var sum, least, greatest decimal.Decimal
	var count int64
	for _, row := range t.Rows {
		number, ok := ParseNumber(row.Cells[column].GetText(), t.Columns[column].Type)
		if !ok || !number.Finite() {
			continue
		}
		value := number.Decimal()
		if count == 0 || value.LessThan(least) {
			least = value
		}
		if count == 0 || value.GreaterThan(greatest) {
			greatest, leading = value, row
		}
		sum = sum.Add(value)
		count++
	}
	if count == 0 {
		return nil, nil
	}
	return &pb.ColumnStatistics{
		Name:    t.Columns[column].Name,
		Sum:     sum.String(),
		Mean:    sum.DivRound(decimal.NewFromInt(count), meanPlaces-sum.Exponent()).String(),
		Minimum: least.String(),
		Maximum: greatest.String(),
	}, leading
}
