package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
)

// host is the servers that a command works with: a stack's, or embedded ones. A command opens the parts that it needs.
type host struct {
	app   *app
	state string
	log   *zap.Logger

	resultsURL string
	db         *store.Store
	bus        *bus.Bus
	databases  plan.Databases
	// postgres is the state folder's server, and nil on a stack.
	postgres *embedded.Postgres
	outage   *outage

	// resumeFlags ends the command that the user is told to resume with.
	resumeFlags string
	closers     []func()
	// changed is nudged when the status of the run that the command follows may have changed.
	changed <-chan struct{}
}

func (a *app) newHost(state string) (*host, error) {
	h := &host{app: a, state: state, resultsURL: a.settings.Get("RESULTS_URL"), outage: &outage{}}
	log, logErr := a.newLogger(false)
	if h.log = log; a.settings.Get("LOG_LEVEL") == "" {
		h.log = h.outage.quieten(log)
	}
	patience, err := a.patience()
	h.outage.patience = patience
	return h, cmp.Or(logErr, err)
}

func (h *host) onStack() bool { return h.app.settings.Get("NATS_URL") != "" }

func (h *host) onClose(closer func()) { h.closers = append(h.closers, closer) }

// close closes the parts in the opposite order to their opening.
func (h *host) close() {
	for _, closer := range slices.Backward(h.closers) {
		closer()
	}
}

// openPostgres starts or joins the state folder's PostgreSQL, unless RESULTS_URL names another.
func (h *host) openPostgres(ctx context.Context, open func(context.Context, string) (*embedded.Postgres, error)) error {
	if h.resultsURL != "" {
		return nil
	}
	if h.onStack() {
		return usererr.New("NATS_URL is set and RESULTS_URL is not: set both to use a stack, " +
			"or neither for the embedded servers")
	}
	server, err := open(ctx, h.state)
	if err != nil {
		return err
	}
	h.postgres, h.resultsURL = server, server.URL
	h.onClose(func() {
		if err := server.Close(); err != nil {
			h.log.Warn("the private PostgreSQL did not stop cleanly", zap.Error(err))
		}
	})
	return nil
}

func (h *host) openStore(ctx context.Context) (err error) {
	if h.db, err = store.Open(ctx, h.resultsURL); err != nil {
		return err
	}
	h.onClose(h.db.Close)
	if h.postgres == nil {
		h.db.OnFault(h.outage.of("the results database"))
		return nil
	}
	h.db.OnFault(h.outage.of("the private PostgreSQL"))
	return h.pauseAbandoned(ctx)
}

// openRecords is for commands that work on stored runs. They work while a run has the state folder.
func (a *app) openRecords(ctx context.Context, state string) (*host, error) {
	h, err := a.newHost(state)
	if err == nil {
		err = h.openPostgres(ctx, embedded.Attach)
	}
	if err == nil {
		err = h.openStore(ctx)
	}
	return h.orClosed(err)
}

func (h *host) orClosed(err error) (*host, error) {
	if err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// readerURL returns the URL by which agents read masbench's own PostgreSQL, or "" if that is not in use.
func (h *host) readerURL() (string, error) {
	if given := h.app.settings.Get("READER_URL"); given != "" || h.resultsURL == "" {
		return given, nil
	}
	return owndb.ReaderURL(h.resultsURL)
}

// openSQL makes the SQL tool. It connects to nothing yet.
func (h *host) openSQL(userURL string) (readerURL string, err error) {
	parallel, err := h.app.countSetting("SQL_PARALLEL")
	if err != nil {
		return "", err
	}
	if readerURL, err = h.readerURL(); err != nil {
		return "", err
	}
	h.databases = plan.Databases{
		SQL: sqltool.New(sqltool.Config{UserURL: userURL, OwnURL: readerURL, Parallel: parallel}), UserURL: userURL,
	}
	h.onClose(h.databases.SQL.Close)
	return readerURL, nil
}

// openDatabases makes the SQL tool, and with own it prepares masbench's own PostgreSQL to hold a suite's data.
func (h *host) openDatabases(ctx context.Context, userURL string, own bool) error {
	if own {
		if err := h.openPostgres(ctx, embedded.StartPostgres); err != nil {
			return err
		}
	}
	readerURL, err := h.openSQL(userURL)
	if err == nil && own {
		h.databases.Own, err = owndb.Open(ctx, h.resultsURL, readerURL)
	}
	if err == nil {
		h.onClose(h.sweep)
	}
	return err
}

// connectBus connects to a stack's NATS.
func (h *host) connectBus(ctx context.Context, name string) error {
	if h.bus != nil {
		return nil
	}
	address := h.app.settings.Get("NATS_URL")
	var hosts []string
	for server := range strings.SplitSeq(address, ",") {
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		parsed, err := url.Parse(strings.TrimSpace(server))
		if err != nil {
			// The parser's message would quote the password.
			return usererr.New("NATS_URL is not a URL such as nats://user:password@host:4222")
		}
		hosts = append(hosts, parsed.Host)
	}
	conn, err := nats.Connect(address, bus.ConnectOptions(name)...)
	if errors.Is(err, nats.ErrAuthorization) {
		return usererr.New("NATS at %s refuses the user and password in NATS_URL", strings.Join(hosts, ", "))
	} else if err != nil {
		return fmt.Errorf("cannot reach NATS at %s (NATS_URL): %w", strings.Join(hosts, ", "), err)
	}
	return h.openBus(ctx, conn)
}

func (h *host) openBus(ctx context.Context, conn *nats.Conn) error {
	var ackWait span
	if text := h.app.settings.Get("ACK_WAIT"); text != "" {
		if err := ackWait.UnmarshalText([]byte(text)); err != nil {
			conn.Close()
			return usererr.New("%s %w", h.app.settings.Origin("ACK_WAIT"), err)
		}
	}
	replicas, err := h.app.countSetting("NATS_REPLICAS")
	if err == nil {
		h.bus, err = bus.Open(ctx, conn,
			bus.Options{AckWait: time.Duration(ackWait), Replicas: cmp.Or(replicas, 1), Private: !h.onStack()}, h.log)
	}
	if err != nil {
		conn.Close()
		return err
	}
	// The library's own handler writes straight to standard error.
	conn.SetErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		h.log.Warn("the connection to NATS met an error", zap.Error(err))
	})
	h.onClose(func() {
		// Acknowledgements that are still in the buffer would otherwise come back as redeliveries.
		_ = conn.FlushTimeout(time.Second)
		conn.Close()
	})
	return nil
}

// countSetting returns a variable's whole number, or 0 if it is unset.
func (a *app) countSetting(name string) (int, error) {
	text := a.settings.Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 {
		return 0, usererr.New("%s must be a whole number above 0, not %q", a.settings.Origin(name), text)
	}
	return n, nil
}
