package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
)

// relationsQuery leaves out what belongs to PostgreSQL or an extension, and partitions that can be read through a
// parent.
const relationsQuery = `
SELECT c.oid, n.nspname, c.relname, c.oid::regclass, c.relkind, d.description
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, 0)
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't' AND c.relispopulated
	AND n.nspname <> 'information_schema'
	AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
	AND c.oid NOT IN (SELECT objid FROM pg_depend
		WHERE refclassid = 'pg_extension'::regclass AND classid = 'pg_class'::regclass AND deptype = 'e')
	AND NOT (c.relispartition AND EXISTS (
		SELECT FROM pg_partition_ancestors(c.oid) a WHERE a.relid <> c.oid AND has_any_column_privilege(a.relid, 'SELECT')))
ORDER BY n.nspname, c.relname`

// The other queries take a list of relations, and return the relation first.
const (
	columnsQuery = `
SELECT a.attrelid, a.attnum, a.attname, quote_ident(a.attname),
	format_type(coalesce(nullif(t.typbasetype, 0), t.oid), NULL), CASE t.typtype WHEN 'd' THEN t.typname END,
	d.description,
	CASE WHEN t.typtype IN ('e', 'd') OR t.typcategory = 'A' THEN
		(SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum
		WHERE enumtypid IN (t.oid, t.typbasetype, t.typelem)) END
FROM pg_attribute a
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (a.attrelid, 'pg_class'::regclass, a.attnum)
WHERE a.attrelid = ANY ('{%s}') AND a.attnum > 0 AND NOT a.attisdropped
	AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
ORDER BY a.attrelid, a.attnum`

	keysQuery = `
SELECT conrelid, contype, array_to_string(conkey, ' '), confrelid, array_to_string(confkey, ' ')
FROM pg_constraint WHERE conrelid = ANY ('{%s}') AND contype IN ('p', 'f') ORDER BY conrelid, contype DESC, conname`

	// listedQuery finds the columns with a CHECK (column IN (...)), as the server writes it back.
	listedQuery = `
SELECT conrelid, conkey[1] FROM pg_constraint
WHERE conrelid = ANY ('{%s}') AND contype = 'c' AND cardinality(conkey) = 1 AND convalidated
	AND pg_get_constraintdef(oid) ~ '^CHECK [(]+[^ ]+ = ANY [(]+ARRAY[^]]+][^ ]*$'`

	sourcesQuery = `
WITH RECURSIVE used(view, relation, attribute) AS (
	SELECT v, v, 0 FROM unnest('{%s}'::oid[]) v
	UNION SELECT used.view, d.refobjid, d.refobjsubid FROM used
	JOIN pg_rewrite r ON r.ev_class = used.relation
	JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
)
SELECT used.view, c.relname, a.attname, c.relkind IN ('v', 'm') FROM used
JOIN pg_class c ON c.oid = used.relation AND c.oid <> used.view
JOIN pg_attribute a ON (a.attrelid, a.attnum) = (used.relation, used.attribute)`

	// relationsPerQuery keeps a list within the SQL tool's bound on a query's length.
	relationsPerQuery = 4000
)

func readRelations(query sqltool.QueryFunc) ([]*relation, error) {
	result, err := query(relationsQuery, sqltool.CatalogLimits(time.Minute))
	if err != nil {
		return nil, fmt.Errorf("cannot list the tables: %w", err)
	}
	var relations []*relation
	for _, row := range result.Table.GetRows() {
		v := row.Texts()
		relations = append(relations,
			&relation{oid: v[0], schema: v[1], name: v[2], written: v[3], kind: v[4], comment: v[5]})
	}
	return relations, nil
}

func readDetails(query sqltool.QueryFunc, relations []*relation) error {
	byOID := make(map[string]*relation, len(relations))
	var all, views []string
	for _, r := range relations {
		byOID[r.oid], all = r, append(all, r.oid)
		if r.kind == "v" || r.kind == "m" {
			views = append(views, r.oid)
		}
	}
	for _, step := range []struct {
		sql  string
		oids []string
		add  func(r *relation, v []string)
	}{
		{columnsQuery, all, (*relation).addColumn},
		{keysQuery, all, func(r *relation, v []string) { r.addKey(v[0] == "p", r.find(v[1]), byOID[v[2]], v[3]) }},
		{listedQuery, all, func(r *relation, v []string) {
			for _, c := range r.find(v[0]) {
				c.listed = true
			}
		}},
		{sourcesQuery, views, func(r *relation, v []string) {
			r.sources = append(r.sources, source{v[0], v[1], v[2] == "t"})
		}},
	} {
		for oids := range slices.Chunk(step.oids, relationsPerQuery) {
			result, err := query(fmt.Sprintf(step.sql, strings.Join(oids, ",")), sqltool.CatalogLimits(time.Minute))
			if err != nil {
				return fmt.Errorf("cannot read the schema: %w", err)
			}
			for _, row := range result.Table.GetRows() {
				v := row.Texts()
				step.add(byOID[v[0]], v[1:])
			}
		}
	}
	return nil
}

func (r *relation) addColumn(v []string) {
	c := &column{number: v[0], name: v[1], written: v[2], typeName: v[3], domain: v[4], comment: v[5]}
	if labels := v[6]; labels != "" && json.Unmarshal([]byte(labels), &c.values) == nil && len(c.values) > maxLabels {
		c.values, c.partial = c.values[:maxLabels], true
	}
	r.columns = append(r.columns, c)
}

const maxLabels = 50

// find returns the columns with the given numbers, or nil if the reader may not see one of them.
func (r *relation) find(numbers string) []*column {
	var found []*column
	for number := range strings.FieldsSeq(numbers) {
		i := slices.IndexFunc(r.columns, func(c *column) bool { return c.number == number })
		if i < 0 {
			return nil
		}
		found = append(found, r.columns[i])
	}
	return found
}

// addKey records a primary or foreign key, unless it involves a table or column that is not shown.
func (r *relation) addKey(primary bool, columns []*column, target *relation, targetNumbers string) {
	var targets []*column
	if target != nil {
		targets = target.find(targetNumbers)
	}
	switch {
	case columns == nil || !primary && targets == nil:
	case primary && len(columns) == 1:
		columns[0].primary = true
	case primary:
		r.keys = append(r.keys, "PK("+nameList(columns)+")")
	case len(columns) == 1:
		columns[0].references = append(columns[0].references, target.written+"."+targets[0].written)
	default:
		r.keys = append(r.keys, "("+nameList(columns)+") -> "+target.written+"("+nameList(targets)+")")
	}
}
