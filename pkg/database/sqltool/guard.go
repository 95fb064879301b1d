package sqltool

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// names are what a query reads and calls.
type names struct {
	// relations are written "name" or "schema.name". functions have no schema.
	relations, functions []string
	// steps are the names that WITH gives.
	steps []string
	// callsUserCode is set for a function in a schema of the user's.
	callsUserCode               bool
	parameters, explains, shows bool
	statement                   gjson.Result
}

// guard returns a *QueryError unless sql is one query that only reads.
func guard(sql string) (names, error) {
	found, err := read(sql)
	switch {
	case found.explains || found.shows:
		return names{}, errNotAQuery()
	case found.parameters:
		return names{}, errParameter()
	}
	return found, err
}

// read is guard, but passes parameters, SHOW, and EXPLAIN of a query that it does not run.
func read(sql string) (names, error) {
	tree, err := syntax.ParseJSON(sql)
	if err != nil {
		return names{}, AsQueryError(err)
	}
	statements := gjson.Get(tree, "stmts").Array()
	switch {
	case len(statements) == 0:
		return names{}, queryError(Refused, "the query is empty: write one SELECT")
	case len(statements) > 1:
		return names{}, queryError(Refused,
			"only one statement may run, and this text has %d: write one SELECT, with WITH for its steps", len(statements))
	}
	found := names{statement: statements[0].Get("stmt")}
	switch stmt := found.statement; {
	case stmt.Get("SelectStmt").Exists():
	case stmt.Get("VariableShowStmt").Exists():
		found.shows = true
	case stmt.Get("ExplainStmt.query.SelectStmt").Exists() &&
		!stmt.Get(`ExplainStmt.options.#(DefElem.defname=="analyze")`).Exists():
		found.explains = true
	default:
		return names{}, errNotAQuery()
	}
	for m := range syntax.Members(tree) {
		if err := found.visit(m); err != nil {
			return names{}, err
		}
	}
	return found, nil
}

// Relations returns the tables and views that a query names, as "name" or "schema.name".
// It returns none for a query that the tool refuses.
func Relations(sql string) []string {
	found, _ := guard(sql)
	return found.relations
}

// visit refuses one member of the tree, or records the name in it.
func (n *names) visit(m syntax.Member) error {
	switch m.Key {
	case "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt":
		return refuseWrite("%s changes data, and the database is read-only: use only SELECT, inside WITH too",
			strings.ToUpper(strings.TrimSuffix(m.Key, "Stmt")))
	case "intoClause":
		return refuseWrite("SELECT INTO creates a table, and the database is read-only: remove INTO")
	case "lockingClause":
		return refuseWrite("FOR UPDATE and FOR SHARE lock rows, and the database is read-only: remove the clause")
	case "ParamRef":
		n.parameters = true
	case "ctename":
		n.steps = append(n.steps, gjson.Parse(m.Value).Str)
	case "RangeVar":
		name := gjson.Get(m.Value, "relname").Str
		if showsQueryText(name) {
			return errQueryText(name)
		}
		if schema := gjson.Get(m.Value, "schemaname").Str; schema != "" {
			name = schema + "." + name
		}
		n.relations = append(n.relations, name)
	case "funcname":
		parts := gjson.Parse(m.Value).Array()
		n.callsUserCode = n.callsUserCode || len(parts) > 1 && !systemSchema(nameOf(parts[len(parts)-2]))
		return n.call(nameOf(parts[len(parts)-1]))
	case "fields":
		if parts := gjson.Parse(m.Value).Array(); len(parts) > 1 {
			return n.attribute(parts[len(parts)-1])
		}
	case "indirection":
		for _, part := range gjson.Parse(m.Value).Array() {
			if err := n.attribute(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// attribute checks the f of x.f, which PostgreSQL reads as f(x) when x has no column f.
// Only names that no ordinary column has are taken for calls.
func (n *names) attribute(part gjson.Result) error {
	if name := nameOf(part); matchesAny(callableAsAttribute, name) {
		return n.call(name)
	}
	return nil
}

func nameOf(part gjson.Result) string { return part.Get("String.sval").Str }

func (n *names) call(name string) error {
	n.functions = append(n.functions, name)
	if showsQueryText(name) {
		return errQueryText(name)
	}
	if why := forbidden(name); why != "" {
		return queryError(Refused, "%s() %s, so it may not be called: write the query without it", name, why)
	}
	return nil
}

func errQueryText(name string) error {
	return queryError(Refused,
		"%s shows the queries of other connections, so it may not be read: use the tables of the schema", name)
}

func errNotAQuery() error { return refuseWrite("only a query that reads may run: write one SELECT") }

func errParameter() error {
	return queryError(Refused, "the query has a parameter such as $1, and nothing fills it: write the value itself")
}

func refuseWrite(format string, args ...any) error {
	refusal := queryError(Refused, format, args...)
	refusal.Server.Code = readOnlyTransaction
	return refusal
}
