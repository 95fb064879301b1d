// Package embedded keeps the state folder and runs a private PostgreSQL in it. Package broker adds NATS.
package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/masbench/masbench/pkg/input/usererr"
)

var (
	// ErrInUse is returned by Lock while another run has the state folder.
	ErrInUse = errors.New("another run is using the state folder")
	// ErrNoData is returned by Attach for a folder in which no run was ever started.
	ErrNoData = errors.New("no runs are stored in the state folder")
)

const (
	format     = "1"
	formatFile = "masbench-format"

	controlDir  = "control"  // locks, password and log: the user's
	postgresDir = "postgres" // the server account's
	natsDir     = "nats"
)

// folder is the absolute path of a state folder.
type folder string

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f folder) control(name string) string { return f.path(controlDir, name) }

// StateLock is an experiment's exclusive claim on a state folder. It ends with the process at the latest.
type StateLock struct {
	file *flock.Flock
}

// Lock creates the state folder if need be and claims it for one experiment.
func Lock(stateDir string) (*StateLock, error) {
	f, err := openFolder(stateDir)
	if err != nil {
		return nil, err
	}
	file := flock.New(f.control("run.lock"))
	switch locked, err := file.TryLock(); {
	case err != nil:
		return nil, unusable(stateDir, err)
	case !locked:
		return nil, usererr.New("%w %s: wait for it to end, or pass another --state", ErrInUse, stateDir)
	}
	return &StateLock{file}, nil
}

// Close lets the next run have the folder.
func (l *StateLock) Close() error { return l.file.Close() }

// NATSDir creates the state folder if need be and returns the place in it for JetStream's files.
func NATSDir(stateDir string) (string, error) {
	f, err := openFolder(stateDir)
	return f.path(natsDir), err
}

func openFolder(stateDir string) (folder, error) {
	dir, err := filepath.Abs(stateDir)
	if err == nil {
		err = folder(dir).prepare()
	}
	if err != nil {
		return "", unusable(stateDir, err)
	}
	return folder(dir), nil
}

func unusable(stateDir string, err error) error {
	return usererr.New("cannot use %s as the state folder: %w", stateDir, err)
}

func (f folder) prepare() error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	if err := f.claim(); err != nil {
		return err
	}
	for _, name := range []string{controlDir, postgresDir, natsDir} {
		if err := os.Mkdir(f.path(name), 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return err
		}
		if err := hideFromGit(f.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// claim checks the folder's format, or marks a new folder.
// One that holds other files keeps its mode and its place in Git.
func (f folder) claim() error {
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
	}
	if has(formatFile) {
		return f.checkFormat()
	}
	for _, name := range []string{controlDir, postgresDir, natsDir} {
		if has(name) {
			return fmt.Errorf("it holds a %q that masbench did not make", name)
		}
	}
	if err := os.WriteFile(f.path(formatFile), []byte(format+"\n"), 0o600); err != nil || len(entries) > 0 {
		return err
	}
	_ = os.Chmod(string(f), 0o700) // fails on a shared mount; the folders inside are private in any case
	return hideFromGit(string(f))
}

func (f folder) checkFormat() error {
	text, err := os.ReadFile(f.path(formatFile))
	// The file is empty while another process is writing it.
	if found := strings.TrimSpace(string(text)); found != "" && found != format {
		return fmt.Errorf("it has format %.20q and this masbench reads format %s; use the masbench that made it, "+
			"or another --state", found, format)
	}
	return err
}

func hideFromGit(dir string) error {
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
