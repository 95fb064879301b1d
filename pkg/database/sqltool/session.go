package sqltool

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// session is what a connection learns of its database before it runs any query.
type session struct {
	// types names the built-in types by OID.
	types map[uint32]string
	// leaks holds the user's views, and functions as "name()", that show the queries of other connections.
	leaks map[string]bool
	// padding is a comment that goes before each query and is as long as the text that pg_stat_activity shows.
	// References and agents' queries run as one role, and a role can always see its own sessions there.
	padding string
}

// anySchema goes before a name in leaks that some schema has.
const anySchema = "*."

const paddingComment = "/* masbench: the query is kept out of this view */"

// sessionQuery returns rows of a kind, a key and a value. A role can take on the powers of any role that it is in.
const sessionQuery = `
SELECT 'type', oid::text, typname::text FROM pg_type WHERE oid < 10000
UNION ALL SELECT 'query size', '', pg_size_bytes(current_setting('track_activity_query_size'))::text
UNION ALL SELECT 'code', '', ''
	WHERE EXISTS (SELECT FROM pg_rewrite WHERE oid >= 16384) OR EXISTS (SELECT FROM pg_proc WHERE oid >= 16384)
UNION ALL (
	SELECT 'harm', '', CASE
		WHEN rolname <> session_user THEN 'is a member of ' || CASE WHEN rolsuper THEN 'the superuser ' ELSE '' END || rolname
		WHEN rolsuper THEN 'is a superuser' ELSE 'has the REPLICATION attribute' END
	FROM pg_roles
	WHERE pg_has_role(session_user, oid, 'MEMBER') AND (rolsuper OR rolreplication OR rolname IN (
		'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'pg_checkpoint',
		'pg_signal_autovacuum_worker', 'rds_superuser', 'rds_replication', 'cloudsqlsuperuser', 'azure_pg_admin'))
	ORDER BY rolname <> session_user, rolname LIMIT 1)
UNION ALL (
	SELECT 'harm', '', 'may call ' || proname || '()' FROM pg_proc
	WHERE proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export', 'pg_file_write',
			'pg_file_unlink', 'pg_reload_conf', 'pg_promote', 'pg_switch_wal', 'pg_wal_replay_pause', 'pg_backup_start',
			'pg_start_backup', 'dblink_connect_u')
		AND EXISTS (SELECT FROM pg_roles r
			WHERE pg_has_role(session_user, r.oid, 'MEMBER') AND has_function_privilege(r.oid, pg_proc.oid, 'EXECUTE'))
	ORDER BY proname LIMIT 1)`

// leaksQuery follows views and functions outwards from the sources of query text, whose names match %[1]s.
// pg_depend leaves out built-in functions and function bodies that are strings, so those are searched as text.
const leaksQuery = `
WITH RECURSIVE body AS (
	SELECT oid, proname, lower(prosrc) AS source FROM pg_proc WHERE oid >= 16384 AND probin IS NULL
), call AS (
	SELECT '%%:funcid ' || oid || ' %%' FROM pg_proc
	WHERE proname IN ('pg_stat_get_activity', 'pg_stat_get_backend_activity')
), leak(class, oid, name) AS (
	SELECT 'pg_class'::regclass, oid, relname FROM pg_class WHERE relname ~ '%[1]s' AND relkind = 'v'
	UNION SELECT 'pg_proc'::regclass, oid, proname FROM pg_proc WHERE proname ~ '%[1]s'
	UNION SELECT 'pg_class'::regclass, c.oid, c.relname FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class
		WHERE r.oid >= 16384 AND r.ev_type = '1' AND r.ev_action::text LIKE ANY (ARRAY(TABLE call))
	UNION SELECT 'pg_proc'::regclass, oid, proname FROM pg_proc p
		WHERE oid >= 16384 AND prosrc = '' AND to_jsonb(p) ->> 'prosqlbody' LIKE ANY (ARRAY(TABLE call))
	UNION SELECT next.* FROM leak, LATERAL (
		SELECT 'pg_class'::regclass, c.oid, c.relname
			FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid JOIN pg_class c ON c.oid = r.ev_class
			WHERE d.refclassid = leak.class AND d.refobjid = leak.oid AND d.classid = 'pg_rewrite'::regclass AND r.ev_type = '1'
		UNION ALL SELECT 'pg_proc'::regclass, p.oid, p.proname FROM pg_depend d JOIN pg_proc p ON p.oid = d.objid
			WHERE d.refclassid = leak.class AND d.refobjid = leak.oid AND d.classid = 'pg_proc'::regclass
		UNION ALL SELECT 'pg_proc'::regclass, oid, proname FROM body
			WHERE strpos(source, lower(leak.name)) > 0
				AND source ~ (E'\\m' || regexp_replace(lower(leak.name), E'\\W', '.', 'g') || E'\\M')
	) next
)
SELECT name || '()' FROM leak WHERE class = 'pg_proc'::regclass
UNION SELECT name FROM leak WHERE class = 'pg_class'::regclass AND pg_table_is_visible(oid)
UNION SELECT '` + anySchema + `' || name FROM leak WHERE class = 'pg_class'::regclass
UNION SELECT nspname || '.' || name FROM leak JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE class = 'pg_class'::regclass`

