// Package property runs property tests that give the same result every time.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// CheckMany is Check with 1,000 draws in place of 100, for a property that is cheap.
func CheckMany(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		set(t, checks.Value, "1000")
		defer set(t, checks.Value, checks.DefValue)
	}
	Check(t, property)
}

// Check runs a property from a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		set(t, seed, "42")
	}
	rapid.Check(t, property)
}

func set(t *testing.T, option flag.Value, value string) {
	t.Helper()
	if err := option.Set(value); err != nil {
		t.Fatal(err)
	}
}
