package table

import "github.com/masbench/masbench/proto/pb"

// The comments on these types are descriptions in docs/results.schema.json.

// Table is a query's result. Each value is in PostgreSQL's text form, so none is rounded.
type Table struct {
	Columns []Column    `json:"columns"`
	Rows    [][]*string `json:"rows"`
	// More than the rows given when only the head was kept.
	TotalRows int64 `json:"total_rows"`
}

// Column is a column's name and its PostgreSQL type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// JSON returns t in the form that is encoded as JSON, or nil for nil. Its slices are never nil.
func JSON(t *pb.Table) *Table {
	if t == nil {
		return nil
	}
	out := &Table{make([]Column, len(t.Columns)), make([][]*string, len(t.Rows)), Count(t)}
	for i, column := range t.Columns {
		out.Columns[i] = Column{column.GetName(), column.GetType()}
	}
	for i, row := range t.Rows {
		out.Rows[i] = JSONRow(row)
	}
	return out
}

// JSONRow returns the text of each cell, with nil for NULL.
func JSONRow(row *pb.Row) []*string {
	cells := make([]*string, len(row.GetCells()))
	for i, cell := range row.GetCells() {
		if !cell.GetNull() {
			cells[i] = &cell.Text
		}
	}
	return cells
}
