package gateway

import (
	"errors"
	"io"
	"net"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/database/pgwire"
)

const (
	// firstByteTimeout is how long a client may stay silent after it connects.
	firstByteTimeout = time.Minute
	// acceptPause follows an error such as running out of file descriptors.
	acceptPause = 50 * time.Millisecond
)

// httpListener accepts the connections to a port that speak HTTP.
type httpListener struct {
	net.Listener
	accepted chan net.Conn
	closed   chan struct{}
	log      *zap.Logger
}

// shareListener serves the connections that speak PostgreSQL's protocol, and returns a listener for the others.
func shareListener(port *net.TCPListener, postgres *pgwire.Server, log *zap.Logger) net.Listener {
	l := &httpListener{Listener: port, accepted: make(chan net.Conn), closed: make(chan struct{}), log: log}
	go func() {
		defer close(l.closed)
		for {
			switch socket, err := port.AcceptTCP(); {
			case err == nil:
				go l.route(socket, postgres)
			case errors.Is(err, net.ErrClosed):
				return
			default:
				time.Sleep(acceptPause)
			}
		}
	}()
	return l
}

func (l *httpListener) route(socket *net.TCPConn, postgres *pgwire.Server) {
	conn := &peekedConn{TCPConn: socket, first: make([]byte, 1)}
	_ = socket.SetReadDeadline(time.Now().Add(firstByteTimeout)) // If it fails, so does the read.
	if _, err := io.ReadFull(socket, conn.first); err != nil {
		socket.Close()
		return
	}
	_ = socket.SetReadDeadline(time.Time{})
	if pgwire.OpensConnection(conn.first[0]) {
		// As in an HTTP server, one client's panic ends only its own connection.
		defer func() {
			if crash := recover(); crash != nil {
				l.log.Error("a database connection panicked", zap.Any("panic", crash), zap.Stack("stack"))
			}
		}()
		postgres.Serve(conn)
		return
	}
	select {
	case l.accepted <- conn:
	case <-l.closed:
		socket.Close()
	}
}

func (l *httpListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// peekedConn reads again the byte that showed its protocol.
type peekedConn struct {
	*net.TCPConn
	first []byte
}

func (c *peekedConn) Read(p []byte) (int, error) {
	if len(c.first) == 0 {
		return c.TCPConn.Read(p)
	}
	n := copy(p, c.first)
	c.first = c.first[n:]
	return n, nil
}
