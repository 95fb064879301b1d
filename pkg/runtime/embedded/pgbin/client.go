package pgbin

import (
	"os/exec"
	"path/filepath"
)

// Newest returns the path of one of PostgreSQL's client programs, from the newest installation that has it.
func Newest(program string) (path string, found bool) {
	// Homebrew keeps libpq's programs off the PATH.
	candidates := []string{program}
	for _, dir := range append(usualDirs(), "/opt/homebrew/opt/libpq/bin", "/usr/local/opt/libpq/bin") {
		candidates = append(candidates, filepath.Join(dir, program))
	}
	newest := 0
	for _, candidate := range candidates {
		out, err := exec.Command(candidate, "--version").Output() //nolint:gosec,noctx // It ends at once.
		if major := firstNumber(`\(PostgreSQL\) (\d+)`, string(out)); err == nil && major > newest {
			path, newest = candidate, major
		}
	}
	return path, newest > 0
}
