package pgwire

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// A transaction's status, as ReadyForQuery reports it.
const (
	idle          = 'I'
	inTransaction = 'T'
	failed        = 'E'
)

const mostSavepoints = 1000

// transaction is what a client can see of one. Nothing is ever written, so only settings can be rolled back.
// Each query has a snapshot of its own, as under READ COMMITTED.
type transaction struct {
	status byte
	// savepoints starts with one that has no name, which BEGIN makes.
	savepoints []savepoint
}

type savepoint struct {
	name string
	chosen
}

// admit refuses, in a failed transaction, every statement that does not end it or roll it back.
func (c *conn) admit(s *statement) error {
	switch s.command.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK,
		pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return nil
	}
	if c.status != failed || s.text == "" {
		return nil
	}
	return c.database.Record(s.text,
		failure(failedTransaction, "current transaction is aborted, commands ignored until end of transaction block"))
}

// control carries out BEGIN and its kin, and returns the command's tag.
func (c *conn) control(stmt *pg.TransactionStmt) (tag string, _ error) {
	switch kind := stmt.GetKind(); kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		c.begin()
		return "BEGIN", nil
	case pg.TransactionStmtKind_TRANS_STMT_START:
		c.begin()
		return "START TRANSACTION", nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return c.finish(kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT, stmt.GetChain()), nil
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT, pg.TransactionStmtKind_TRANS_STMT_RELEASE,
		pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return c.useSavepoint(kind, stmt.GetSavepointName())
	}
	return "", failure(notSupported, "two-phase commit is not supported: the database is read-only")
}

func (c *conn) begin() {
	if c.status != idle {
		c.warn(failure(activeTransaction, "there is already a transaction in progress"))
		return
	}
	c.status, c.savepoints = inTransaction, []savepoint{{chosen: c.chosen}}
}

func (c *conn) finish(commit, chain bool) (tag string) {
	if tag = "COMMIT"; !commit || c.status == failed {
		tag = "ROLLBACK"
	}
	if c.status == idle {
		c.warn(failure(noTransaction, "there is no transaction in progress"))
		return tag
	}
	if tag == "ROLLBACK" {
		c.chosen = c.savepoints[0].chosen
	}
	c.endTransaction()
	if chain {
		c.begin()
	}
	return tag
}

func (c *conn) endTransaction() {
	c.status, c.savepoints, c.local = idle, nil, nil
	maps.DeleteFunc(c.portals, func(_ string, p *portal) bool { return !p.withHold })
}

func (c *conn) useSavepoint(kind pg.TransactionStmtKind, name string) (tag string, _ error) {
	if c.status == idle {
		return "", failure(noTransaction, "savepoints can only be used in transaction blocks")
	}
	if kind == pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT {
		if len(c.savepoints) > mostSavepoints {
			return "", failure(limitExceeded, "a transaction may have %d savepoints", mostSavepoints)
		}
		c.savepoints = append(c.savepoints, savepoint{name, c.chosen})
		return "SAVEPOINT", nil
	}
	for i, point := range slices.Backward(c.savepoints) {
		switch {
		case point.name != name:
		case kind == pg.TransactionStmtKind_TRANS_STMT_RELEASE:
			c.savepoints = c.savepoints[:i]
			return "RELEASE", nil
		default:
			c.status, c.savepoints, c.chosen = inTransaction, c.savepoints[:i+1], point.chosen
			return "ROLLBACK", nil
		}
	}
	return "", failure(noSuchSavepoint, "savepoint %q does not exist", name)
}
