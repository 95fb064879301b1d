// Package pgbin finds PostgreSQL's server programs and runs them without root's rights.
package pgbin

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/masbench/masbench/pkg/input/usererr"
)

const oldestMajor = 14

// Installation is a folder of PostgreSQL's programs and the account that runs them.
type Installation struct {
	Dir     string
	Account Account
}

// Find returns an installed PostgreSQL, or else a downloaded one. A major of 0 accepts any supported version.
func Find(ctx context.Context, account Account, major int) (Installation, error) {
	var releases downloader
	if os.Geteuid() == 0 {
		releases.cache = rootCache
	}
	return finder{dirs: usualDirs(), download: releases.download}.find(ctx, account, major)
}

// Command prepares one of the installation's programs, detached from the terminal's Ctrl-C.
func (in Installation) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return in.Account.Command(ctx, filepath.Join(in.Dir, program), args...)
}

// InitArgs are initdb's arguments for a cluster whose superuser is "postgres". Nothing is flushed to disk.
func InitArgs(data, passwordFile string) []string {
	// Text sorts by code point on every system, while case folding knows all of Unicode.
	return []string{
		"--pgdata", data, "--username", "postgres", "--pwfile", passwordFile, "--auth", "scram-sha-256", "--no-sync",
		"--encoding", "UTF8", "--locale", "C", "--lc-ctype", unicodeLocale(), "--text-search-config", "english",
	}
}

type finder struct {
	dirs     []string
	download func(ctx context.Context, major int) (dir string, err error)
}

func (f finder) find(ctx context.Context, account Account, major int) (Installation, error) {
	for _, dir := range f.dirs {
		in := Installation{Dir: dir, Account: account}
		if found := in.major(ctx); found >= oldestMajor && (major == 0 || found == major) {
			return in, nil
		}
	}
	dir, err := f.download(ctx, major)
	downloaded := Installation{Dir: dir, Account: account}
	if err == nil {
		err = downloaded.checkRuns(ctx)
	}
	switch {
	case err == nil:
		return downloaded, nil
	case ctx.Err() != nil:
		return Installation{}, ctx.Err()
	case major != 0:
		return Installation{}, usererr.New("the state folder's data needs PostgreSQL %[1]d, which is not installed "+
			"(apt install postgresql-%[1]d, or brew install postgresql@%[1]d), and the download failed: %[2]w", major, err)
	}
	return Installation{}, fmt.Errorf("PostgreSQL %d or later is not installed, and the download failed: %w\n%s",
		oldestMajor, err, installAdvice)
}

const installAdvice = `Install it with one of these:
  apt install postgresql                    (Debian, Ubuntu)
  dnf module install postgresql:16/server   (RHEL 9)
  dnf install postgresql16-server           (Amazon Linux 2023)
  brew install postgresql@17                (macOS)`

// usualDirs lists the PATH's PostgreSQL, then those of the package managers, newest first.
func usualDirs() []string {
	var dirs []string
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql@*/bin",
		"/usr/local/opt/postgresql@*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql@*/bin",
		`C:\Program Files\PostgreSQL\*\bin`,
	} {
		found, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		dirs = append(dirs, found...)
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return majorInPath(b) - majorInPath(a) })
	if program, err := exec.LookPath("postgres"); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			dirs = slices.Insert(dirs, 0, filepath.Dir(program))
		}
	}
	return dirs
}

// major returns 0 where the folder holds no server that the account can run.
func (in Installation) major(ctx context.Context) int {
	for _, program := range []string{"postgres", "initdb"} {
		if _, err := exec.LookPath(filepath.Join(in.Dir, program)); err != nil {
			return 0
		}
	}
	if major := majorInPath(in.Dir); major != 0 {
		return major // asking the program would slow every start
	}
	out, err := in.Command(ctx, "postgres", "--version").Output()
	if err != nil {
		return 0
	}
	return firstNumber(`\(PostgreSQL\) (\d+)`, string(out))
}

func majorInPath(dir string) int {
	return firstNumber(`(?:^/usr/lib/postgresql/|^/usr/pgsql-|/opt/postgresql@|/PostgreSQL/)(\d+)/bin$`,
		filepath.ToSlash(dir))
}

func firstNumber(pattern, text string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return number
}

// environment keeps the user's keys and PG* settings away from the server.
func environment() []string {
	env := []string{"TZ=UTC", "LC_ALL=C"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "LOCALE_ARCHIVE", "SYSTEMROOT", "COMSPEC"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
