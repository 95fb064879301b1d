package pgwire

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	pg "github.com/pganalyze/pg_query_go/v6"
)

// runCommand carries out a statement that concerns only the session.
func (c *conn) runCommand(p *portal) (err error) {
	p.tag = p.keyword
	switch node := p.command.GetNode().(type) {
	case *pg.Node_TransactionStmt:
		p.tag, err = c.control(node.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		err = c.setStatement(node.VariableSetStmt)
	case *pg.Node_FetchStmt:
		err = c.fetch(node.FetchStmt, p)
	case *pg.Node_ClosePortalStmt:
		p.tag = "CLOSE CURSOR"
		if name := node.ClosePortalStmt.GetPortalname(); name == "" {
			p.tag += " ALL"
			clear(c.portals)
		} else if _, err = c.portal(name); err == nil {
			delete(c.portals, name)
		}
	case *pg.Node_DeallocateStmt:
		if name := node.DeallocateStmt.GetName(); name == "" {
			p.tag += " ALL"
			c.deallocateAll()
		} else if _, err = c.statement(name); err == nil {
			delete(c.statements, name)
		}
	case *pg.Node_DiscardStmt:
		p.tag += " " + strings.TrimPrefix(node.DiscardStmt.GetTarget().String(), "DISCARD_")
		if node.DiscardStmt.GetTarget() == pg.DiscardMode_DISCARD_ALL {
			err = c.discardAll()
		}
	case *pg.Node_UnlistenStmt, *pg.Node_ConstraintsSetStmt:
		// Nothing listens, and nothing is written.
	default:
		err = failure(notSupported, "this form of %s is not supported", p.keyword)
	}
	return err
}

func (c *conn) deallocateAll() {
	maps.DeleteFunc(c.statements, func(name string, _ *statement) bool { return name != "" })
}

func (c *conn) discardAll() error {
	if c.status != idle {
		return failure(activeTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	c.deallocateAll()
	clear(c.portals)
	c.resetAll()
	return nil
}

// cursorWithHold is PostgreSQL's CURSOR_OPT_HOLD, and binaryCursor its CURSOR_OPT_BINARY.
const cursorWithHold, binaryCursor = 0x20, 0x1

// declare runs a cursor's query whole, within the limits of any other.
func (c *conn) declare(stmt *pg.DeclareCursorStmt, p *portal) error {
	name := stmt.GetPortalname()
	query := *p.statement
	query.command = nil
	cursor := &portal{statement: &query, sql: p.sql, withHold: stmt.GetOptions()&cursorWithHold != 0, ran: true}
	if stmt.GetOptions()&binaryCursor != 0 {
		cursor.formats = []int16{pgproto3.BinaryFormat}
	}
	if c.portals[name] != nil {
		return c.database.Record(p.text, failure(duplicateCursor, "cursor %q already exists", name))
	}
	if err := c.makeRoom(name); err != nil {
		return c.database.Record(p.text, err)
	}
	if err := c.runQuery(cursor); err != nil {
		return err
	}
	c.portals[name], p.tag = cursor, "DECLARE CURSOR"
	return nil
}

// fetch moves a cursor's next rows to p. MOVE drops them.
func (c *conn) fetch(stmt *pg.FetchStmt, p *portal) error {
	cursor, err := c.portal(stmt.GetPortalname())
	switch {
	case err != nil:
		return err
	case stmt.GetDirection() != pg.FetchDirection_FETCH_FORWARD || stmt.GetHowMany() < 0:
		return failure(notSupported, "a cursor can only move forward")
	case !cursor.isQuery() || slices.Contains(p.formats, pgproto3.BinaryFormat) && cursor.formats == nil:
		return failure(notSupported, "this cursor has no rows in the form that is asked for")
	}
	if err := c.run(cursor); err != nil {
		return err
	}
	n := min(stmt.GetHowMany(), int64(len(cursor.rows)))
	if stmt.GetIsmove() {
		p.tag += " " + strconv.FormatInt(n, 10)
	} else {
		p.fields, p.rows, p.counted = cursor.fields, cursor.rows[:n], true
	}
	cursor.rows = cursor.rows[n:]
	return nil
}
