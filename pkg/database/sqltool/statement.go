package sqltool

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// Statement is what an agent sends to look at a database, once the guard has read it. Besides a query, it may be SHOW,
// or EXPLAIN without ANALYZE.
type Statement struct {
	SQL string
	Options

	names   names
	refusal error
	// reading is how long the guard took.
	reading time.Duration
}

// Options are what PostgreSQL's extended protocol adds to a statement. Formats are 0 for text and 1 for binary, and
// a single one holds for all values.
type Options struct {
	// DescribeOnly asks for the types of the parameters and the columns, and does not run the statement.
	DescribeOnly bool
	// ParameterTypes are OIDs. The server infers those that are 0 or missing.
	ParameterTypes   []uint32
	ParameterFormats []int16
	Parameters       [][]byte
	ResultFormats    []int16
}

// Binary reports whether any column is wanted in binary form. The cells of such a column are not text.
func (o Options) Binary() bool { return slices.Contains(o.ResultFormats, 1) }

// NewStatement has the guard read sql. If it is refused, running it says why.
func NewStatement(sql string, options Options) *Statement {
	start := time.Now()
	s := &Statement{SQL: sql, Options: options}
	s.names, s.refusal = read(sql)
	if s.refusal == nil && s.names.parameters && !options.DescribeOnly && options.Parameters == nil {
		s.refusal = errParameter()
	}
	s.reading = time.Since(start)
	return s
}

// NewQuery is NewStatement for an answer, which must be a query.
func NewQuery(sql string) *Statement { return guarded(sql, guard) }

func guarded(sql string, guard func(string) (names, error)) *Statement {
	start := time.Now()
	names, err := guard(sql)
	return &Statement{SQL: sql, names: names, refusal: err, reading: time.Since(start)}
}

// IsPlainQuery reports whether Tool.Query would do the same with the statement's text.
func (s *Statement) IsPlainQuery() bool {
	return !s.names.explains && !s.names.shows && !s.DescribeOnly && s.Parameters == nil && !s.Binary()
}

// Explains reports whether the statement is EXPLAIN.
func (s *Statement) Explains() bool { return s.names.explains }

// sampleRows is the most rows that a sample of a table has.
const sampleRows = 5

// aboutTheServer are the functions that a driver calls to learn what it is connected to.
var aboutTheServer = []string{
	"pg_*", "version", "now", "current_schema", "current_schemas", "current_database", "current_setting", "to_reg*",
	"format_type", "obj_description", "col_description", "has_table_privilege", "has_schema_privilege",
	"has_database_privilege", "inet_server_*", "inet_client_*", "getdatabaseencoding",
}

// Kind returns pb.QueryCatalog, pb.QuerySample or pb.QueryLook. A statement that the guard refuses is a look.
// columnsOf gives the number of columns of the user's table with a name, in lower case, or 0 if there is none.
func (s *Statement) Kind(columnsOf func(table string) int) string {
	switch {
	case s.refusal != nil || s.names.explains:
		return pb.QueryLook
	case s.names.onlyCatalog(columnsOf):
		return pb.QueryCatalog
	case isSample(s.names.statement.Get("SelectStmt"), func(taken int, table string) bool {
		return 2*taken > columnsOf(table)
	}):
		return pb.QuerySample
	}
	return pb.QueryLook
}

// IsPreview reports whether the statement is a sample with * or with all of a table's several columns.
func (s *Statement) IsPreview(columnsOf func(table string) int) bool {
	return isSample(s.names.statement.Get("SelectStmt"), func(taken int, table string) bool {
		return taken >= max(columnsOf(table), 2)
	})
}

// onlyCatalog reports whether a statement reads only the system's tables, or reads none and computes nothing.
func (n *names) onlyCatalog(columnsOf func(string) int) bool {
	readsCatalog := false
	for _, name := range n.relations {
		schema, _, qualified := strings.Cut(name, ".")
		switch {
		case qualified && systemSchema(schema):
			readsCatalog = true
		case qualified || columnsOf(strings.ToLower(name)) > 0:
			return false
		case strings.HasPrefix(name, "pg_"):
			readsCatalog = true
		case !slices.Contains(n.steps, name):
			return false
		}
	}
	if n.callsUserCode || len(n.relations) > 0 && !readsCatalog {
		return false
	}
	return !slices.ContainsFunc(n.functions, func(name string) bool {
		return strings.HasPrefix(name, "pg_sleep") || !readsCatalog && !matchesAny(aboutTheServer, name)
	})
}

func systemSchema(name string) bool { return name == "pg_catalog" || name == "information_schema" }

// isSample reports whether a query takes the first few rows of one table as they are, with * or enough columns.
func isSample(query gjson.Result, enough func(columns int, table string) bool) bool {
	limit := query.Get("limitCount")
	for limit.Get("TypeCast").Exists() {
		limit = limit.Get("TypeCast.arg")
	}
	rows := limit.Get("A_Const.ival.ival").Int() + limit.Get("A_Const.sval.sval").Int()
	table := query.Get("fromClause.0.RangeVar.relname").Str
	if rows < 1 || rows > sampleRows || table == "" || query.Get("fromClause.#").Int() != 1 {
		return false
	}
	for clause := range query.Map() {
		if !slices.Contains([]string{"targetList", "fromClause", "limitCount", "limitOption", "op"}, clause) {
			return false
		}
	}
	targets, star := query.Get("targetList").Array(), false
	for _, target := range targets {
		parts := target.Get("ResTarget.val.ColumnRef.fields").Array()
		if len(parts) == 0 {
			return false
		}
		star = star || parts[len(parts)-1].Get("A_Star").Exists()
	}
	return star || enough(len(targets), strings.ToLower(table))
}
