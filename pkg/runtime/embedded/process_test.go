//go:build unix

package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

const holderVariable = "EMBEDDED_TEST_HOLD"

// TestMain doubles as a run in another process: it holds a state folder, prints the URL and waits for its input to end.
func TestMain(m *testing.M) {
	dir := os.Getenv(holderVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() { fmt.Println(<-interrupts) }()
	defer must(Lock(dir)).Close()
	p := must(StartPostgres(context.Background(), dir))
	fmt.Println(p.URL)
	must(io.ReadAll(os.Stdin))
	must(0, p.Close())
}

type holder struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func startHolder(t *testing.T, account pgbin.Account, program, dir string) holder {
	t.Helper()
	cmd := account.Command(t.Context(), program)
	cmd.Env = append(cmd.Env, holderVariable+"="+dir, "HOME="+os.Getenv("HOME"))
	cmd.Stderr = os.Stderr
	h := holder{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))}
	check(t, cmd.Start())
	return h
}

func startOwnHolder(t *testing.T, dir string) holder {
	return startHolder(t, pgbin.Account{}, must(os.Executable()), dir)
}

func (h holder) line() string { return strings.TrimSpace(must(h.output.ReadString('\n'))) }

func (h holder) kill(t *testing.T) {
	check(t, syscall.Kill(-h.Process.Pid, syscall.SIGKILL))
	_ = h.Wait() // reports the kill
}

func TestServerFollowsItsHolders(t *testing.T) {
	dir := t.TempDir()

	run := startOwnHolder(t, dir)
	check(t, awaitInitdb(t.Context(), dir))
	run.kill(t)

	run = startOwnHolder(t, dir)
	address := run.line()
	check(t, syscall.Kill(-run.Process.Pid, syscall.SIGINT))
	run.line()
	want(t, address, "CREATE TABLE kept AS SELECT 7 AS n; TABLE kept", "7")

	run.kill(t)
	check(t, must(awaitNoServer(t.Context(), folder(dir))).Close())
	wantStopped(t, dir, address)

	run = startOwnHolder(t, dir)
	run.line()
	report := must(Attach(t.Context(), dir))
	run.kill(t)
	check(t, must(Lock(dir)).Close())
	want(t, report.URL, "TABLE kept", "7")
	check(t, report.Close())
	wantStopped(t, dir, report.URL)

	// The server itself is killed, and the next start follows at once.
	run = startOwnHolder(t, dir)
	want(t, run.line(), "UPDATE kept SET n = 8; TABLE kept", "8")
	pid, _, _ := strings.Cut(string(must(os.ReadFile(folder(dir).pidFile()))), "\n")
	check(t, syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGKILL))
	run.kill(t)
	want(t, startPostgres(t, dir).URL, "TABLE kept", "8")
}

// Under root the holder runs as nobody, and root then opens the folder that it made.
func TestOrdinaryUser(t *testing.T) {
	home := must(os.MkdirTemp("/tmp", "embedded-test-")) //nolint:usetesting // another user cannot enter t.TempDir
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	program, dir := filepath.Join(home, "holder"), filepath.Join(home, "my state")
	syscall.ForkLock.RLock() // a child that inherits the open file would make it too busy to run
	err := os.WriteFile(program, must(os.ReadFile(must(os.Executable()))), 0o700)
	syscall.ForkLock.RUnlock()
	check(t, err)
	account := must(pgbin.Adopt(home))

	for round := range 2 {
		run := startHolder(t, account, program, dir)
		address := run.line()
		want(t, address, "SELECT lower('Я')", "я")
		check(t, run.input.Close())
		check(t, run.Wait())
		wantStopped(t, dir, address)
		if round == 0 {
			check(t, must(Attach(t.Context(), dir)).Close())
		}
	}
}
