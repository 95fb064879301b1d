package pgwire

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// statement is a query for the database, a command for the session, or both: DECLARE has a query in it.
type statement struct {
	text string
	// keyword is the first word, in capitals.
	keyword string
	command *pg.Node
	query   string
	// offset counts the characters that the client sent before the query.
	offset        int
	declaredTypes []uint32

	// These are known once the statement is described. Each type has its name as a cast writes it.
	described  bool
	parameters []sqltool.Type
	columns    []pgproto3.FieldDescription
	// places are the query's tokens that start with $: parameters, and any dollar-quoted strings.
	places []syntax.Token
}

// commandKeywords start the statements that may be a session's commands. They save parsing a query twice.
var commandKeywords = []string{
	"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE", "SET", "RESET", "SHOW",
	"DEALLOCATE", "DISCARD", "UNLISTEN", "DECLARE", "FETCH", "MOVE", "CLOSE",
}

// newStatement takes whatever is no known command for a query, which leaves it to the guard.
func newStatement(text string) *statement {
	s := &statement{text: text, keyword: firstKeyword(text), query: text}
	if !slices.Contains(commandKeywords, s.keyword) {
		return s
	}
	tree, err := syntax.Parse(text)
	if err != nil || len(tree.GetStmts()) != 1 {
		return s
	}
	switch s.command = tree.GetStmts()[0].GetStmt(); {
	case s.command.GetVariableShowStmt() != nil:
	case s.command.GetDeclareCursorStmt() != nil:
		for _, t := range syntax.Tokens(text) {
			if strings.EqualFold(text[t.Start:t.End], "FOR") {
				s.query = strings.TrimSpace(text[t.End:])
				s.offset = utf8.RuneCountInString(text) - utf8.RuneCountInString(s.query)
				break
			}
		}
	default:
		s.query = ""
	}
	return s
}

func firstKeyword(text string) string {
	if strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") {
		tokens := syntax.Tokens(text)
		if i := slices.IndexFunc(tokens, func(t syntax.Token) bool { return !t.Comment }); i >= 0 {
			text = text[tokens[i].Start:]
		}
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
	return strings.ToUpper(text[:len(text)-len(rest)])
}

// isQuery reports whether the statement's rows are those of its query.
func (s *statement) isQuery() bool { return s.query != "" && s.command.GetDeclareCursorStmt() == nil }

// portal is a statement with its values, and then with the rows that the client has yet to fetch.
type portal struct {
	*statement
	// sql is the query with the values of its parameters in their places.
	sql     string
	formats []int16
	// withHold is set for a cursor that outlasts its transaction.
	withHold bool

	ran bool
	// fields is nil for a statement that gives no rows.
	fields []pgproto3.FieldDescription
	rows   []*pb.Row
	bytes  int64
	// tag names the statement when it is complete. With counted, the number of rows follows it.
	tag     string
	counted bool
}

// run carries out a portal's statement, the first time that it is called.
func (c *conn) run(p *portal) (err error) {
	if err := c.admit(p.statement); err != nil || p.ran {
		return err
	}
	if p.query == "" {
		err = c.database.Record(p.text, c.runCommand(p))
	} else if declare := p.command.GetDeclareCursorStmt(); declare != nil {
		err = c.declare(declare, p)
	} else {
		err = c.runQuery(p)
	}
	p.ran = err == nil
	return err
}

func (c *conn) runQuery(p *portal) error {
	result, err := c.query(p.statement, p.sql, sqltool.Options{ResultFormats: p.formats})
	if err != nil {
		return err
	}
	p.fields, p.rows, p.bytes = fieldsOf(result), result.Table.GetRows(), result.Bytes
	if p.sql != p.query && len(p.fields) == len(p.columns) {
		// A column that was only a parameter would be named after the cast of its value.
		for i := range p.fields {
			p.fields[i].Name = p.columns[i].Name
		}
	}
	if p.tag = p.keyword; p.tag != "SHOW" && p.tag != "EXPLAIN" {
		p.tag, p.counted = "SELECT", true
	}
	return nil
}

// fieldsOf never returns nil: a query may have no columns, and still has rows.
func fieldsOf(result sqltool.Result) []pgproto3.FieldDescription {
	if result.Fields == nil {
		return []pgproto3.FieldDescription{}
	}
	return result.Fields
}

// query sends a statement's query to the database, as sql, under the session's settings.
func (c *conn) query(s *statement, sql string, options sqltool.Options) (sqltool.Result, error) {
	if standIn := c.standInFor(s); standIn != "" {
		result, err := c.consult(standIn, options)
		if !options.DescribeOnly {
			err = c.database.Record(s.text, err)
		}
		return result, err
	}
	result, err := c.call(c.database.Run, sql, options)
	if sql != s.query {
		return result, moved(err, math.MinInt32) // The client has not seen this text.
	}
	return result, moved(err, s.offset)
}

func (c *conn) consult(sql string, options sqltool.Options) (sqltool.Result, error) {
	result, err := c.call(c.database.Consult, sql, options)
	return result, moved(err, math.MinInt32)
}

func (c *conn) call(
	run func(context.Context, string, sqltool.Options) (sqltool.Result, error), sql string, options sqltool.Options,
) (sqltool.Result, error) {
	ctx, done := c.cancellable()
	defer done()
	comments := sqltool.SettingComments(c.valueOf)
	result, err := run(ctx, comments+sql, options)
	return result, moved(err, -utf8.RuneCountInString(comments))
}

// driverIdioms are statements of asyncpg's own that the guard would refuse, each with a query that gives what the
// driver needs. They are in lower case, with no white space.
var driverIdioms = map[string]string{
	// It turns JIT off while it reads the catalog of types, and on again only if it was on.
	"selectcurrent_setting('jit')ascur,set_config('jit','off',false)asnew": "SELECT 'off' AS cur, 'off' AS new",
	// Its pool resets a connection with this.
	"selectpg_advisory_unlock_all()": "SELECT ''::void AS pg_advisory_unlock_all",
}

// longestIdiom allows for any indentation.
const longestIdiom = 300

// standInFor returns the query that answers a statement which is about the session, or "".
func (c *conn) standInFor(s *statement) string {
	if show := s.command.GetVariableShowStmt(); show != nil {
		return c.showQuery(show.GetName())
	}
	if len(s.text) > longestIdiom {
		return ""
	}
	return driverIdioms[strings.ToLower(strings.Join(strings.Fields(s.text), ""))]
}

// sendRows sends a portal's next rows: at most limit of them, if that is above 0.
func (c *conn) sendRows(p *portal, limit int) {
	suspended := limit > 0 && limit <= len(p.rows)
	if !suspended {
		limit = len(p.rows)
	}
	message := &pgproto3.DataRow{Values: make([][]byte, len(p.fields))}
	for _, row := range p.rows[:limit] {
		for i, cell := range row.GetCells() {
			if message.Values[i] = []byte(cell.GetText()); cell.GetNull() {
				message.Values[i] = nil
			}
		}
		c.send(message)
	}
	switch p.rows = p.rows[limit:]; {
	case suspended:
		c.send(&pgproto3.PortalSuspended{})
	case p.counted:
		c.send(&pgproto3.CommandComplete{CommandTag: []byte(p.tag + " " + strconv.Itoa(limit))})
	default:
		c.send(&pgproto3.CommandComplete{CommandTag: []byte(p.tag)})
	}
}
