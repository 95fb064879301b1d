package report

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"
)

// tempName matches the name of a tempFile.
var tempName = regexp.MustCompile(`^\.(results\.json|metrics\.csv|report\.html)\.[A-Z2-7]{26,}$`)

// tempFile is a file that will take the place of path. Where the system allows, it has no name until it is
// finished, so a killed process leaves nothing.
type tempFile struct {
	*os.File
	path, hidden string
	unnamed      bool
}

func newTempFile(dir, name string) (tempFile, error) {
	f := tempFile{path: filepath.Join(dir, name), hidden: filepath.Join(dir, "."+name+"."+rand.Text())}
	var err error
	if f.File, err = createUnnamed(dir, f.path); err == nil {
		f.unnamed = true
		return f, nil
	}
	// Not os.CreateTemp, whose files only their owner can read.
	f.File, err = os.OpenFile(f.hidden, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	return f, err
}

// spool is a buffer that is written, and then either read through once or read at any places.
type spool interface {
	io.ReadWriter
	io.ReaderAt
}

type memorySpool struct{ bytes.Buffer }

func (m *memorySpool) ReadAt(p []byte, at int64) (int, error) {
	return bytes.NewReader(m.Bytes()).ReadAt(p, at)
}

// newSpool returns a temporary file in dir, or memory where none can be made there, as in a container with no /tmp.
func newSpool(dir string) (_ spool, discard func()) {
	f, err := newTempFile(dir, MetricsFile)
	if err != nil {
		return &memorySpool{}, func() {}
	}
	_ = os.Remove(f.hidden) // Windows keeps an open file, and discard removes it.
	return struct {
		*io.SectionReader
		io.Writer
	}{io.NewSectionReader(f, 0, math.MaxInt64), f}, f.discard
}

// sync flushes a file that replaces another, so that a power cut cannot lose both.
func (f tempFile) sync() error {
	if old, err := os.Stat(f.path); err == nil {
		if old.IsDir() {
			return fmt.Errorf("%s is a folder", f.path)
		}
		return f.Sync()
	}
	return nil
}

// finish closes the file, under its hidden name.
func (f tempFile) finish() error {
	if f.unnamed {
		if err := link(f.File, f.hidden); err != nil {
			return err
		}
	}
	return f.Close()
}

func (f tempFile) publish() error { return os.Rename(f.hidden, f.path) }

// discard removes the file. It does nothing after publish.
func (f tempFile) discard() {
	_ = f.Close()
	_ = os.Remove(f.hidden)
}

// removeAbandoned removes the temporary files that killed processes left in dir, unless a report is being written
// there. Until release is called, other processes leave dir's temporary files alone.
func removeAbandoned(dir string) (release func()) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	// Windows cannot lock a folder, but it removes no file that is open.
	if alone, err := lock.TryLock(); alone || err != nil {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if tempName.MatchString(entry.Name()) {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // One that stays must not fail the report.
			}
		}
		_ = lock.Unlock()
	}
	_, _ = lock.TryRLock()
	return func() { _ = lock.Unlock() }
}
