// Package broker runs a NATS server with JetStream inside the process.
// It stands apart from package embedded so that users of PostgreSQL alone do not link the server.
package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/retry"
)

const (
	// The disk is the only limit. By default it is a share of the free space at the start, which may be low just then.
	mostStored = 1 << 60
	// A server that failed to write starts again once so many bytes can be written.
	bytesToRestart = 1 << 20
	restartEvery   = 250 * time.Millisecond
)

// NATS is a server that only this process can reach.
type NATS struct {
	dir     string
	onFault func(error)
	server  atomic.Pointer[server.Server]

	supervisor     sync.WaitGroup
	stopSupervisor context.CancelFunc
}

// Start runs a server whose streams are kept in dir, which no other process may be using.
//
// After one failed write, as on a full disk, JetStream takes no more. So the server is then stopped, and started again
// from its files once they can be written; connections find it by themselves. Until then onFault is called with the
// cause a few times a second. It must not block.
func Start(dir string, onFault func(error)) (*NATS, error) {
	n := &NATS{dir: dir, onFault: onFault}
	failed, err := n.start()
	if err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, n.stopSupervisor = context.WithCancel(context.Background())
	n.supervisor.Go(func() { n.keepRunning(ctx, failed) })
	return n, nil
}

// start returns a channel that tells when the new server has failed.
func (n *NATS) start() (<-chan error, error) {
	s, err := server.NewServer(&server.Options{
		ServerName: "masbench", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: n.dir, JetStreamMaxStore: mostStored,
	})
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	log := &faultLog{failed: make(chan error, 1), onFault: n.onFault}
	s.SetLogger(log, false, false)
	s.Start()
	select {
	case err = <-log.failed:
	default:
		if !s.ReadyForConnections(time.Minute) {
			err = errors.New("it did not become ready")
		}
	}
	if err != nil {
		stop(s)
		return nil, fmt.Errorf("start NATS in %s: %w", n.dir, err)
	}
	n.server.Store(s)
	return log.failed, nil
}

func (n *NATS) keepRunning(ctx context.Context, failed <-chan error) {
	for {
		var err error
		select {
		case err = <-failed:
		case <-ctx.Done():
			return
		}
		stop(n.server.Load())
		for err != nil {
			n.onFault(err)
			if !retry.Sleep(ctx, restartEvery) {
				return
			}
			if err = embedded.TryWrite(n.dir, bytesToRestart); err == nil {
				failed, err = n.start()
			}
		}
	}
}

func stop(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// Connect opens a connection that passes through no socket.
func (n *NATS) Connect(opts ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append([]nats.Option{nats.InProcessServer(n)}, opts...)...)
}

// InProcessConn reaches the server that runs now.
func (n *NATS) InProcessConn() (net.Conn, error) { return n.server.Load().InProcessConn() }

// Close stops the server and returns once its files are closed.
func (n *NATS) Close() {
	n.stopSupervisor()
	n.supervisor.Wait()
	stop(n.server.Load())
}

// faultLog picks out a failed start and a failed write, of which the server tells only its logger.
type faultLog struct {
	failed  chan error
	onFault func(error)
}

func (l *faultLog) Fatalf(format string, args ...any) {
	select {
	case l.failed <- fmt.Errorf(format, args...):
	default:
	}
}

func (l *faultLog) Errorf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); strings.Contains(strings.ToLower(text), "critical write error") {
		l.onFault(errors.New(text))
		l.Fatalf("%s", text)
	}
}

func (*faultLog) Warnf(string, ...any)   {}
func (*faultLog) Noticef(string, ...any) {}
func (*faultLog) Debugf(string, ...any)  {}
func (*faultLog) Tracef(string, ...any)  {}
