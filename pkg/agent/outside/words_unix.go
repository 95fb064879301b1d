//go:build unix

package outside

import "github.com/kballard/go-shellquote"

// splitWords reads a shell's quotes and backslashes, and expands nothing.
func splitWords(line string) ([]string, error) { return shellquote.Split(line) }

func readByShell(string) bool { return false }
