package pgwire

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
)

// describeStatement has the database work out the types of a statement's parameters and columns, once.
func (c *conn) describeStatement(s *statement) error {
	if err := c.admit(s); err != nil || s.described || s.query == "" {
		return err
	}
	result, err := c.query(s, s.query, sqltool.Options{DescribeOnly: true, ParameterTypes: s.declaredTypes})
	if err != nil {
		return err
	}
	for i, parameter := range result.Parameters {
		if result.Parameters[i].Name, err = c.castName(parameter); err != nil {
			return err
		}
	}
	if len(result.Parameters) > 0 {
		s.places = slices.DeleteFunc(syntax.Tokens(s.query), func(t syntax.Token) bool { return s.query[t.Start] != '$' })
	}
	s.described, s.parameters, s.columns = true, result.Parameters, fieldsOf(result)
	return nil
}

// castName returns a type's name in the form that sets no length.
func (c *conn) castName(t sqltool.Type) (string, error) {
	switch t.Name {
	case "char", "bit":
		return `"` + t.Name + `"`, nil
	case "":
		return c.consultOne("SELECT pg_catalog.format_type($1, -1)", strconv.FormatUint(uint64(t.OID), 10))
	}
	return t.Name, nil
}

// consultOne returns the one value that a query of one parameter gives.
func (c *conn) consultOne(sql, parameter string) (string, error) {
	result, err := c.consult(sql, sqltool.Options{Parameters: [][]byte{[]byte(parameter)}})
	if err != nil {
		return "", err
	}
	return result.Table.GetRows()[0].GetCells()[0].GetText(), nil
}

// withValues returns a statement's query with each parameter as a constant of the same type. That text is what runs,
// so the record and the grader have exactly what the client saw.
func (c *conn) withValues(s *statement, m *pgproto3.Bind) (string, error) {
	if err := c.describeStatement(s); err != nil {
		return "", err
	}
	formats := m.ParameterFormatCodes
	if len(m.Parameters) != len(s.parameters) || len(formats) > 1 && len(formats) != len(m.Parameters) {
		return "", failure(protocolViolation, "bind message supplies %d parameters and %d formats, but prepared statement "+
			"%q requires %d", len(m.Parameters), len(formats), m.PreparedStatement, len(s.parameters))
	}
	values, err := c.asText(s.parameters, formats, m.Parameters)
	if err != nil {
		return "", err
	}
	var sql strings.Builder
	done := 0
	for _, t := range s.places {
		n, err := strconv.Atoi(s.query[t.Start+1 : t.End])
		if err != nil || n < 1 || n > len(values) {
			continue
		}
		constant := "NULL"
		if values[n-1] != nil {
			constant = quoted(string(values[n-1]), "'")
		}
		sql.WriteString(s.query[done:t.Start] + "(" + constant + "::" + s.parameters[n-1].Name + ")")
		if done = t.End; sql.Len() > largestMessage {
			return "", failure(limitExceeded, "with the values of its parameters, the query is far too long")
		}
	}
	return sql.String() + s.query[done:], nil
}

// quoted writes a string or a name. The SQL tool always has standard_conforming_strings on.
func quoted(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

// asText returns values in their text form, with nil for NULL. The database converts all but the commonest types.
func (c *conn) asText(types []sqltool.Type, formats []int16, values [][]byte) ([][]byte, error) {
	texts := slices.Clone(values)
	var places []int
	var list []string
	convert := sqltool.Options{ParameterFormats: []int16{pgproto3.BinaryFormat}}
	for i, value := range values {
		if value == nil || len(formats) == 0 || formats[min(i, len(formats)-1)] == pgproto3.TextFormat {
			continue
		}
		if texts[i] = commonText(types[i].OID, value); texts[i] == nil {
			places = append(places, i)
			list = append(list, "$"+strconv.Itoa(len(places)))
			convert.ParameterTypes = append(convert.ParameterTypes, types[i].OID)
			convert.Parameters = append(convert.Parameters, value)
		}
	}
	if places == nil {
		return texts, nil
	}
	result, err := c.consult("SELECT "+strings.Join(list, ", "), convert)
	if err != nil {
		return nil, err
	}
	for i, cell := range result.Table.GetRows()[0].GetCells() {
		texts[places[i]] = []byte(cell.GetText())
	}
	return texts, nil
}

// commonText returns the text of a binary string or integer, and nil for anything else.
//
//nolint:gosec // The conversions restore the sign.
func commonText(oid uint32, value []byte) []byte {
	switch {
	case oid == pgtype.TextOID || oid == pgtype.VarcharOID:
		return value
	case oid == pgtype.Int2OID && len(value) == 2:
		return strconv.AppendInt(nil, int64(int16(binary.BigEndian.Uint16(value))), 10)
	case oid == pgtype.Int4OID && len(value) == 4:
		return strconv.AppendInt(nil, int64(int32(binary.BigEndian.Uint32(value))), 10)
	case oid == pgtype.Int8OID && len(value) == 8:
		return strconv.AppendInt(nil, int64(binary.BigEndian.Uint64(value)), 10)
	}
	return nil
}
