// Package sqltool runs one read-only query at a time for agents and for the grader.
//
// A guard reads each query and refuses what it should not do. Behind the guard, and independent of it, the query
// runs as a harmless role, alone in one extended-protocol message, in a read-only transaction that is rolled back.
package sqltool

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/proto/pb"
)

const defaultParallel = 4

// Config says where the databases are. In a URL, {db} stands for a database's name.
type Config struct {
	// UserURL is the reader of the user's server, and OwnURL that of masbench's own.
	UserURL, OwnURL string
	// Parallel is the most queries at once on each server, over all its databases. The default is 4.
	Parallel int
}

// Tool is safe for concurrent use.
type Tool struct {
	user, own *pool
	guard     func(sql string) (names, error)
}

// Result is a query's table and times. The times are set when the query fails, too.
type Result struct {
	Table *pb.Table
	// Fields describes the columns as the server did. Parameters is set for a statement that was only described.
	Fields     []pgproto3.FieldDescription
	Parameters []Type
	// Relations is what the function Relations returns. It is set if the query reached the server, even if it failed.
	Relations []string
	// Bytes is the size that counts against MaxResultBytes: each value's length, plus four.
	Bytes int64
	// Working is the query's own time. Waiting is the time spent on getting a slot and a connection.
	Working, Waiting time.Duration
}

// Type is one of the database's types. Only a built-in one has its name here.
type Type struct {
	OID  uint32
	Name string
}

// QueryFunc runs a query within the limits, as Tool.Query does, on a database that is already chosen.
type QueryFunc = func(sql string, limits *pb.Limits) (Result, error)

// CatalogLimits returns limits for masbench's own queries about a schema, with room for the largest.
func CatalogLimits(timeout time.Duration) *pb.Limits {
	return &pb.Limits{SqlTimeoutNanos: int64(timeout), MaxRows: 1 << 20, MaxResultBytes: 128 << 20}
}

// New returns a tool that connects when it is first used.
func New(config Config) *Tool {
	parallel := cmp.Or(max(config.Parallel, 0), defaultParallel)
	return &Tool{
		user:  newPool(config.UserURL, "DATABASE_URL (or --database)", parallel),
		own:   newPool(config.OwnURL, "READER_URL (or RESULTS_URL)", parallel),
		guard: guard,
	}
}

// Parallel returns the most queries that the tool runs at once on a server.
func (t *Tool) Parallel() int { return cap(t.own.slots) }

// Close closes idle connections at once, and each busy one when its query ends.
func (t *Tool) Close() {
	t.user.close()
	t.own.close()
}

// Query runs sql within the limits; one that is unset takes its default.
// The error is a *QueryError when the query itself is at fault.
func (t *Tool) Query(ctx context.Context, database *pb.Database, sql string, limits *pb.Limits) (Result, error) {
	return t.Run(ctx, database, guarded(sql, t.guard), limits)
}

// Run is Query for a statement that the guard has read.
func (t *Tool) Run(ctx context.Context, database *pb.Database, s *Statement, limits *pb.Limits) (Result, error) {
	if s.refusal != nil {
		return Result{Working: s.reading}, s.refusal
	}
	start := time.Now()
	var result Result
	c, err := t.pool(database).acquire(ctx, database.GetName(), func(c *conn) (err error) {
		result, err = c.run(ctx, alone, query{s, boundsOf(limits)})
		return err
	})
	c.release()
	result.Waiting = time.Since(start) - result.Working
	result.Working += s.reading
	return result, err
}

// Snapshot calls use with a function whose queries all see the same data and the same now().
// A query that fails does not spoil the later ones.
// The snapshot takes one of the Parallel slots, so use must not call the tool.
func (t *Tool) Snapshot(ctx context.Context, database *pb.Database, use func(QueryFunc) error) error {
	start := time.Now()
	c, err := t.pool(database).acquire(ctx, database.GetName(), func(c *conn) error {
		return c.command(ctx, beginSnapshot, nil)
	})
	defer c.release()
	if err != nil {
		return err
	}
	// If the rollback fails the connection is closed, which rolls back too.
	defer func() { _ = c.command(ctx, rollback, nil) }()
	waiting := time.Since(start)
	return use(func(sql string, limits *pb.Limits) (Result, error) {
		start := time.Now()
		var result Result
		s := guarded(sql, t.guard)
		err := s.refusal
		if err == nil {
			result, err = c.run(ctx, inSnapshot, query{s, boundsOf(limits)})
		}
		result.Working = time.Since(start)
		result.Waiting, waiting = waiting, 0
		return result, err
	})
}

// Verify checks that the database can be reached, and that its role is a safe reader.
func (t *Tool) Verify(ctx context.Context, database *pb.Database) error {
	_, err := t.ServerVersion(ctx, database)
	return err
}

// ServerVersion returns the version of the database's server, such as "17.2".
func (t *Tool) ServerVersion(ctx context.Context, database *pb.Database) (string, error) {
	c, err := t.pool(database).acquire(ctx, database.GetName(), func(c *conn) error { return c.command(ctx, "", nil) })
	defer c.release()
	if err != nil {
		return "", err
	}
	return c.version(), nil
}

func (t *Tool) pool(database *pb.Database) *pool {
	if database.GetOwn() {
		return t.own
	}
	return t.user
}

var errClosed = errors.New("the SQL tool is closed")
