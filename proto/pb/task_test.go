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
