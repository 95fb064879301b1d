//go:build unix

package pgbin

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func fakeInstallation(t *testing.T, version string) string {
	t.Helper()
	dir := t.TempDir()
	for _, program := range []string{"postgres", "initdb"} {
		script := "#!/bin/sh\necho 'postgres (PostgreSQL) " + version + "'\n"
		if err := os.WriteFile(filepath.Join(dir, program), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFindPicksTheVersionThatTheDataNeeds(t *testing.T) {
	tooOld, first, second := fakeInstallation(t, "12.4"), fakeInstallation(t, "18beta1"), fakeInstallation(t,
		"15.2 (Debian 15.2-1)")
	f := finder{dirs: []string{t.TempDir(), tooOld, first, second}}
	for major, want := range map[int]string{0: first, 18: first, 15: second} {
		if got, err := f.find(t.Context(), Account{}, major); got.Dir != want || err != nil {
			t.Errorf("major %d: got %q, %v; want %q", major, got.Dir, err, want)
		}
	}
}

func TestFailedDownloadSaysWhatToInstall(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("not the pinned archive"))
	}))
	defer mirror.Close()
	f := finder{download: downloader{mirror: mirror.URL, cache: t.TempDir()}.download}
	for major, want := range map[int]string{0: "apt install postgresql ", 16: "apt install postgresql-16"} {
		_, err := f.find(t.Context(), Account{}, major)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "SHA-256 mismatch") {
			t.Errorf("major %d: got %v", major, err)
		}
	}
}

func TestADownloadIsUsedOnlyIfItRuns(t *testing.T) {
	dir := fakeInstallation(t, "17.6")
	f := finder{download: func(context.Context, int) (string, error) { return dir, nil }}
	if got, err := f.find(t.Context(), Account{}, 0); got.Dir != dir || err != nil {
		t.Fatalf("got %q, %v; want the download", got.Dir, err)
	}
	const complaint = "libc.so.6: version GLIBC_2.36 not found"
	script := "#!/bin/sh\necho '" + complaint + "' >&2\nexit 1\n"
	if err := os.WriteFile(filepath.Join(dir, "postgres"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	for major, want := range map[int]string{0: "dnf install postgresql16-server", 17: "apt install postgresql-17"} {
		_, err := f.find(t.Context(), Account{}, major)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), complaint) {
			t.Errorf("major %d: got %v, want the loader's complaint and %q", major, err, want)
		}
	}
}

func TestRootsDownloadIsOpenedToTheServersAccount(t *testing.T) {
	dir := fakeInstallation(t, "17.6")
	modes := map[string][2]os.FileMode{".": {0o700, 0o755}, "postgres": {0o750, 0o755}, "initdb": {0o640, 0o644}}
	for name, mode := range modes {
		if err := os.Chmod(filepath.Join(dir, name), mode[0]); err != nil {
			t.Fatal(err)
		}
	}
	if err := openToAll(dir); err != nil {
		t.Fatal(err)
	}
	for name, mode := range modes {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != mode[1] {
			t.Errorf("%s: got %v, %v; want mode %v", name, info, err, mode[1])
		}
	}
}

func TestMajorInPath(t *testing.T) {
	for dir, want := range map[string]int{
		"/usr/lib/postgresql/15/bin":          15,
		"/usr/pgsql-16/bin":                   16,
		"/opt/homebrew/opt/postgresql@17/bin": 17,
		"/root/envs/15/bin":                   0,
	} {
		if got := majorInPath(dir); got != want {
			t.Errorf("%s: got %d, want %d", dir, got, want)
		}
	}
}
