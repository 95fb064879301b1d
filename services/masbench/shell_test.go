package main

import (
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/pkg/testenv/natstest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shell runs whole commands in-process, in an empty working folder, with only the variables in env.
type shell struct {
	t     testing.TB
	env   []string
	stdin string
	// terminal, if set, is standard input in place of stdin.
	terminal *os.File
	// onScreen makes standard output pass for that terminal too.
	onScreen bool
}

// screenOutput keeps what is written, and has a terminal's descriptor.
type screenOutput struct {
	io.Writer
	terminal *os.File
}

func (o screenOutput) Fd() uintptr { return o.terminal.Fd() }

// newShell returns a shell whose commands use the embedded servers.
func newShell(t testing.TB, env ...string) *shell {
	t.Chdir(t.TempDir())
	return &shell{t: t, env: env}
}

// newStackShell returns a shell whose commands use a stack, which `serve all` runs with the same variables.
// It saves a test the private PostgreSQL's first start.
func newStackShell(t testing.TB, env ...string) *shell {
	s := newShell(t, append(env, "NATS_URL="+natstest.Start(t), "RESULTS_URL="+testenv.Postgres(t))...)
	s.start("serve", "all", "--listen", "127.0.0.1:0").awaitStderr(`"serving"`)
	return s
}

type syncBuffer struct {
	mu      sync.Mutex
	text    bytes.Buffer
	written chan struct{}
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case b.written <- struct{}{}:
	default:
	}
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// command is one invocation, running or done.
type command struct {
	t              testing.TB
	args           []string
	stdout, stderr syncBuffer
	signals        chan os.Signal
	done           chan struct{}
	status         int
}

const commandPatience = 2 * time.Minute

// start runs a command in the background. One that is still running at the end of the test is stopped.
func (s *shell) start(args ...string) *command {
	c := &command{t: s.t, args: args, signals: make(chan os.Signal, 4), done: make(chan struct{})}
	c.stderr.written = make(chan struct{}, 1)
	a := &app{stdin: strings.NewReader(s.stdin), stdout: &c.stdout, stderr: &c.stderr, environ: slices.Clone(s.env),
		dir: ".", signals: c.signals}
	if s.terminal != nil {
		a.stdin = s.terminal
	}
	if s.onScreen {
		a.stdout = screenOutput{a.stdout, s.terminal}
	}
	go func() {
		defer close(c.done)
		c.status = a.main(args)
	}()
	s.t.Cleanup(func() {
		c.interrupt()
		c.interrupt()
		<-c.done
	})
	return c
}

// run runs a command that must exit with status 0.
func (s *shell) run(args ...string) *command {
	s.t.Helper()
	return s.start(args...).exits(0)
}

func (c *command) interrupt() { c.signals <- os.Interrupt }

func (c *command) fail(format string, args ...any) {
	c.t.Helper()
	c.t.Fatalf("masbench %q: "+format+"\nstdout:\n%s\nstderr:\n%s",
		slices.Concat([]any{c.args}, args, []any{&c.stdout, &c.stderr})...)
}

// exits waits for the command, which must end with a status.
func (c *command) exits(status int) *command {
	c.t.Helper()
	select {
	case <-c.done:
	case <-time.After(commandPatience):
		c.fail("still running after %s", commandPatience)
	}
	if c.status != status {
		c.fail("exit status %d, want %d", c.status, status)
	}
	return c
}

// prints checks that each text is in the command's output, on either stream.
func (c *command) prints(texts ...string) *command {
	c.t.Helper()
	for _, text := range texts {
		if !strings.Contains(c.stdout.String()+c.stderr.String(), text) {
			c.fail("the output lacks %q", text)
		}
	}
	return c
}

func (c *command) awaitStderr(text string) *command {
	c.t.Helper()
	for timeout := time.After(commandPatience); !strings.Contains(c.stderr.String(), text); {
		select {
		case <-c.stderr.written:
		case <-c.done:
			return c.prints(text)
		case <-timeout:
			c.fail("%q never came", text)
		}
	}
	return c
}

// write saves a file in the working folder, and returns its path.
func (s *shell) write(path, text string) string {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s *shell) read(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

// trials returns the rows of a report's metrics.csv, each by column name.
func (s *shell) trials(out string) (rows []map[string]string) {
	s.t.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(s.read(filepath.Join(out, "metrics.csv")),
		"\ufeff"))).ReadAll()
	if err != nil {
		s.t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}
