package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

// restored is the SQL that a running pg_restore writes. It connects to no server.
type restored struct {
	out      io.Reader
	command  *exec.Cmd
	stop     context.CancelFunc
	messages strings.Builder
	archive  io.Closer
	// end is what Read returns once the output is over.
	end error
}

func restore(path string, archive *file) (io.ReadCloser, error) {
	program, found := pgbin.Newest("pg_restore")
	if !found {
		return nil, errors.Join(usererr.New("%s is an archive of pg_dump, which takes pg_restore to read: install it "+
			"(apt install postgresql-client, or brew install libpq), or dump with --format=plain", path),
			archive.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	// Only --create brings the database's settings.
	r := &restored{command: exec.CommandContext(ctx, program, "--create", "--file=-"), stop: stop, archive: archive}
	if IsDirectory(path) {
		r.command.Args = append(r.command.Args, "--", path)
	} else {
		r.command.Stdin = archive
	}
	r.command.Stderr = &r.messages
	var err error
	if r.out, err = r.command.StdoutPipe(); err == nil {
		err = r.command.Start()
	}
	if err != nil {
		return nil, errors.Join(usererr.New("%s: %w", path, err), r.Close())
	}
	return r, nil
}

// Read fails at the end of the output if pg_restore did, so that a damaged archive is never loaded in part.
func (r *restored) Read(p []byte) (int, error) {
	if r.end != nil {
		return 0, r.end
	}
	n, err := r.out.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if r.end = err; r.command.Wait() != nil {
		cause := textfmt.OneLine(r.messages.String())
		if strings.Contains(cause, "unsupported version") {
			cause += "; install a pg_restore as new as the pg_dump that made it, or dump with --format=plain"
		}
		r.end = fmt.Errorf("%s cannot read the archive: %.300s", r.command.Path, cause)
	}
	return n, r.end
}

func (r *restored) Close() error {
	if r.stop(); r.end == nil {
		_ = r.command.Wait() // It was stopped, or never started.
	}
	return r.archive.Close()
}
