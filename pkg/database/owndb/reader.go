package owndb

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/database/pooler"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// readerState is what the server says of the reader role.
type readerState struct {
	exists, privileged, configured, reachesResults bool
	// shouldHideQueries is set if the reader's queries show in pg_stat_activity, and the results role may change that.
	shouldHideQueries bool
	// inaccessible are this installation's databases that the reader may not connect to.
	inaccessible []string
}

const readerStateQuery = `
SELECT r.oid IS NOT NULL,
	coalesce(r.rolsuper OR r.rolcreaterole OR r.rolcreatedb OR r.rolreplication, false),
	coalesce(r.rolcanlogin AND 'default_transaction_read_only=on' = ANY (r.rolconfig), false),
	coalesce(has_database_privilege(r.oid, current_database(), 'CONNECT'), true),
	current_setting('is_superuser')::bool AND NOT coalesce('track_activities=off' = ANY (r.rolconfig), false),
	ARRAY(SELECT datname::text FROM pg_database d WHERE datname LIKE $2
		AND has_database_privilege(r.oid, d.oid, 'CONNECT') IS NOT TRUE)
FROM (SELECT) one LEFT JOIN pg_roles r ON r.rolname = $1`

func (s *Server) readerState(ctx context.Context, admin *pgx.Conn) (readerState, error) {
	var state readerState
	err := admin.QueryRow(ctx, readerStateQuery, s.reader.User, s.namePattern()).Scan(
		&state.exists, &state.privileged, &state.configured, &state.reachesResults, &state.shouldHideQueries,
		&state.inaccessible)
	if err != nil {
		return state, s.adminError("look up the reader role", err)
	}
	if state.privileged {
		return state, usererr.New("the role %q of READER_URL can administer the server: name a plain role, "+
			"or a new one that masbench then creates", s.reader.User)
	}
	return state, nil
}

// ensureReader checks the reader role, and repairs it if anything is amiss.
func (s *Server) ensureReader(ctx context.Context) error {
	// Only logging in shows that the password is right. It overlaps with the other connection's start.
	login := make(chan error, 1)
	go func() { login <- s.tryLogin(ctx) }()
	admin, err := s.connect(ctx, s.results.Database)
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	state, err := s.readerState(ctx, admin)
	loggedIn := <-login == nil
	amiss := !state.configured || state.reachesResults || state.shouldHideQueries || len(state.inaccessible) > 0
	if err == nil && (!loggedIn || amiss) {
		return s.repairReader(ctx, admin, loggedIn)
	}
	return err
}

// tryLogin returns nil if the server accepts the reader's password, whether or not the database then lets it in.
func (s *Server) tryLogin(ctx context.Context) error {
	conn, err := pgconn.ConnectConfig(ctx, s.loginConfig(ctx))
	if err == nil {
		return conn.Close(ctx)
	}
	if sqltool.SQLState(err) == "42501" || sqltool.SQLState(err) == "3D000" {
		return nil
	}
	return err
}

// loginConfig says where to try the reader's password. That is the database postgres, unless it holds the results:
// a pooler that has been refused a database keeps the next clients waiting for it.
func (s *Server) loginConfig(ctx context.Context) *pgconn.Config {
	config := s.reader.Config.Copy()
	if config.Database != s.results.Database {
		return config
	}
	admin, err := s.connect(ctx, s.results.Database)
	if err == nil {
		defer admin.Close(ctx)
		err = admin.QueryRow(ctx, "SELECT datname::text FROM pg_database WHERE datname LIKE $1", s.namePattern()).
			Scan(&config.Database)
	}
	if err != nil {
		// None is loaded yet. A login that runs out of time only has the password set once more.
		config.ConnectTimeout = time.Second
	}
	return config
}

// repairReader creates or corrects the role.
func (s *Server) repairReader(ctx context.Context, admin *pgx.Conn, loggedIn bool) error {
	unlock, err := pooler.Lock(ctx, s.results, "masbench reader")
	if err != nil {
		return s.adminError("set up the reader role", err)
	}
	defer unlock()
	state, err := s.readerState(ctx, admin)
	if err != nil {
		return err
	}
	// Another process may have set the password while this one waited for the lock.
	loggedIn = loggedIn || state.exists && s.tryLogin(ctx) == nil
	statements, err := s.repairStatements(state, loggedIn)
	if err != nil {
		return err
	}
	if _, err := admin.Exec(ctx, strings.Join(statements, ";")); err != nil {
		return s.adminError("set up the reader role "+quote(s.reader.User), err)
	}
	if state, err = s.readerState(ctx, admin); err != nil {
		return err
	}
	if state.reachesResults {
		return usererr.New(
			"the reader role %q can connect to the results database, which holds the references; as that database's owner, run "+
				"REVOKE CONNECT ON DATABASE %s FROM PUBLIC, and take the reader out of any role that may connect", s.reader.User,
			quote(s.results.Database))
	}
	if err := s.tryLogin(ctx); sqltool.SQLState(err) == "28P01" {
		return sqltool.ConnectError("READER_URL", &s.reader.Config, err)
	}
	return nil
}

// repairStatements returns the statements that bring the role from state to what it should be.
func (s *Server) repairStatements(state readerState, loggedIn bool) ([]string, error) {
	role := quote(s.reader.User)
	var statements []string
	if !state.exists {
		statements = append(statements, "CREATE ROLE "+role)
	}
	if !loggedIn {
		password, err := passwordClause(s.reader.Password)
		if err != nil {
			return nil, err
		}
		statements = append(statements, "ALTER ROLE "+role+" LOGIN "+password)
	}
	if !state.configured {
		statements = append(statements, "ALTER ROLE "+role+" SET default_transaction_read_only = on")
	}
	if state.shouldHideQueries {
		statements = append(statements, "ALTER ROLE "+role+" SET track_activities = off")
	}
	if state.reachesResults {
		statements = append(statements, "REVOKE ALL ON DATABASE "+quote(s.results.Database)+" FROM PUBLIC, "+role)
	}
	for _, name := range state.inaccessible {
		statements = append(statements, "GRANT CONNECT ON DATABASE "+quote(name)+" TO "+role)
	}
	return statements, nil
}
