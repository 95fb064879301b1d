package analyst

import "testing"

func TestTheAnalystLosesNoRuleThatMayBeAboutTheReport(t *testing.T) {
	const outline = "orders(id, total)\ncustomers(id)"
	for _, rules := range []string{
		"Report revenue net of tax.\nUse a line for orders over time, and bars otherwise.\nAmounts are in euros.",
		"Для orders график всегда столбчатый.\nMonate als Linie.",
		"Charts:\nOrders go by month.",
		"For orders, choose\na line.",
	} {
		if got := rulesFor(rules, outline); got != rules {
			t.Errorf("of %q it is shown %q", rules, got)
		}
	}
	if got := rulesFor("Count only paid orders.\nNever round.\nA customer counts once.", outline); got != "Never round." {
		t.Errorf("it is shown %q", got)
	}
}
