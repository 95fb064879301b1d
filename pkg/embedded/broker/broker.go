// Package broker runs a NATS server with JetStream inside the process.
// It stands apart from package embedded so that users of PostgreSQL alone do not link the server.
package broker

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/masbench/masbench/pkg/embedded"
)

// NATS is a server that only this process can reach.
type NATS struct {
	server *server.Server
}

// Start runs a server whose streams are kept in the state folder. The caller holds embedded.Lock.
func Start(stateDir string) (*NATS, error) {
	dir, err := embedded.NATSDir(stateDir)
	if err != nil {
		return nil, err
	}
	s, err := server.NewServer(&server.Options{ServerName: "masbench", DontListen: true, NoSigs: true, JetStream: true, StoreDir: dir})
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	log := &fatalLog{}
	s.SetLogger(log, false, false)
	s.Start()
	n := &NATS{s}
	if err = log.first(); err == nil && !s.ReadyForConnections(time.Minute) {
		err = errors.New("it did not become ready")
	}
	if err != nil {
		n.Close()
		return nil, fmt.Errorf("start NATS in %s: %w", dir, err)
	}
	return n, nil
}

// Connect opens a connection that passes through no socket.
func (n *NATS) Connect(opts ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append([]nats.Option{nats.InProcessServer(n.server)}, opts...)...)
}

// Close stops the server and returns once its files are closed.
func (n *NATS) Close() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// fatalLog keeps the reason for a failed start, which the server tells only its logger.
type fatalLog struct {
	mu  sync.Mutex
	err error
}

func (l *fatalLog) first() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

func (l *fatalLog) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}

func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
