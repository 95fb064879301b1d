package table

import (
	"github.com/shopspring/decimal"

	"github.com/masbench/masbench/proto/pb"
)

// meanPlaces is how many more decimal places a mean has than the sum that it comes from.
const meanPlaces = 12

// Describe computes the statistics of a whole table, exactly. NULL, NaN and infinities are left out,
// and so is a numeric column that holds nothing else.
func Describe(t *pb.Table) *pb.Statistics {
	statistics := &pb.Statistics{Count: Count(t)}
	if len(t.GetRows()) == 0 {
		return statistics
	}
	statistics.LeadingRow = t.Rows[0]
	for i, column := range t.Columns {
		if !IsNumeric(column.Type) {
			continue
		}
		if figures, leading := describeColumn(t, i); figures != nil {
			statistics.Columns = append(statistics.Columns, figures)
			statistics.LeadingRow = leading
		}
	}
	return statistics
}

func describeColumn(t *pb.Table, column int) (figures *pb.ColumnStatistics, leading *pb.Row) {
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
