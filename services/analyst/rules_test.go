package analyst

import "testing"

func TestTheAnalystLosesNoRuleThatMayBeAboutTheReport(t *testing.T) {
	for rules, want := range map[string]string{
		"Count paid orders.\nChart months as a line.": "Chart months as a line.",
		"Только оплаченные.\nГрафик всегда bar.":      "График всегда bar.",
		"Count paid orders.\nMonate als Linie.":       "",
		"Charts:\nMonths are a line.":                 "",
		"Chart a series as a line, and\nelse a bar.":  "",
	} {
		if want == "" {
			want = rules
		}
		if got := reportRules(rules); got != want {
			t.Errorf("of %q it is shown %q, want %q", rules, got, want)
		}
	}
}
