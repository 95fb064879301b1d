package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/secret"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/services"
)

// app is one invocation's surroundings. They are injected, so that whole commands can be tested in-process.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	environ        []string
	// dir holds .env and masbench.yaml.
	dir     string
	signals <-chan os.Signal

	// input is stdin, once a line has been read.
	input *bufio.Reader
	// editor is set by editLines.
	editor   *term.Terminal
	settings *config.Settings
	parsed   *kong.Context
	// client is set by connect, from config.
	client *experiment.Client
	config experiment.Config
	// forced ends at the second signal. The context that commands are given ends at the first.
	forced context.Context
	// hungUp is set once the terminal has closed.
	hungUp atomic.Bool
	// barDrawn is set while the progress bar is on the terminal's last line.
	barDrawn atomic.Bool
}

// Exit statuses.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitMissed      = 3
	exitInterrupted = 130
)

// exitError is an error with an exit status of its own.
type exitError struct {
	error
	status int
}

func (a *app) main(args []string) int {
	// Every message and log line passes here, whatever it quotes.
	a.stderr = secret.Writer{To: a.stderr}
	ctx, stop := a.watchSignals()
	defer stop()
	err := a.dispatch(ctx, args)
	if a.client != nil {
		a.client.Close()
	}
	status := exitFailed
	switch exit, ok := errors.AsType[exitError](err); {
	case err == nil:
		return 0
	case ok:
		status = exit.status
	case ctx.Err() != nil:
		err, status = errors.New("interrupted"), exitInterrupted
	case usererr.Is(err):
		status = exitBadInput
	}
	for _, fault := range usererr.Split(err) {
		a.say("masbench: %v", fault)
	}
	return status
}

func (a *app) watchSignals() (context.Context, func()) {
	forced, force := context.WithCancel(context.Background())
	asked, ask := context.WithCancel(forced)
	a.forced = forced
	go func() {
		for {
			select {
			case signal := <-a.signals:
				if signal == syscall.SIGHUP {
					// A terminal that closes may send two, and neither means that anybody is impatient.
					a.hungUp.Store(true)
				} else if asked.Err() != nil {
					force()
				}
				ask()
			case <-forced.Done():
				return
			}
		}
	}()
	return asked, force
}

// say writes one line to standard error.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, textfmt.Line(fmt.Sprintf(format, args...)))
}

// sayAll writes the first few of many lines, each after a label.
func (a *app) sayAll(label string, lines []string) {
	for _, line := range experiment.Abridge(lines) {
		a.say("%s: %s", label, line)
	}
}

// connect makes the command's client, from the part of its configuration that flags give.
func (a *app) connect(flags experiment.Config) (err error) {
	if flags.Log == nil {
		if flags.Log, err = a.newLogger(false); err != nil {
			return err
		}
	}
	flags.Services, flags.Settings, flags.Version, flags.Abort = services.Builtin(), a.settings, versionText(), a.forced
	flags.Notify = func(notice experiment.Notice) {
		if a.barDrawn.Swap(false) {
			fmt.Fprint(a.stderr, clearLine)
		}
		a.say("%s: %s", notice.Kind, notice.Text)
	}
	a.config = flags
	a.client, err = experiment.New(flags)
	return err
}

func isTerminal(stream any) bool {
	if hiding, ok := stream.(secret.Writer); ok {
		stream = hiding.To
	}
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) color() bool {
	return isTerminal(a.stdout) && a.settings.Get("NO_COLOR") == "" && a.settings.Get("TERM") != "dumb"
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}
