package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/testenv"
)

func TestWarehouseHasNoWarningAndShowsNoFactThatTakesALook(t *testing.T) {
	s := newShell(t, "RESULTS_URL="+testenv.Postgres(t))
	check := s.run("check", "--suite", "warehouse", "--all-warnings", "--show-sent").
		prints("178 tasks accepted, with 0 warnings", "--max-tokens is raised")
	for _, fact := range []string{"Deutschland", "Fachmesse", "VOID", "Parcelo", "crawler", "Mispick", "0.4535"} {
		if strings.Contains(check.stdout.String(), fact) {
			t.Errorf("agents are shown %q", fact)
		}
	}
}

func TestWarehouseHasTheTasksThatItsManualCounts(t *testing.T) {
	s, err := suite.Load("warehouse", suite.Options{})
	if err != nil {
		t.Fatal(err)
	}
	counts, heldOut := map[string]int{}, map[string]bool{}
	for _, task := range s.Tasks {
		has := func(tag string) bool { return slices.Contains(task.Tags, tag) }
		for _, tag := range []string{"held-out", "tuning", "stated", "look", "unanswerable", "ambiguous", "follow-up"} {
			if has(tag) {
				counts[tag]++
			}
		}
		if has("unanswerable") != (task.Expect == "decline") || has("ambiguous") != (task.Expect == "clarify") ||
			has("follow-up") != (task.Follows != "") {
			t.Errorf("%s has the wrong tags: %q", task.Id, task.Tags)
		}
		if heldOut[task.Id] = has("held-out"); task.Follows != "" && heldOut[task.Follows] != heldOut[task.Id] {
			t.Errorf("only part of the conversation of %s is held out", task.Id)
		}
	}
	want := map[string]int{
		"held-out": 62, "tuning": 116, "stated": 47, "look": 91, "unanswerable": 22, "ambiguous": 18, "follow-up": 33,
	}
	if diff := cmp.Diff(want, counts); diff != "" {
		t.Error(diff)
	}
}
