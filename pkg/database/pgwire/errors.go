package pgwire

import (
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
)

// The SQLSTATEs of this package's own errors.
const (
	protocolViolation   = "08P01"
	notSupported        = "0A000"
	invalidValue        = "22023"
	activeTransaction   = "25001"
	noTransaction       = "25P01"
	failedTransaction   = "25P02"
	noSuchStatement     = "26000"
	noSuchCursor        = "34000"
	noSuchSavepoint     = "3B001"
	noPrivilege         = "42501"
	duplicateCursor     = "42P03"
	duplicateStatement  = "42P05"
	limitExceeded       = "54000"
	queryCancelled      = "57014"
	internalError       = "XX000"
	warningWithoutState = "01000"
)

// ErrCancelled is the cause of a query's context when the client has cancelled it.
var ErrCancelled error = &pgconn.PgError{
	Severity: "ERROR", Code: queryCancelled, Message: "canceling statement due to user request",
}

func failure(code, format string, args ...any) *pgconn.PgError {
	return &pgconn.PgError{Code: code, Message: fmt.Sprintf(format, args...)}
}

// unreadable returns the error for a message that could not be read. A client that has gone is told nothing.
func unreadable(err error) error {
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return failure(protocolViolation, "%v", err)
}

// moved returns err with its position moved by some characters. A position before the text is dropped.
func moved(err error, by int) error {
	original, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || original.Position == 0 {
		return err
	}
	changed := *original
	changed.Position = int32(max(0, int(original.Position)+by))
	return &changed
}
