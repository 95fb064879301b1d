package sqltool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// guard refuses all but one query that only reads. It returns the relations that the query names, as "name" or
// "schema.name", and its functions as "name()".
//
// It reads the parser's JSON, which is several times cheaper to get than the protobuf tree.
func guard(sql string) ([]string, error) {
	tree, err := parseBounded(sql)
	if err != nil {
		return nil, err
	}
	statements := gjson.Get(tree, "stmts").Array()
	switch {
	case len(statements) == 0:
		return nil, fault(Refused, "the query is empty: write one SELECT")
	case len(statements) > 1:
		return nil, fault(Refused,
			"only one statement may run, and this text has %d: write one SELECT, with WITH for its steps", len(statements))
	}
	if !statements[0].Get("stmt.SelectStmt").Exists() {
		return nil, fault(Refused, "only a query that reads may run: write one SELECT")
	}
	var w walker
	for m := range members(tree) {
		if err := w.visit(m); err != nil {
			return nil, err
		}
	}
	return w.names, nil
}

// Relations returns the tables and views that a query names, as "name" or "schema.name".
// One that the tool refuses names none.
func Relations(sql string) []string {
	names, _ := guard(sql)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "()") })
}

type walker struct{ names []string }

// visit judges one member of the tree. Its key is a node's type or a field's name.
func (w *walker) visit(m member) error {
	switch m.key {
	case "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt":
		return fault(Refused, "%s changes data, and the database is read-only: use only SELECT, inside WITH too",
			strings.ToUpper(strings.TrimSuffix(m.key, "Stmt")))
	case "intoClause":
		return fault(Refused, "SELECT INTO creates a table, and the database is read-only: remove INTO")
	case "lockingClause":
		return fault(Refused, "FOR UPDATE and FOR SHARE lock rows, and the database is read-only: remove the clause")
	case "ParamRef":
		return fault(Refused, "the query has a parameter such as $1, and nothing fills it: write the value itself")
	case "RangeVar":
		name := gjson.Get(m.value, "relname").Str
		if showsQueryText(name) {
			return errQueryText(name)
		}
		if schema := gjson.Get(m.value, "schemaname").Str; schema != "" {
			name = schema + "." + name
		}
		w.names = append(w.names, name)
	case "funcname":
		parts := gjson.Parse(m.value).Array()
		return w.call(nameOf(parts[len(parts)-1]))
	case "fields":
		if parts := gjson.Parse(m.value).Array(); len(parts) > 1 {
			return w.attribute(parts[len(parts)-1])
		}
	case "indirection":
		for _, part := range gjson.Parse(m.value).Array() {
			if err := w.attribute(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// attribute judges the f of x.f, which PostgreSQL reads as f(x) when x has no column f.
// Only names that no ordinary column has are taken for calls.
func (w *walker) attribute(part gjson.Result) error {
	if name := nameOf(part); listed(callableAsAttribute, name) {
		return w.call(name)
	}
	return nil
}

func nameOf(part gjson.Result) string { return part.Get("String.sval").Str }

func (w *walker) call(name string) error {
	w.names = append(w.names, name+"()")
	if showsQueryText(name) {
		return errQueryText(name)
	}
	if why := forbidden(name); why != "" {
		return fault(Refused, "%s() %s, so it may not be called: write the query without it", name, why)
	}
	return nil
}

func errQueryText(name string) error {
	return fault(Refused,
		"%s shows the queries of other connections, so it may not be read: use the tables of the schema", name)
}
