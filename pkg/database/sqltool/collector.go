package sqltool

import (
	"cmp"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// collector builds a table from the server's messages, up to its bounds.
type collector struct {
	conn *conn
	bounds
	// preamble counts the statements that have yet to end before the query's own messages come.
	preamble int
	// interrupt stops the server, after which the rest of its output is skipped. If it is nil, reading stops at once.
	interrupt func()

	columns []*pb.Column
	kept    []*pb.Row
	size    int64
	stopped *QueryError
	row     pgproto3.DataRow
}

func (r *collector) handle(kind byte, length int) error {
	switch {
	case r.preamble > 0:
		if kind == 'C' {
			r.preamble--
		}
	case r.stopped != nil:
	case kind == 'T':
		return r.describe(length)
	case kind == 'D':
		return r.add(length)
	case kind == 'G' || kind == 'H':
		r.stopped = fault(Refused, "COPY may not run: write one SELECT")
		return r.stopped
	}
	return r.conn.skip(length)
}

func (r *collector) describe(length int) error {
	var description pgproto3.RowDescription
	if err := r.conn.decode(&description, length); err != nil {
		return err
	}
	r.columns = make([]*pb.Column, len(description.Fields))
	for i, field := range description.Fields {
		r.columns[i] = &pb.Column{
			Name: textfmt.Valid(string(field.Name)), Type: cmp.Or(r.conn.types[field.DataTypeOID], "text"),
		}
	}
	return nil
}

func (r *collector) add(length int) error {
	r.size += int64(length) - 2 // The count of columns comes first.
	switch {
	case r.size > r.bytes:
		r.stopped = fault(TooLarge, "the result is larger than %d bytes: select fewer or shorter columns, or fewer rows",
			r.bytes)
		if r.interrupt == nil {
			return r.stopped
		}
		r.interrupt()
		return r.conn.skip(length)
	case int64(len(r.kept)) == r.rows:
		// The server was asked for just this one row more.
		r.stopped = fault(TooManyRows,
			"the query returns more than %d rows: aggregate or filter, and check the join conditions", r.rows)
		return r.conn.skip(length)
	}
	if err := r.conn.decode(&r.row, length); err != nil {
		return err
	}
	cells := make([]pb.Cell, len(r.row.Values))
	row := &pb.Row{Cells: make([]*pb.Cell, len(cells))}
	for i, value := range r.row.Values {
		cells[i].Text, cells[i].Null = textfmt.Valid(string(value)), value == nil
		row.Cells[i] = &cells[i]
	}
	r.kept = append(r.kept, row)
	return nil
}

func (r *collector) table() *pb.Table {
	return &pb.Table{Columns: r.columns, Rows: r.kept, TotalRows: int64(len(r.kept))}
}
