package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/services/viewer"
)

type viewCmd struct {
	ID          string `arg:"" name:"run" optional:"" help:"Start at this run: its id, its report's folder, or latest."`
	Listen      string `placeholder:"HOST:PORT" help:"Where to listen (default 127.0.0.1:7420, or a free port)."`
	Open        bool   `help:"Open the page in a browser."`
	AddressFile string `placeholder:"FILE" help:"Write the address to a file that only you can read, and do not print it."`
	Database    string `placeholder:"URL" help:"For reviews: the database that the runs read, if DATABASE_URL is not it."`
	stateFlag
}

func (c *viewCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State, DatabaseURL: c.Database}); err != nil {
		return err
	}
	run, err := c.firstRun(ctx, a.client)
	if err != nil {
		return err
	}
	server, err := viewer.Listen(ctx, a.client, c.Listen)
	if err != nil {
		return err
	}
	defer server.Close()
	if server.Exposed() {
		a.say("warning: --listen %s may let other machines connect, over plain HTTP. Whoever has the address, or can "+
			"read that traffic, can read every run with its data and prompts, and make review decisions.", c.Listen)
	}
	address := server.URL(run)
	if c.AddressFile == "" {
		fmt.Fprintln(a.stdout, address)
		a.say("Open this address in a browser, and keep it to yourself: it is the key. Ctrl-C stops.")
	} else if err := writePrivate(c.AddressFile, address+"\n"); err != nil {
		return usererr.New("--address-file: %w", err)
	} else {
		defer os.Remove(c.AddressFile)
		a.say("The address to open is in %s.", c.AddressFile)
	}
	if c.Open {
		dir, err := os.MkdirTemp("", "masbench-view-")
		if err == nil {
			defer os.RemoveAll(dir)
			err = openPrivately(ctx, dir, address)
		}
		if err != nil {
			a.say("warning: cannot open a browser: %v", err)
		}
	}
	return server.Serve(ctx)
}

// firstRun returns the id of the run that was named, if any. It fails on a results database that cannot be opened.
func (c *viewCmd) firstRun(ctx context.Context, client *experiment.Client) (string, error) {
	if c.ID == "" {
		_, err := client.Statuses(ctx)
		return "", err
	}
	run, err := client.Find(ctx, c.ID)
	return run.ID, err
}

// openPrivately opens an address by way of a file in dir, since other users can read a command line.
func openPrivately(ctx context.Context, dir, address string) error {
	path := filepath.Join(dir, "view.html")
	err := writePrivate(path, fmt.Sprintf(`<!DOCTYPE html><title>masbench view</title>`+
		`<meta http-equiv="refresh" content="0; url=%s"><a href="%[1]s">Open masbench view</a>`, html.EscapeString(address)))
	if err != nil {
		return err
	}
	return openInBrowser(ctx, path)
}

// writePrivate puts a new file in the place of any other, which someone else might own or have open.
func writePrivate(path, text string) error {
	if old, err := os.Lstat(path); err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".masbench-view-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
