package actionloop

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestEveryListOfAStepHasBoundsForServersThatTakeThem(t *testing.T) {
	always := func(*Step[int]) bool { return true }
	actions := []Action[int]{Clarify(always, nil), Plan(always), Adapt(always)}
	bounded := string(stepSchema("step", actions).JSON())
	if lists := strings.Count(bounded, `"type":"array"`); strings.Count(bounded, `"maxItems"`) != lists {
		t.Errorf("not all %d lists are bounded in %s", lists, bounded)
	}
	if got := gjson.Get(bounded, "properties.function.anyOf.0.properties.questions.[minItems,maxItems]").
		Raw; got != "[3,5]" {
		t.Errorf("the questions are bounded by %s", got)
	}
}
