//go:build unix

package pgbin

import (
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
	tooOld, first, second := fakeInstallation(t, "12.4"), fakeInstallation(t, "18beta1"), fakeInstallation(t, "15.2 (Debian 15.2-1)")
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
	f := finder{mirror: mirror.URL, cache: t.TempDir()}
	for major, want := range map[int]string{0: "apt install postgresql,", 16: "apt install postgresql-16"} {
		_, err := f.find(t.Context(), Account{}, major)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "SHA-256 mismatch") {
			t.Errorf("major %d: got %v", major, err)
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
