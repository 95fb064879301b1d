package table

import (
	"github.com/shopspring/decimal"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// meanPlaces is how many more decimal places a mean has than the sum that it comes from.
const meanPlaces = 12

// Statistics travel in one message, whatever the size of the table's cells.
const (
	extremeRowBytes       = 64 << 10
	columnStatisticsBytes = 256 << 10
)

// Describe computes the statistics of a whole table, exactly. NULL, NaN and infinities are left out, and so is a
// numeric column that holds nothing else. Only a measure has a sum and a mean. A row of over 64 KiB has its long cells
// cut, and a column is left out if it would take the statistics past 256 KiB.
func Describe(t *pb.Table) *pb.Statistics {
	statistics := &pb.Statistics{Count: Count(t)}
	if len(t.GetRows()) == 0 {
		return statistics
	}
	short := func(row *pb.Row) *pb.Row {
		if rowBytes(row) <= extremeRowBytes {
			return row
		}
		return shortRow(row, t.Columns, extremeRowBytes/len(row.Cells))
	}
	leadingRow, bytesLeft := t.Rows[0], columnStatisticsBytes
	for i, column := range t.Columns {
		if !IsNumeric(column.Type) {
			continue
		}
		c := summarize(t, i)
		if c.count == 0 {
			continue
		}
		described := &pb.ColumnStatistics{
			Name: column.Name, Minimum: c.lowest.value.String(), Maximum: c.highest.value.String(),
		}
		switch kind := kindOf(t.Columns, i, c); {
		case kind == measure:
			described.Sum = c.sum.String()
			described.Mean = c.sum.DivRound(decimal.NewFromInt(c.count), meanPlaces-c.sum.Exponent()).String()
			leadingRow, statistics.LowestRow, statistics.Measure = c.highest.row, short(c.lowest.row), column.Name
			statistics.HighestCount, statistics.LowestCount = c.highest.count, c.lowest.count
		case statistics.LowestRow != nil:
		case kind == rank:
			leadingRow = c.lowest.row
		default:
			leadingRow = c.highest.row
		}
		if size := proto.Size(described); size <= bytesLeft {
			statistics.Columns, bytesLeft = append(statistics.Columns, described), bytesLeft-size
		}
	}
	statistics.LeadingRow = short(leadingRow)
	return statistics
}

// columnSummary describes the finite numbers of a column.
type columnSummary struct {
	count           int64
	sum             decimal.Decimal
	lowest, highest extreme
	hasFractions    bool
}

// extreme is a column's lowest or highest value, the first row that has it, and how many do.
type extreme struct {
	value decimal.Decimal
	row   *pb.Row
	count int64
}

// add takes a row into account. The direction is 1 for the highest value and -1 for the lowest.
func (e *extreme) add(value decimal.Decimal, row *pb.Row, direction int) {
	switch order := value.Cmp(e.value); {
	case e.count == 0 || order == direction:
		*e = extreme{value, row, 1}
	case order == 0:
		e.count++
	}
}

func summarize(t *pb.Table, column int) (c columnSummary) {
	for _, row := range t.Rows {
		number, ok := ParseNumber(row.Cells[column].GetText(), t.Columns[column].Type)
		if !ok || !number.Finite() {
			continue
		}
		value := number.Decimal()
		c.lowest.add(value, row, -1)
		c.highest.add(value, row, 1)
		c.count, c.sum, c.hasFractions = c.count+1, c.sum.Add(value), c.hasFractions || !number.Whole()
	}
	return c
}
