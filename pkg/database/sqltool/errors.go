package sqltool

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Kind says how a query went wrong.
type Kind int

const (
	// Refused is a query that the tool does not run.
	Refused Kind = iota + 1
	// Failed is a query that PostgreSQL could not parse, plan or finish.
	Failed
	// TooSlow is a query that was stopped at the time limit.
	TooSlow
	// TooManyRows is a query that was stopped at the row limit.
	TooManyRows
	// TooLarge is a query that was stopped at the size limit.
	TooLarge
)

// QueryError is a fault of the query itself. Its message is written for the query's author.
type QueryError struct {
	Kind    Kind
	Message string
	// Server is the error as a PostgreSQL server would send it. Its position is in the query's own text.
	Server pgconn.PgError
}

// readOnlyTransaction is the SQLSTATE of a write.
const readOnlyTransaction = "25006"

// sqlStates are for errors that are not the server's own: no privilege, bad syntax, cancelled, and a limit passed.
var sqlStates = map[Kind]string{
	Refused: "42501", Failed: "42601", TooSlow: "57014", TooManyRows: "54000", TooLarge: "54000",
}

func (e *QueryError) Error() string { return e.Message }

// Limit returns the limit that stopped the query, or "".
func (e *QueryError) Limit() pb.Limit {
	return map[Kind]pb.Limit{TooSlow: pb.LimitSQLTimeout, TooManyRows: pb.LimitRows, TooLarge: pb.LimitResultBytes}[e.Kind]
}

// AsQueryError returns the query's own fault, which may come from package syntax. It returns nil if err is nil, or is
// the database's or the harness's.
func AsQueryError(err error) *QueryError {
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		if failure.Refused {
			return queryError(Refused, "%s", failure.Message)
		}
		return serverError(Failed, failure.SQL, pgconn.PgError{
			Code: sqlStates[Failed], Message: failure.Message, Position: int32(failure.Position),
		})
	}
	own, _ := errors.AsType[*QueryError](err)
	return own
}

func queryError(kind Kind, format string, args ...any) *QueryError {
	message := fmt.Sprintf(format, args...)
	return &QueryError{Kind: kind, Message: message, Server: pgconn.PgError{Code: sqlStates[kind], Message: message}}
}

func serverError(kind Kind, sql string, e pgconn.PgError) *QueryError {
	return &QueryError{Kind: kind, Message: explain(sql, int(e.Position), e.Message, e.Detail, e.Hint), Server: e}
}

type unavailableError struct{ error }

func (e unavailableError) Unwrap() error { return e.error }

// Outage returns an error that is Unavailable.
func Outage(format string, args ...any) error { return unavailableError{fmt.Errorf(format, args...)} }

// Unavailable reports whether the database was down, unreachable or busy, so that waiting may help.
func Unavailable(err error) bool { return errors.As(err, &unavailableError{}) }

// SQLState returns the code of a server's error, or "".
func SQLState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

// transient reports whether the server's error is about the server's own state, not about the request.
func transient(e *pgconn.PgError) bool {
	switch e.Code {
	case "53100": // A full disk.
		return true
	case "XX000": // An internal error, which is how a session fails to start on a full disk.
		return fatal(e) && strings.Contains(e.Message, "could not write")
	case "08P01": // A protocol violation, unless it is a pooler that hangs up with it.
		return fatal(e)
	case "53300", "55P03", "40001", "40P01": // Too many connections, a lock, a standby's conflict, a deadlock.
		return true
	}
	// Connections, an operator, and the server's own files.
	return strings.HasPrefix(e.Code, "08") || strings.HasPrefix(e.Code, "57") || strings.HasPrefix(e.Code, "58")
}

func fatal(e *pgconn.PgError) bool {
	return e.SeverityUnlocalized == "FATAL" || e.SeverityUnlocalized == "PANIC" || e.Severity == "FATAL"
}

// ConnectError slots a failure to connect into one line that names the setting and holds no password.
// The result is Unavailable if waiting may help, and otherwise a user's error.
func ConnectError(setting string, config *pgconn.Config, err error) error {
	mark := usererr.New
	// pgx lists every attempt (each address, with and without TLS) on a line of its own.
	cause := err.Error()
	if inner := errors.Unwrap(err); inner != nil {
		cause = inner.Error()
	}
	cause = strings.TrimSpace(cause[strings.LastIndexByte(cause, '\n')+1:])
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		cause = refusal.Message
		if transient(refusal) {
			mark = Outage
		}
	} else if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		mark = Outage
	}
	return mark("cannot connect to %s: %s; check %s", describe(config), cause, setting)
}

// explain formats PostgreSQL's error for the query's author. position counts characters of sql from 1; 0 is none.
func explain(sql string, position int, message, detail, hint string) string {
	text := shorten(message, 300) + place(sql, position)
	if detail != "" {
		text += ". Detail: " + strings.TrimSuffix(shorten(detail, 300), ".")
	}
	if hint != "" {
		text += ". Hint: " + shorten(hint, 300)
	}
	return text
}

func place(sql string, position int) string {
	characters := []rune(sql)
	if position < 1 || position > len(characters) {
		return ""
	}
	line := 1 + strings.Count(string(characters[:position-1]), "\n")
	rest, _, _ := strings.Cut(string(characters[position-1:]), "\n")
	return fmt.Sprintf(" (line %d, at: %s)", line, shorten(rest, 40))
}

// shorten returns text as one valid line of about limit bytes at most. An error may quote a value of any size.
func shorten(text string, limit int) string {
	return textfmt.OneLine(textfmt.Valid(textfmt.ClipBytes(text, limit, "...")))
}
