package team

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func rulesOf(rules string) *Rules {
	return RulesOf(&pb.Brief{Rules: rules, Outline: "orders(id, total)\ncrm.customers(id)"})
}

func TestARuleInDoubtGoesToBothRoles(t *testing.T) {
	for _, rules := range []string{
		"Report revenue net of tax.\nUse a line for orders over time, and bars otherwise.\nAmounts are in euros.",
		"Для orders график всегда столбчатый.\nMonate als Linie.",
		"Для orders диаграмма всегда столбчатая.",
		"Charts:\nOrders go by month.",
		"For orders, choose\na line.",
	} {
		if got := rulesOf(rules); got.ForAnalyst != rules || got.ForPlanner != rules {
			t.Errorf("of %q the Analyst is shown %q, and Planner %q", rules, got.ForAnalyst, got.ForPlanner)
		}
	}
}

func TestARoleIsSparedTheRulesThatItCannotActOn(t *testing.T) {
	got := rulesOf("Count only paid orders.\nNever round.\nA customer counts once.\nChart time as a line.")
	if got.ForAnalyst != "Never round.\nChart time as a line." {
		t.Errorf("the Analyst is shown %q", got.ForAnalyst)
	}
	if got.ForPlanner != "Count only paid orders.\nNever round.\nA customer counts once." {
		t.Errorf("Planner is shown %q", got.ForPlanner)
	}
}
