// Package viewer serves `masbench view`: pages over the results database, for one person's browser.
//
// To add a screen, put its template NAME.html and its script NAME.js in web, and a line in routes. A route gets the
// guard, the policy and the handling of errors from there. A GET must change nothing.
package viewer

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// DefaultAddress is where the viewer listens, unless it is taken or another is asked for.
const DefaultAddress = "127.0.0.1:7420"

// Server is a viewer that has its port. Only those who know its URL can use it.
type Server struct {
	client *experiment.Client
	// changing is held around every use of an experiment.Review, and of the client for anything but reading runs.
	changing sync.Mutex

	listener net.Listener
	// host is the host and port of the URL, and hosts has every name that a request may give.
	host  string
	hosts []string
	// root is the path that all others are under: the token between two slashes.
	root string
	mux  *http.ServeMux
	// patterns lists the routes, for the test that each is guarded.
	patterns []string

	listings listings
	figures  figureCache
	// reviews and readings are by the run's id.
	reviews  map[string]*reviewing
	readings map[string]*reading
	rewriter rewriter
}

// Listen takes a port. An empty address means DefaultAddress, or a free port of 127.0.0.1 if that is taken.
// The client must stay open until Serve returns.
func Listen(ctx context.Context, client *experiment.Client, address string) (*Server, error) {
	listener, err := listen(ctx, address)
	if err != nil {
		return nil, err
	}
	s := &Server{client: client, listener: listener, root: "/" + rand.Text() + "/", mux: http.NewServeMux()}
	s.reviews, s.readings = map[string]*reviewing{}, map[string]*reading{}
	bound := listener.Addr().(*net.TCPAddr)
	typed, _, _ := net.SplitHostPort(address)
	s.hosts = allowedHosts(typed, bound.IP)
	if s.host = bound.String(); bound.IP.IsUnspecified() {
		s.host = net.JoinHostPort("127.0.0.1", strconv.Itoa(bound.Port))
	}
	s.routes()
	return s, nil
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	var config net.ListenConfig
	if address == "" {
		if listener, err := config.Listen(ctx, "tcp", DefaultAddress); err == nil {
			return listener, nil
		}
		address = "127.0.0.1:0"
	}
	listener, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, usererr.New("--listen takes a free address, such as %s: %w", DefaultAddress, err)
	}
	return listener, nil
}

func (s *Server) routes() {
	s.handle("GET /assets/{name}", serveAsset)
	s.screen("GET /{$}", s.runsScreen)
	s.get("GET /progress", s.runsProgress)

	s.screen("GET /runs/{run}/review", s.reviewScreen)
	s.get("GET /runs/{run}/review/scores", s.reviewScores)
	s.get("GET /runs/{run}/review/tasks/{task}", s.reviewCase)
	post(s, "POST /runs/{run}/review/tasks/{task}", s.decide)
	post(s, "POST /runs/{run}/review/undo", s.undo)
	s.screen("GET /runs/{run}/summaries", s.readingScreen)
	post(s, "POST /runs/{run}/summaries", s.mark)
	s.handle("GET /runs/{run}/{$}", s.serveRun)
	s.get("GET /runs/{run}/progress", s.runProgress)
	query(s, "POST /runs/{run}/trials", s.listTrials)
	s.get("GET /runs/{run}/trials/{seq}", s.openTrial)
	s.screen("GET /compare", s.comparisonScreen)
}

// URL returns the address of a run's report, or of the list of runs if run is empty. It holds the token: show it to
// the user alone, and keep it out of logs and command lines.
func (s *Server) URL(run string) string {
	if run == "" {
		return "http://" + s.host + s.root
	}
	return "http://" + s.host + s.runPath(run)
}

// Exposed reports whether other machines may be able to reach the port.
func (s *Server) Exposed() bool { return !s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Close gives up the port. Serve does so itself.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers until ctx ends, and returns once the requests under way have ended too, and the report's files of
// every run that it changed are written.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: s.guard(s.mux), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    log.New(io.Discard, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// Shutdown would wait for connections that a browser has opened ahead of need.
	err = errors.Join(err, server.Close())
	s.changing.Lock()
	defer s.changing.Unlock()
	return errors.Join(err, s.rewriter.flush(s.client))
}
