// Package pgwire serves the SQL tool over PostgreSQL's protocol, so that any driver can connect to it.
//
// No connection here has one of the database's behind it. Transactions, settings, prepared statements and cursors are
// kept in this package, and each query reaches the tool as one text that means the same wherever it is run again.
package pgwire

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/pkg/database/sqltool"
)

const (
	// loginTimeout is the time from a client's first byte to its password.
	loginTimeout = time.Minute
	// farewellTimeout is how long a client has to read the error that ends its connection.
	farewellTimeout = time.Second
	// largestMessage is well above the longest query that the SQL tool runs.
	largestMessage = 1 << 20
)

// Database is what a client reaches once it has logged in. An error that is a *pgconn.PgError goes to the client as it
// is, and ends the connection if its severity is FATAL.
type Database interface {
	// Run runs one of the client's statements.
	Run(ctx context.Context, sql string, options sqltool.Options) (sqltool.Result, error)
	// Consult runs a statement that the server has written for its own ends.
	Consult(ctx context.Context, sql string, options sqltool.Options) (sqltool.Result, error)
	// Record is told of a statement that the server has dealt with itself. It returns failure, or an error in its place.
	Record(sql string, failure error) error
	// Close is called when the connection has ended.
	Close()
}

// Server is safe for concurrent use.
type Server struct {
	// Login returns the database that a password opens, whatever user and database the client names. The connection lasts
	// until the context ends, and the client is told the cause.
	Login func(password string) (context.Context, Database, error)

	// open has each *conn by its cancel key.
	open sync.Map
}

// OpensConnection reports whether a client's first byte is of this protocol. It is the top byte of a short length,
// which starts no HTTP request.
func OpensConnection(first byte) bool { return first == 0 }

// Serve talks to one client, and closes the connection when it is done.
func (s *Server) Serve(socket net.Conn) {
	defer socket.Close()
	c := newConn(socket)
	_ = socket.SetDeadline(time.Now().Add(loginTimeout)) // It fails only on a socket that is closed.
	startup, err := s.readStartup(c)
	if err == nil && startup != nil {
		err = s.serveLogin(c, startup)
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		_ = socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
		c.sendError(failure, "FATAL")
	}
}

// readStartup declines encryption, which leaves the client to go on without it. It returns nil for a cancel request.
func (s *Server) readStartup(c *conn) (*pgproto3.StartupMessage, error) {
	// A client may ask for GSS, and then for TLS.
	for range 3 {
		message, err := c.in.ReceiveStartupMessage()
		switch message := message.(type) {
		case nil:
			return nil, unreadable(err)
		case *pgproto3.StartupMessage:
			return message, nil
		case *pgproto3.CancelRequest:
			if target, ok := s.open.Load(cancelKey(message.ProcessID, message.SecretKey)); ok {
				target.(*conn).cancelQuery()
			}
			return nil, nil
		}
		c.out = append(c.out, 'N')
		c.flush()
	}
	return nil, failure(protocolViolation, "too many requests for encryption")
}

func (s *Server) serveLogin(c *conn, startup *pgproto3.StartupMessage) error {
	negotiation := &pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30}
	for name := range startup.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			negotiation.UnrecognizedOptions = append(negotiation.UnrecognizedOptions, name)
			delete(startup.Parameters, name)
		}
	}
	if startup.ProtocolVersion != pgproto3.ProtocolVersion30 || len(negotiation.UnrecognizedOptions) > 0 {
		c.send(negotiation)
	}
	c.send(&pgproto3.AuthenticationCleartextPassword{})
	c.flush()
	message, err := c.receive()
	if err != nil {
		return err
	}
	password, ok := message.(*pgproto3.PasswordMessage)
	if !ok {
		return failure(protocolViolation, "expected a password")
	}
	if c.ctx, c.database, err = s.Login(password.Password); err != nil {
		return err
	}
	defer c.database.Close()
	_ = c.socket.SetDeadline(time.Time{})
	defer context.AfterFunc(c.ctx, func() {
		_, _ = c.socket.SetReadDeadline(time.Now()), c.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
	})()

	var random [7]byte
	_, _ = rand.Read(random[:]) // It never fails.
	key := &pgproto3.BackendKeyData{
		ProcessID: 1 + uint32(random[0])<<16 + uint32(random[1])<<8 + uint32(random[2]), SecretKey: random[3:],
	}
	s.open.Store(cancelKey(key.ProcessID, key.SecretKey), c)
	defer s.open.Delete(cancelKey(key.ProcessID, key.SecretKey))

	c.send(&pgproto3.AuthenticationOk{})
	if err = c.start(startup.Parameters); err == nil {
		c.send(key)
		err = c.serve()
	}
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}

func cancelKey(process uint32, secret []byte) string { return fmt.Sprintf("%d %x", process, secret) }
