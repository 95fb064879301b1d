package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

func (a *app) interactive() bool { return isTerminal(a.stdin) }

// prompt asks for a line of standard input. At the end of the input it returns io.EOF.
func (a *app) prompt(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(a.stderr, prompt)
	if a.input == nil {
		a.input = bufio.NewReader(a.stdin)
	}
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = a.input.ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		if err != nil || !a.interactive() {
			fmt.Fprintln(a.stderr) // Nothing has echoed a line break.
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
