//go:build unix

package harness

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Shell runs masbench in a folder of its own, with none of the developer's settings or keys.
type Shell struct {
	Dir string
	Env []string // for the commands that are started from now on
	// Program is the masbench to run. Empty means the one that is built from this checkout.
	Program string

	t testing.TB
}

// NewShell returns a shell whose commands use the embedded servers.
func NewShell(t testing.TB) *Shell {
	return &Shell{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}, t: t}
}

// Start runs masbench in the background, as in Start("serve", "critic").
func (s *Shell) Start(args ...string) *Process {
	s.t.Helper()
	return s.StartWith(nil, args...)
}

// StartWith is Start with more variables, for this command alone.
func (s *Shell) StartWith(more []string, args ...string) *Process {
	s.t.Helper()
	program, env := s.Program, slices.Concat(s.Env, more)
	if program == "" {
		program = Binary(s.t)
	}
	return Start(s.t, "masbench "+strings.Join(args, " "), func() *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = s.Dir, env
		return cmd
	})
}

// Run returns the standard output of a command that has to succeed.
func (s *Shell) Run(args ...string) string {
	s.t.Helper()
	p := s.Start(args...)
	if status := p.Wait(); status != 0 {
		s.t.Fatalf("%s: exit status %d", p.name, status)
	}
	return p.Stdout()
}

// Stack is a shell whose commands use separate servers.
type Stack struct {
	*Shell
	NATS     *NATS
	Postgres *Postgres
}

// NewStack starts the servers, and none of masbench's services.
func NewStack(t testing.TB) *Stack {
	t.Helper()
	s := &Stack{Shell: NewShell(t), NATS: StartNATS(t), Postgres: StartPostgres(t)}
	s.Env = append(s.Env, "NATS_URL="+s.NATS.URL, "RESULTS_URL="+s.Postgres.URL)
	return s
}
