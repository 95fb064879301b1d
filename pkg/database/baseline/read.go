// Package baseline records the state of a database's tables when a run is planned. Later in the run it tells whether a
// query failed or found nothing by its own fault, or because a table was missing or being reloaded.
package baseline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const (
	maxCountedRows = 10_000
	countsPerQuery = 50
)

// relationsQuery lists what the reader may read. For a view it gives the tables behind it, and those of them that are
// read with the reader's own rights. hidden says that row-level security may be keeping stored rows from the reader.
const relationsQuery = `
WITH RECURSIVE uses AS (
	SELECT DISTINCT v.oid AS view, d.refobjid AS source,
		coalesce((SELECT option_value::bool FROM pg_options_to_table(v.reloptions) WHERE option_name = 'security_invoker'),
			false) AS invoker
	FROM pg_class v JOIN pg_rewrite r ON r.ev_class = v.oid
	JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
	WHERE v.oid >= 16384 AND v.relkind = 'v' AND d.refobjid <> v.oid
), behind AS (
	TABLE uses UNION SELECT behind.view, uses.source, uses.invoker FROM behind JOIN uses ON uses.view = behind.source
), sources AS (
	SELECT view, string_agg(source::text, ' ') AS every, string_agg(source::text, ' ') FILTER (WHERE invoker) AS own
	FROM behind GROUP BY view
), policies AS (
	SELECT polrelid, bool_or(polpermissive AND pg_get_expr(polqual, polrelid) = 'true') AS open,
		bool_or(NOT polpermissive) AS restricted
	FROM pg_policy
	WHERE polcmd IN ('r', '*') AND EXISTS (SELECT FROM unnest(polroles) r WHERE r = 0 OR pg_has_role(r, 'USAGE'))
	GROUP BY polrelid
)
SELECT c.oid, n.nspname, c.relname, c.oid::regclass, pg_table_is_visible(c.oid), c.relkind, s.every, s.own,
	CASE WHEN NOT c.relrowsecurity OR NOT row_security_active(c.oid) OR p.open AND NOT p.restricted THEN false
		ELSE pg_relation_size(c.oid) > 0
			OR EXISTS (SELECT FROM pg_partition_tree(c.oid) WHERE pg_relation_size(relid) > 0) END,
	p.restricted, quote_ident(current_user)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN sources s ON s.view = c.oid LEFT JOIN policies p ON p.polrelid = c.oid
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't' AND c.relispopulated
	AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY 1`

type relation struct {
	*pb.TableState
	// stored is set for a table or a materialized view.
	stored              bool
	sources, ownSources []*relation
	hidden, restricted  bool
	// asReader is set when a reference reads it with the reader's own rights.
	asReader bool
	reader   string
	kept     bool
}

