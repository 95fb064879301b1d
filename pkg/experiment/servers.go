package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Connect joins a stack, or else starts or joins the state folder's PostgreSQL, making the folder if need be.
// Submit and Resume call it.
func (c *Client) Connect(ctx context.Context) error {
	if !c.OnStack() && c.postgres == nil && c.resultsURL != "" {
		return usererr.New("RESULTS_URL is set and NATS_URL is not: set both to use a stack, " +
			"or neither for the embedded servers")
	}
	err := c.openPostgres(ctx, embedded.StartPostgres)
	if err == nil && c.OnStack() {
		err = c.connectStack(ctx, "masbench")
	}
	if err != nil {
		return err
	}
	return c.openStore(ctx)
}

// attach opens the results database if there is one. It works while another process has the state folder.
func (c *Client) attach(ctx context.Context) error {
	c.attaching.Lock()
	defer c.attaching.Unlock()
	if err := c.openPostgres(ctx, embedded.Attach); err != nil {
		return err
	}
	return c.openStore(ctx)
}

// openPostgres starts or joins the state folder's PostgreSQL, unless RESULTS_URL names another.
func (c *Client) openPostgres(
	ctx context.Context, open func(context.Context, string) (*embedded.Postgres, error),
) error {
	if c.resultsURL != "" {
		return nil
	}
	if c.OnStack() {
		return usererr.New("NATS_URL is set and RESULTS_URL is not: set both to use a stack, " +
			"or neither for the embedded servers")
	}
	server, err := open(ctx, c.config.State)
	if err != nil {
		return err
	}
	c.postgres, c.resultsURL = server, server.URL
	c.closers.add(func() {
		if err := server.Close(); err != nil {
			c.log.Warn("the private PostgreSQL did not stop cleanly", zap.Error(err))
		}
	})
	return nil
}

func (c *Client) openStore(ctx context.Context) (err error) {
	if c.db != nil {
		return nil
	}
	if c.db, err = store.Open(ctx, c.resultsURL); err != nil {
		return err
	}
	c.closers.add(c.db.Close)
	if c.postgres == nil {
		c.db.OnFault(c.outage.of("the results database"))
		return nil
	}
	c.db.OnFault(c.outage.of("the private PostgreSQL"))
	return c.pauseAbandoned(ctx)
}

// pauseAbandoned records as paused the state folder's runs whose processes were killed.
func (c *Client) pauseAbandoned(ctx context.Context) error {
	runs, err := c.db.Runs(ctx, store.Filter{})
	for _, run := range runs {
		if err == nil && (run.Status == pb.StatusRunning || run.Scheduler != "") {
			err = c.postgres.IfUnclaimed(ctx, run.ID, func() error { return c.db.Abandon(ctx, run.ID, causeAbandoned) })
		}
	}
	return err
}

// readerURL returns the URL by which agents read masbench's own PostgreSQL, or "" if that is not in use.
func (c *Client) readerURL() (string, error) {
	if given := c.settings.Get("READER_URL"); given != "" || c.resultsURL == "" {
		return given, nil
	}
	return owndb.ReaderURL(c.resultsURL)
}

// openSQL makes the SQL tool, which connects to nothing yet. The one before it serves until the client is closed.
func (c *Client) openSQL() error {
	parallel, err := config.Parsed(c.settings, "SQL_PARALLEL", config.ParseSmallCount, 0)
	if err != nil {
		return err
	}
	readerURL, err := c.readerURL()
	if err != nil {
		return err
	}
	c.databases.UserURL = c.databaseURL()
	c.databases.SQL = sqltool.New(sqltool.Config{UserURL: c.databaseURL(), OwnURL: readerURL, Parallel: int(parallel)})
	c.closers.add(c.databases.SQL.Close)
	return nil
}

// openDatabases makes the SQL tool, and with own it prepares masbench's own PostgreSQL to hold a suite's data.
func (c *Client) openDatabases(ctx context.Context, own bool) error {
	if c.databases.SQL != nil && (!own || c.databases.Own != nil) {
		return nil
	}
	if own {
		if err := c.openPostgres(ctx, embedded.StartPostgres); err != nil {
			return err
		}
	}
	err := c.openSQL()
	if err == nil && own {
		readerURL, _ := c.readerURL() // openSQL has checked it.
		c.databases.Own, err = owndb.Open(ctx, c.resultsURL, readerURL)
	}
	if err == nil {
		c.closers.add(c.cleanUp)
	}
	return err
}

// connectStack connects to a stack's NATS, under a name that the server shows.
func (c *Client) connectStack(ctx context.Context, name string) error {
	if c.stack != nil {
		return nil
	}
	address := c.settings.Get("NATS_URL")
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
	c.stack, err = c.openBus(ctx, conn, &c.closers)
	return err
}

// openBus takes over a connection, which owner closes.
func (c *Client) openBus(ctx context.Context, conn *nats.Conn, owner *closers) (b *bus.Bus, err error) {
	ackWait, badWait := config.Parsed(c.settings, "ACK_WAIT", config.ParseDuration, 0)
	replicas, badReplicas := config.Parsed(c.settings, "NATS_REPLICAS", config.ParseSmallCount, 1)
	if err = cmp.Or(badWait, badReplicas); err == nil {
		b, err = bus.Open(ctx, conn, bus.Options{AckWait: ackWait, Replicas: int(replicas), Private: !c.OnStack()}, c.log)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	// The library's own handler writes straight to standard error.
	conn.SetErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		c.log.Warn("the connection to NATS met an error", zap.Error(err))
	})
	owner.add(func() {
		// Acknowledgements that are still in the buffer would otherwise come back as redeliveries.
		_ = conn.FlushTimeout(time.Second)
		conn.Close()
	})
	return b, nil
}
