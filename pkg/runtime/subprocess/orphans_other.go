//go:build unix && !linux

package subprocess

import "os"

func executable() (string, error) { return os.Executable() }

// Here a child that leaves the program's process group is out of reach.
func adoptOrphans() {}

func children() []int { return nil }
