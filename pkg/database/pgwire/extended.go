package pgwire

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// A connection's prepared statements and portals may hold heldBytes, and each counts as objectBytes at least.
const heldBytes, objectBytes = 32 << 20, 16 << 10

// parse only keeps a statement. It goes to the database when the client asks to describe it or to run it.
func (c *conn) parse(m *pgproto3.Parse) error {
	if c.statements[m.Name] != nil && m.Name != "" {
		return failure(duplicateStatement, "prepared statement %q already exists", m.Name)
	}
	if err := c.makeRoom(m.Name); err != nil {
		return err
	}
	var s *statement
	switch parts := syntax.Split(syntax.Unfence(m.Query)); len(parts) {
	case 0:
		s = &statement{}
	case 1:
		s = newStatement(parts[0])
		s.offset += utf8.RuneCountInString(m.Query[:max(0, strings.Index(m.Query, parts[0]))])
	default:
		s = &statement{text: m.Query, query: m.Query} // The guard refuses it.
	}
	if err := c.admit(s); err != nil {
		return err
	}
	s.declaredTypes = slices.Clone(m.ParameterOIDs)
	c.statements[m.Name] = s
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	s, err := c.statement(m.PreparedStatement)
	if err != nil {
		return err
	}
	if c.portals[m.DestinationPortal] != nil && m.DestinationPortal != "" {
		return failure(duplicateCursor, "portal %q already exists", m.DestinationPortal)
	}
	if err := c.makeRoom(m.DestinationPortal); err != nil {
		return err
	}
	if err := c.admit(s); err != nil {
		return err
	}
	p := &portal{statement: s, sql: s.query, formats: slices.Clone(m.ResultFormatCodes)}
	if len(m.Parameters) > 0 || len(s.declaredTypes) > 0 || len(s.parameters) > 0 {
		if p.sql, err = c.withValues(s, m); err != nil {
			return err
		}
	}
	c.portals[m.DestinationPortal] = p
	c.send(&pgproto3.BindComplete{})
	return nil
}

// describe runs a portal's query, since that takes no longer than asking for its columns.
func (c *conn) describe(m *pgproto3.Describe) error {
	var fields []pgproto3.FieldDescription
	if m.ObjectType == 'S' {
		s, err := c.statement(m.Name)
		if err == nil {
			err = c.describeStatement(s)
		}
		if err != nil {
			return err
		}
		description := &pgproto3.ParameterDescription{}
		for _, parameter := range s.parameters {
			description.ParameterOIDs = append(description.ParameterOIDs, parameter.OID)
		}
		c.send(description)
		fields = c.fieldsOf(s)
	} else {
		p, err := c.portal(m.Name)
		if err != nil {
			return err
		}
		if p.isQuery() {
			if err := c.run(p); err != nil {
				return err
			}
		}
		if fields = p.fields; fields == nil {
			fields = c.fieldsOf(p.statement)
		}
	}
	if fields == nil {
		c.send(&pgproto3.NoData{})
	} else {
		c.send(&pgproto3.RowDescription{Fields: fields})
	}
	return nil
}

// fieldsOf returns the columns that a described statement gives, or nil if it gives no rows.
func (c *conn) fieldsOf(s *statement) []pgproto3.FieldDescription {
	if s.isQuery() {
		return s.columns
	}
	if fetch := s.command.GetFetchStmt(); fetch != nil && !fetch.GetIsmove() && c.portals[fetch.GetPortalname()] != nil {
		return c.portals[fetch.GetPortalname()].fields
	}
	return nil
}

func (c *conn) execute(m *pgproto3.Execute) error {
	p, err := c.portal(m.Portal)
	switch {
	case err != nil:
		return err
	case p.text == "":
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if err := c.run(p); err != nil {
		return err
	}
	c.sendRows(p, int(int32(m.MaxRows))) //nolint:gosec // The protocol's count has a sign.
	return nil
}

func (c *conn) statement(name string) (*statement, error) {
	if s := c.statements[name]; s != nil {
		return s, nil
	}
	return nil, failure(noSuchStatement, "prepared statement %q does not exist", name)
}

func (c *conn) portal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	return nil, failure(noSuchCursor, "portal %q does not exist", name)
}

// makeRoom returns an error if the connection may not keep one more object. One with no name replaces the last.
func (c *conn) makeRoom(name string) error {
	if name == "" {
		return nil
	}
	var held int64
	for name, s := range c.statements {
		held += max(objectBytes, int64(len(name)+len(s.text)+4*len(s.declaredTypes)))
	}
	for name, p := range c.portals {
		held += max(objectBytes, int64(len(name)+len(p.text)+len(p.sql))+p.bytes)
	}
	if held >= heldBytes {
		return failure(limitExceeded, "the connection holds too many prepared statements and cursors: close some")
	}
	return nil
}