// inspect refuses a role that could do harm in a read-only transaction, and fills in the session.
func (c *conn) inspect(ctx context.Context, config *pgconn.Config) error {
	c.types = make(map[uint32]string, 256)
	hasCode := false
	rows, err := c.catalogRows(ctx, sessionQuery)
	for _, row := range rows {
		v := row.Texts()
		switch kind, key, value := v[0], v[1], v[2]; kind {
		case "type":
			oid, _ := strconv.ParseUint(key, 10, 32)
			c.types[uint32(oid)] = value
		case "query size":
			size, _ := strconv.Atoi(value)
			c.padding = fmt.Sprintf("%-*s", size, paddingComment)
		case "code":
			hasCode = true
		case "harm":
			return errHarmfulRole(c.pool.setting, config, value)
		}
	}
	if err != nil || !hasCode {
		return err
	}
	sources := "^(" + strings.ReplaceAll(strings.Join(queryTextSources, "|"), "*", ".*") + ")$"
	rows, err = c.catalogRows(ctx, fmt.Sprintf(leaksQuery, sources))
	c.leaks = make(map[string]bool, len(rows))
	for _, row := range rows {
		c.leaks[row.Texts()[0]] = true
	}
	return err
}

// refuseLeaks returns a *QueryError if one of the names shows the queries of other connections.
// Under a query's own search path, a name may stand for a view in any schema.
func (c *conn) refuseLeaks(used names, ownPath bool) error {
	for _, name := range used.relations {
		if c.leaks[name] || ownPath && c.leaks[anySchema+name] {
			return errQueryText(name)
		}
	}
	for _, name := range used.functions {
		if c.leaks[name+"()"] {
			return errQueryText(name + "()")
		}
	}
	return nil
}

func (c *conn) catalogRows(ctx context.Context, sql string) ([]*pb.Row, error) {
	result := c.newResultReader(bounds{rows: math.MaxInt64, bytes: math.MaxInt64})
	if err := c.command(ctx, begin+"; SET LOCAL jit = off; "+sql+"; ROLLBACK", result); err != nil {
		return nil, err
	}
	return result.kept, nil
}

func errHarmfulRole(setting string, config *pgconn.Config, why string) error {
	return usererr.New(
		"role %q %s, so its queries could do harm even in a read-only transaction; make a reader in that database with "+
			"\"CREATE ROLE masbench_reader LOGIN PASSWORD '...'; GRANT USAGE ON SCHEMA public TO masbench_reader; "+
			"GRANT SELECT ON ALL TABLES IN SCHEMA public TO masbench_reader;\" and name it in %s", config.User, why, setting)
}
