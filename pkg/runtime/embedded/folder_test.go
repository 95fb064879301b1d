package embedded

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantUserError(t *testing.T, err error, part string) {
	t.Helper()
	if !usererr.Is(err) || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v, want a one-line user error with %q", err, part)
	}
}

func TestLockAdmitsOneRunAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "state")
	first := must(Lock(dir))
	_, err := Lock(dir)
	wantUserError(t, err, dir)
	if !errors.Is(err, ErrInUse) {
		t.Fatalf("got %v, want ErrInUse", err)
	}
	check(t, first.Close())
	check(t, must(Lock(dir)).Close())

	if mode := must(os.Stat(dir)).Mode().Perm(); mode != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("mode %o", mode)
	}
	if text := string(must(os.ReadFile(filepath.Join(dir, ".gitignore")))); text != "*\n" {
		t.Errorf(".gitignore holds %q", text)
	}
}

func TestFolderWithOtherFilesKeepsItsModeAndStaysInGit(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o644))
	before := must(os.Stat(dir)).Mode()
	check(t, must(Lock(dir)).Close())
	if after := must(os.Stat(dir)).Mode(); after != before {
		t.Errorf("mode went from %v to %v", before, after)
	}
	if _, err := os.Stat(filepath.Join(dir, ".gitignore")); err == nil {
		t.Error("the user's files are hidden from Git")
	}
	must(os.Stat(filepath.Join(dir, controlDir, ".gitignore")))
}

func TestUnusableFolders(t *testing.T) {
	for name, c := range map[string]struct{ file, text, state, want string }{
		"newer format":    {formatFile, "2\n", ".", `format "2"`},
		"name taken":      {postgresDir, "", ".", "masbench did not make"},
		"file, no folder": {"state", "", "state", "cannot use"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.text), 0o644))
			_, err := Lock(filepath.Join(dir, c.state))
			wantUserError(t, err, c.want)
			if entries := must(os.ReadDir(dir)); len(entries) != 1 {
				t.Errorf("the folder now holds %v", entries)
			}
		})
	}
}

func TestAttachCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, state := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := Attach(t.Context(), state); !errors.Is(err, ErrNoData) {
			t.Errorf("got %v, want ErrNoData", err)
		}
	}
	if entries := must(os.ReadDir(dir)); len(entries) != 0 {
		t.Errorf("created %v", entries)
	}
}
