package pgbin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	bundles "github.com/fergusstrange/embedded-postgres/v2"
)

// rootCache stands in for root's own cache folder, which the server's account could not enter.
const rootCache = "/var/cache/masbench"

type downloader struct {
	mirror string // replaces the download address when set
	cache  string // replaces the user's cache folder when set
}

// download fetches a release whose checksum is pinned, or finds it in the cache, and returns its folder of programs.
func (d downloader) download(ctx context.Context, major int) (string, error) {
	releases := map[int]bundles.PostgresVersion{
		0: bundles.V17, 15: bundles.V15, 16: bundles.V16, 17: bundles.V17, 18: bundles.V18,
	}
	release, ok := releases[major]
	if !ok {
		return "", errors.New("no download of this version exists")
	}
	provider := bundles.DownloadProvider{BaseURL: d.mirror, CacheDir: d.cache}
	bundle, err := provider.Acquire(ctx,
		bundles.BinaryRequest{Version: release, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if d.cache == rootCache {
		err = errors.Join(os.Chmod(rootCache, 0o755), openToAll(filepath.Dir(bundle.Dir)))
	}
	return filepath.Join(bundle.Dir, "bin"), errors.Join(err, bundle.Release())
}

// openToAll lets every account read and run what the owner of a folder can, whatever umask it was made under.
func openToAll(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		mode := info.Mode().Perm()
		if open := mode | mode&0o500>>3 | mode&0o500>>6; open != mode {
			return os.Chmod(path, open)
		}
		return nil
	})
}

// checkRuns fails where the system cannot load a downloaded server, as with a C library older than the server's.
func (in Installation) checkRuns(ctx context.Context) error {
	out, err := in.Command(ctx, "postgres", "--version").CombinedOutput()
	if err == nil {
		return nil
	}
	if line, _, _ := bytes.Cut(bytes.TrimSpace(out), []byte("\n")); len(line) > 0 {
		err = errors.New(string(line))
	}
	return fmt.Errorf("it does not run on this system (on Linux it needs glibc 2.36 or musl 1.2.4): %w", err)
}
