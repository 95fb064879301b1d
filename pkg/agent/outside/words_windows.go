package outside

import "golang.org/x/sys/windows"

// splitWords reads a line as Windows programs do, so that a path keeps its backslashes.
func splitWords(line string) ([]string, error) { return windows.DecomposeCommandLine(line) }
