package outside

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// splitWords reads a line as Windows programs do, so that a path keeps its backslashes.
func splitWords(line string) ([]string, error) { return windows.DecomposeCommandLine(line) }

// readByShell reports whether Windows passes a program's arguments through cmd.exe.
func readByShell(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".bat" || extension == ".cmd"
}
