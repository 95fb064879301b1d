package config

import "testing"

func TestParseTemperature(t *testing.T) {
	for text, want := range map[string]float64{"0": 0, "0,5": 0.5, "2": 2, "7e-1": 0.7} {
		if got, err := ParseTemperature(text); err != nil || got == nil || *got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	if got, err := ParseTemperature("None"); got != nil || err != nil {
		t.Errorf("None: got %v, %v", got, err)
	}
	for _, text := range []string{"", "warm", "-0.1", "2.01", "NaN", "Inf", "1,000,000"} {
		if _, err := ParseTemperature(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
