package gateway

import (
	"context"
	"errors"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/pgwire"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// catalogQuery is a query of the catalog or of no table. Drivers send such queries too.
type catalogQuery struct {
	sql    string
	result *pb.Table
}

// look runs an agent's statement, whichever way it came, and keeps the last query that worked. An error that is not
// the statement's own halts the trial.
func (s *session) look(ctx context.Context, via, sql string, options sqltool.Options) (sqltool.Result, error) {
	if s.accepting.Err() != nil {
		return sqltool.Result{}, context.Cause(s.accepting)
	}
	statement := sqltool.NewStatement(s.secrets.query(sql), options)
	result, kind, err := s.LookVia(ctx, via, statement)
	if err != nil || options.DescribeOnly || statement.Explains() {
		return result, s.haltUnlessOwn(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case kind == pb.QueryCatalog && statement.IsPlainQuery():
		s.catalog = catalogQuery{statement.SQL, result.Table}
	case kind == pb.QueryCatalog:
	case !statement.IsPreview(s.ColumnsOf):
		s.lookWorked = true
		s.keepLast(statement, result)
	case !s.lookWorked:
		// A framework may preview a table at any time, so that is the answer only for want of another query.
		s.keepLast(statement, result)
	}
	return result, nil
}

// keepLast keeps the rows too if they could be an answer's: as text, and within the trial's limits. mu is held.
func (s *session) keepLast(statement *sqltool.Statement, result sqltool.Result) {
	s.lastSQL, s.lastResult = statement.SQL, nil
	if l := s.Limits(); !statement.Binary() && table.Count(result.Table) <= l.GetMaxRows() &&
		result.Bytes <= l.GetMaxResultBytes() {
		s.lastResult = result.Table
	}
}

// fetchLastAsText runs the last query again if the agent took its rows in binary, since its prose is read against them.
func (s *session) fetchLastAsText() {
	s.mu.Lock()
	sql, known := s.lastSQL, s.lastResult != nil
	s.mu.Unlock()
	if sql == "" || known || s.accepting.Err() != nil {
		return
	}
	statement := sqltool.NewQuery(sql)
	// Any error comes again if the query is made the answer.
	if result, err := s.Consult(s.accepting, statement); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.keepLast(statement, result)
	}
}

// haltUnlessOwn returns err, and halts the trial unless that is nil or a statement's own.
func (s *session) haltUnlessOwn(err error) error {
	if err != nil && agent.Repairable(err) == nil && !errors.Is(err, pgwire.ErrCancelled) {
		s.halt(err)
	}
	return err
}

// lookForRows is look for the ways that reply in JSON, where a statement's own error is part of the reply.
func (s *session) lookForRows(via, sql string) (rows, error) {
	result, err := s.look(s.accepting, via, sql, sqltool.Options{})
	if fault := agent.Repairable(err); fault != nil {
		return rowsOfFault(fault), nil
	} else if err != nil {
		return rows{}, err
	}
	return rowsOf(result.Table), nil
}

// propose makes a query the trial's answer. If it is the last that worked, it means what it did then, under the
// settings of its connection, and is not run again if its rows are at hand: a built-in variant runs its query once.
func (t *trial) propose(ctx context.Context, sql string) error {
	if !sqltool.SameQuery(sql, t.lastSQL) {
		return t.Propose(ctx, sql)
	}
	if t.lastResult == nil {
		return t.Propose(ctx, t.lastSQL)
	}
	t.Adopt(t.lastSQL, t.lastResult)
	return nil
}
