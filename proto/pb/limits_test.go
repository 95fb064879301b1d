package pb

import "testing"

func TestAStoredCauseMapsBackToItsCap(t *testing.T) {
	for cause, want := range map[string]Limit{
		"the run has reached --max-run-tokens":      CapTokens,
		"the run has reached --max-run-cost":        CapCost,
		"the next call could pass --max-run-tokens": CapTokens,
		"the next call could pass --max-run-cost":   CapCost,
		"the provider said: raise --max-run-cost":   "",
		"interrupted": "",
	} {
		if got := CapOf(cause); got != want {
			t.Errorf("%q: got %q, want %q", cause, got, want)
		}
	}
}
