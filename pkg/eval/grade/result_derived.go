package grade

import (
	"slices"

	"github.com/masbench/masbench/proto/pb"
)

// resultOf returns a table of the columns, which are equally long.
func resultOf(columns ...*column) *result {
	t := &pb.Table{}
	for _, c := range columns {
		t.Columns = append(t.Columns, &pb.Column{Name: c.name, Type: c.typeName})
	}
	for row := range columns[0].rows {
		cells := make([]*pb.Cell, len(columns))
		for i, c := range columns {
			cells[i] = c.cell(row)
		}
		t.Rows = append(t.Rows, &pb.Row{Cells: cells})
	}
	r := newResult(t)
	for i, c := range columns {
		r.columns[i].step = c.step
	}
	return r
}

// mapped returns a column of the given type, with a cell for each of c's rows.
func (c *column) mapped(typeName string, cell func(row int) *pb.Cell) *column {
	t := &pb.Table{Columns: []*pb.Column{{Name: c.name, Type: typeName}}}
	for row := range c.rows {
		t.Rows = append(t.Rows, &pb.Row{Cells: []*pb.Cell{cell(row)}})
	}
	mapped := &newResult(t).columns[0]
	mapped.step = c.step
	return mapped
}

// joined returns the table with another column in the place of kept, and without the column dropped.
func (r *result) joined(both *column, kept, dropped int) *result {
	var columns []*column
	for i := range r.columns {
		columns = append(columns, &r.columns[i])
	}
	columns[kept] = both
	return resultOf(slices.Delete(columns, dropped, dropped+1)...)
}

// afterJoin returns the expectation of a table in which the column kept has taken in the column dropped.
func (e expectation) afterJoin(t *result, kept, dropped int) *expectation {
	if e.result, e.origins = t, slices.Clone(e.origins); len(e.origins) > 0 {
		e.origins[kept] = origin{}
		e.origins = slices.Delete(e.origins, dropped, dropped+1)
	}
	return &e
}
