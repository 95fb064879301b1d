package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
)

func (a *app) interactive() bool { return isTerminal(a.stdin) }

// width returns the columns to wrap standard output at.
func (a *app) width() int {
	if file, ok := a.stdout.(interface{ Fd() uintptr }); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns >= 40 {
			return min(columns, terminal.LineWidth)
		}
	}
	return terminal.LineWidth
}

// editLines has prompt take arrow keys and keep a history, where there is a terminal. Ctrl-C then ends the input.
func (a *app) editLines() {
	if a.interactive() && isTerminal(a.stderr) {
		a.editor = term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{a.stdin, a.stderr}, "")
	}
}

// remember puts a line under the up arrow of the next prompt.
func (a *app) remember(line string) {
	if a.editor != nil {
		a.editor.History.Add(textfmt.Line(line))
	}
}

// prompt asks for a line of standard input. At the end of the input it returns io.EOF.
func (a *app) prompt(ctx context.Context, prompt string) (string, error) {
	if a.input == nil {
		a.input = bufio.NewReader(a.stdin)
	}
	read, lineEnd := func() (string, error) { return a.input.ReadString('\n') }, "\n"
	if file, ok := a.stdin.(*os.File); ok && a.editor != nil {
		before, err := term.MakeRaw(int(file.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(file.Fd()), before) }()
		if columns, rows, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			_ = a.editor.SetSize(columns, rows)
		}
		a.editor.SetPrompt(prompt)
		read, lineEnd = a.editor.ReadLine, "\r\n"
	} else {
		fmt.Fprint(a.stderr, prompt)
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil || !a.interactive() {
			fmt.Fprint(a.stderr, lineEnd) // Nothing has echoed one.
		}
		if errors.Is(err, io.EOF) && line != "" {
			err = nil
		}
		return strings.ToValidUTF8(strings.TrimSpace(line), ""), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readLine is prompt where the end of the input is an empty line.
func (a *app) readLine(ctx context.Context, prompt string) (string, error) {
	line, err := a.prompt(ctx, prompt)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}
