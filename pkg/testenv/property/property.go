// Package property runs property tests that give the same result every time.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check runs a property from a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("42"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
