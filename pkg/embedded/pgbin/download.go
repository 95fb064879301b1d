package pgbin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	bundles "github.com/fergusstrange/embedded-postgres/v2"
)

// rootCache stands in for root's own cache folder, which the server's account could not enter.
const rootCache = "/var/cache/masbench"

// download fetches a release whose checksum is pinned, or finds it in the cache, and returns its folder of programs.
func (f finder) download(ctx context.Context, major int) (string, error) {
	releases := map[int]bundles.PostgresVersion{0: bundles.V17, 15: bundles.V15, 16: bundles.V16, 17: bundles.V17, 18: bundles.V18}
	release, ok := releases[major]
	if !ok {
		return "", errors.New("no download of this version exists")
	}
	provider := bundles.DownloadProvider{BaseURL: f.mirror, CacheDir: f.cache}
	bundle, err := provider.Acquire(ctx, bundles.BinaryRequest{Version: release, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if f.cache == rootCache {
		err = errors.Join(os.Chmod(rootCache, 0o755), os.Chmod(filepath.Dir(bundle.Dir), 0o755))
	}
	return filepath.Join(bundle.Dir, "bin"), errors.Join(err, bundle.Release())
}