// Read returns the state of a brief's tables, and of those that the references read. It refuses a reader from whom
// row-level security hides every row of one of the latter, since any query would then be right.
func Read(ctx context.Context, tool *sqltool.Tool, brief *pb.Brief, references []string) ([]*pb.TableState, error) {
	var relations []*relation
	err := tool.Snapshot(ctx, brief.GetDatabase(), func(query sqltool.QueryFunc) (err error) {
		if relations, err = list(query); err == nil {
			relations, err = withRows(query, choose(relations, brief, references))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the state of the tables: %w", err)
	}
	indexes := make(map[*relation]int32, len(relations))
	for i, r := range relations {
		indexes[r] = int32(i)
	}
	states := make([]*pb.TableState, len(relations))
	for i, r := range relations {
		states[i] = r.TableState
		for _, source := range r.sources {
			if index, ok := indexes[source]; ok && source.stored {
				r.Sources = append(r.Sources, index)
			}
		}
	}
	return states, refuseHidden(relations)
}

func list(query sqltool.QueryFunc) ([]*relation, error) {
	result, err := query(relationsQuery, sqltool.CatalogLimits(time.Minute))
	if err != nil {
		return nil, err
	}
	rows := result.Table.GetRows()
	relations, byOID := make([]*relation, len(rows)), make(map[string]*relation, len(rows))
	for i, row := range rows {
		v := row.Texts()
		relations[i] = &relation{
			TableState: &pb.TableState{Schema: v[1], Name: v[2], Written: v[3], Visible: v[4] == "t"},
			stored:     strings.ContainsAny(v[5], "rpm"), hidden: v[8] == "t", restricted: v[9] == "t", reader: v[10],
		}
		byOID[v[0]] = relations[i]
	}
	readable := func(oids *pb.Cell) (found []*relation) {
		for oid := range strings.FieldsSeq(oids.GetText()) {
			if byOID[oid] != nil {
				found = append(found, byOID[oid])
			}
		}
		return found
	}
	for i, row := range rows {
		relations[i].sources, relations[i].ownSources = readable(row.GetCells()[6]), readable(row.GetCells()[7])
	}
	return relations, nil
}

// choose keeps the relations that agents are shown or references read, with the tables behind them.
func choose(relations []*relation, brief *pb.Brief, references []string) []*relation {
	shown, read := map[string]bool{}, map[string]bool{}
	for _, table := range brief.AllTables() {
		shown[table.Name] = true
	}
	for _, sql := range references {
		for _, name := range sqltool.Relations(sql) {
			read[name] = true
		}
	}
	for _, r := range relations {
		needed := slices.ContainsFunc(namesOf(r.TableState), func(name string) bool { return read[name] })
		for _, part := range append(r.sources, r) {
			part.kept, part.Needed = part.kept || needed || shown[r.GetWritten()], part.Needed || needed
		}
		for _, part := range append(r.ownSources, r) {
			part.asReader = part.asReader || needed
		}
	}
	return slices.DeleteFunc(relations, func(r *relation) bool { return !r.kept })
}

// namesOf returns what sqltool.Relations may call a table.
func namesOf(table *pb.TableState) []string {
	if table.GetVisible() {
		return []string{table.GetSchema() + "." + table.GetName(), table.GetName()}
	}
	return []string{table.GetSchema() + "." + table.GetName()}
}

// bound returns how many rows to count at most. A view may be slow, so it is read only if a reference needs it and the
// reader can see no table behind it.
func (r *relation) bound() int32 {
	switch {
	case r.stored:
		return maxCountedRows
	case r.GetNeeded() && !slices.ContainsFunc(r.sources, func(source *relation) bool { return source.stored }):
		return 1
	}
	return 0
}

// withRows counts the relations' rows, and leaves out those that cannot be read.
func withRows(query sqltool.QueryFunc, relations []*relation) (counted []*relation, err error) {
	for batch := range slices.Chunk(relations, countsPerQuery) {
		counts := make([]*rowCount, len(batch))
		for i, r := range batch {
			counts[i] = &rowCount{table: r.GetWritten(), bound: r.bound()}
		}
		if err := countRows(query, counts, 2*time.Second); err != nil {
			return nil, err
		}
		for i, r := range batch {
			if counts[i].failure == nil {
				r.Rows, counted = counts[i].rows, append(counted, r)
			}
		}
	}
	return counted, nil
}

// refuseHidden returns a user's error if row-level security hides every row of a table that a reference reads.
func refuseHidden(relations []*relation) error {
	var reader string
	var tables, remedy []string
	for _, r := range relations {
		if r.asReader && r.hidden && r.GetRows() == 0 {
			reader, tables = r.reader, append(tables, r.GetWritten())
			statement := fmt.Sprintf("CREATE POLICY masbench_reads ON %s FOR SELECT TO %s USING (true);", r.GetWritten(), reader)
			if r.restricted {
				// No further policy can lift a restrictive one.
				statement = fmt.Sprintf("ALTER ROLE %s BYPASSRLS;", reader)
			}
			if !slices.Contains(remedy, statement) {
				remedy = append(remedy, statement)
			}
		}
	}
	if len(tables) == 0 {
		return nil
	}
	return usererr.New(
		"row-level security hides every row of %s from role %s, so wrong answers would match the references; "+
			"have an administrator of that database run: %s", strings.Join(tables, ", "), reader, strings.Join(remedy, " "))
}
