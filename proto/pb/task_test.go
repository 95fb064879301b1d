package pb

import (
	"slices"
	"strings"
	"testing"
)

func TestTasksAreMatchedByQuestionWhereIdsHaveMoved(t *testing.T) {
	tasks := func(text string) (list []*Task) {
		for pair := range strings.FieldsSeq(text) {
			id, question, _ := strings.Cut(pair, "=")
			list = append(list, &Task{Id: id, Question: question})
		}
		return list
	}
	for later, want := range map[string][]int{
		"1=a 2=b 3=c 4=c":       {0, 1, 2, 3},
		"1=b 2=a 3=edited":      {1, 0, 2, -1},
		"1=b":                   {-1, 0, -1, -1},
		"7=c 8=c":               {-1, -1, -1, -1},
		"1=new 2=a 3=b 4=c 5=c": {1, 2, 4, 3},
	} {
		if got := MatchTasks(tasks("1=a 2=b 3=c 4=c"), tasks(later)); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", later, got, want)
		}
	}
}

func TestFollowUpsWithOneWordingAreToldApartByTheirConversations(t *testing.T) {
	after := func(id, earlier string) *Task {
		return &Task{Id: id, Question: "And for 2023?", Conversation: []*EarlierQuestion{{Question: earlier}}}
	}
	earlier := []*Task{after("2", "Revenue?"), after("4", "Costs?")}
	later := []*Task{after("2", "Costs?"), after("4", "Revenue?")}
	if got := MatchTasks(earlier, later); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("the matches are %v", got)
	}
	if earlier[0].Version() != later[1].Version() || earlier[0].Version() == later[0].Version() {
		t.Error("a follow-up's version depends on its id, or not on its conversation")
	}
}
