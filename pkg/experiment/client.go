// Package experiment plans, submits, watches, resumes and regrades runs. It prints nothing: it returns values and
// errors, and passes notices to a function. An error that the user can correct is marked, for usererr.Is.
//
// Client.Run takes an experiment from its Spec to its verdict. Its steps are Plan, Submit, Run.Wait and Analyze.
package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/store"
)

// DefaultState is the state folder unless Config names another.
const DefaultState = ".masbench"

// Config says what a Client runs and where. Only Services is required.
type Config struct {
	// Services is the code to run, usually services.Builtin().
	Services Services
	// Settings holds keys, addresses and masbench.yaml. By default they come from the environment and the working folder.
	Settings *config.Settings
	// State is the embedded servers' folder. It is not used on a stack, which NATS_URL and RESULTS_URL name.
	State string
	// DatabaseURL replaces DATABASE_URL and a suite's own data. Endpoint replaces LLM_ENDPOINT.
	DatabaseURL, Endpoint string
	// Agents, Commands and Answers add outside agents to those of the settings, as NAME=URL, NAME=COMMAND and NAME=FILE.
	Agents, Commands, Answers []string
	// Version is recorded with each run.
	Version string
	// Log takes the services' log. By default it is dropped.
	Log *zap.Logger
	// Notify takes what a person should be told on the way. It may be called from several goroutines.
	Notify func(Notice)
	// Abort ends the work that outlasts a call's own context: a commit, cleaning up, draining services.
	Abort context.Context
}

// Notice is a line for a person. It may quote a user, a model or a database, so escape it.
type Notice struct {
	// Kind is Note, Warning, or the kind of step that an agent took on a single question.
	Kind, Text string
}

// The kinds of masbench's own notices.
const (
	Note    = "note"
	Warning = "warning"
)

// Client works with one state folder or one stack. It starts or joins each server when it first needs it.
// Its methods that read stored runs are safe for concurrent use. Once one of them or Connect has opened the results
// database, they may also run beside one call of another method. The others are not safe beside each other.
type Client struct {
	config   Config
	settings *config.Settings
	log      *zap.Logger
	outage   *outage
	agents   func() (outside.Settings, error)
	closers  closers

	// attaching lets one reader at a time open the results database.
	attaching  sync.Mutex
	resultsURL string
	db         *store.Store
	databases  plan.Databases
	// postgres is the state folder's server, and stack is a stack's NATS. At most one is set.
	postgres *embedded.Postgres
	stack    *bus.Bus
}

// New returns a client, which the caller must close. It connects to nothing yet.
func New(cfg Config) (_ *Client, err error) {
	if cfg.Settings == nil {
		if cfg.Settings, err = config.Load(".", os.Environ()); err != nil {
			return nil, err
		}
	}
	cfg.State, cfg.Version = cmp.Or(cfg.State, DefaultState), cmp.Or(cfg.Version, "devel")
	cfg.Log, cfg.Abort = cmp.Or(cfg.Log, zap.NewNop()), cmp.Or(cfg.Abort, context.Background())
	c := &Client{
		config: cfg, settings: cfg.Settings, log: cfg.Log, outage: &outage{}, resultsURL: cfg.Settings.Get("RESULTS_URL"),
	}
	c.agents = sync.OnceValues(func() (outside.Settings, error) {
		flags := outside.Flags{URLs: cfg.Agents, Commands: cfg.Commands, Answers: cfg.Answers}
		return outside.ReadSettings(c.settings, flags, append(cfg.Services.DesignNames(), all))
	})
	if c.settings.Get("LOG_LEVEL") == "" {
		c.log = c.outage.quiet(c.log)
	}
	c.outage.patience, err = config.Parsed(c.settings, "PATIENCE", config.ParseDuration, service.DefaultPatience)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Close stops the workers and servers that the client started. An unfinished run can be resumed.
func (c *Client) Close() { c.closers.close() }

// OnStack reports whether runs go to a stack, and not to the embedded servers.
func (c *Client) OnStack() bool { return c.settings.Get("NATS_URL") != "" }

// Patience returns how long an outage is waited out before a run pauses.
func (c *Client) Patience() time.Duration { return c.outage.patience }

func (c *Client) databaseURL() string {
	return cmp.Or(c.config.DatabaseURL, c.settings.Get("DATABASE_URL"))
}

func (c *Client) endpoints() endpoints.Settings {
	return endpoints.Settings{Get: c.settings.Get, Named: c.settings.Providers, Endpoint: c.config.Endpoint}
}

func (c *Client) notify(kind, format string, args ...any) {
	if c.config.Notify != nil {
		c.config.Notify(Notice{kind, fmt.Sprintf(format, args...)})
	}
}

func (c *Client) notifyAll(kind string, lines []string) {
	for _, line := range Abridge(lines) {
		c.notify(kind, "%s", line)
	}
}

// Abridge returns the first few of many notes or warnings, and a line that counts the rest.
func Abridge(lines []string) []string {
	const most = 10
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("There are %d more, which `masbench check` lists.", len(lines)-most))
}

// closers closes things in the opposite order to their opening, once.
type closers []func()

func (c *closers) add(closer func()) { *c = append(*c, closer) }

func (c *closers) close() {
	open := *c
	*c = nil
	for _, closer := range slices.Backward(open) {
		closer()
	}
}

func appendNew[T comparable](list []T, more ...T) []T {
	for _, one := range more {
		if !slices.Contains(list, one) {
			list = append(list, one)
		}
	}
	return list
}
