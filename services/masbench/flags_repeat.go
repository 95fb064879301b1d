package main

import (
	"github.com/alecthomas/kong"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// refuseRepeats fails for each flag that holds one value and was typed more than once, since kong keeps only the last.
// It shows no value, which may be a URL with a password.
func refuseRepeats(parsed *kong.Context) error {
	var faults []error
	times := map[*kong.Flag]int{}
	for _, step := range parsed.Path {
		if flag := step.Flag; flag != nil && !flag.IsCumulative() {
			if times[flag]++; times[flag] == 2 {
				faults = append(faults, usererr.New("--%s is given more than once: give it once", flag.Name))
			}
		}
	}
	return usererr.Join(faults...)
}
