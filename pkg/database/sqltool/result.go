package sqltool

import (
	"cmp"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// resultReader builds a table from the server's messages, up to its bounds.
type resultReader struct {
	conn *conn
	bounds
	// preamble counts the statements that have yet to end before the query's own messages come.
	preamble int
	// interrupt stops the server, after which the rest of its output is skipped. If it is nil, reading stops at once.
	interrupt func()

	parameters []Type
	fields     []pgproto3.FieldDescription
	columns    []*pb.Column
	kept       []*pb.Row
	size       int64
	stopped    *QueryError
}

func (c *conn) newResultReader(limits bounds) *resultReader {
	c.limiter.maxRowBytes = limits.bytes
	return &resultReader{conn: c, bounds: limits}
}

// handle takes one message. It returns false, with stopped set, if the connection must be given up.
func (r *resultReader) handle(message pgproto3.BackendMessage) bool {
	switch message := message.(type) {
	case *pgproto3.CommandComplete:
		r.preamble--
	case *pgproto3.ParameterDescription:
		for _, oid := range message.ParameterOIDs {
			r.parameters = append(r.parameters, Type{oid, r.conn.types[oid]})
		}
	case *pgproto3.RowDescription:
		r.fields = slices.Clone(message.Fields)
		for i, field := range message.Fields {
			r.fields[i].Name = slices.Clone(field.Name)
			typeName := cmp.Or(r.conn.types[field.DataTypeOID], "text")
			r.columns = append(r.columns, &pb.Column{Name: textfmt.Valid(string(field.Name)), Type: typeName})
		}
	case *pgproto3.DataRow:
		return r.preamble > 0 || r.stopped != nil || r.add(message.Values)
	case *pgproto3.CopyInResponse, *pgproto3.CopyOutResponse:
		r.stopped = queryError(Refused, "COPY may not run: write one SELECT")
		return false
	}
	return true
}

func (r *resultReader) add(values [][]byte) bool {
	switch r.size += r.conn.limiter.rowBytes; {
	case r.size > r.bytes:
		r.stopped = queryError(TooLarge, "the result is larger than %d bytes: select fewer or shorter columns, or fewer rows",
			r.bytes)
		if r.interrupt == nil {
			return false
		}
		r.interrupt()
	case int64(len(r.kept)) == r.rows:
		// The server was asked for just this one row more.
		r.stopped = queryError(TooManyRows,
			"the query returns more than %d rows: aggregate or filter, and check the join conditions", r.rows)
	default:
		cells := make([]pb.Cell, len(values))
		row := &pb.Row{Cells: make([]*pb.Cell, len(cells))}
		for i, value := range values {
			cells[i].Text, cells[i].Null = string(value), value == nil
			if i >= len(r.fields) || r.fields[i].Format == pgproto3.TextFormat {
				cells[i].Text = textfmt.Valid(cells[i].Text)
			}
			row.Cells[i] = &cells[i]
		}
		r.kept = append(r.kept, row)
	}
	return true
}

func (r *resultReader) table() *pb.Table {
	return &pb.Table{Columns: r.columns, Rows: r.kept, TotalRows: int64(len(r.kept))}
}
