package viewer

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/diff"
	"github.com/masbench/masbench/proto/pb"
)

// The most answers and references that a case shows.
const caseAnswers, caseReferences = 20, 5

// caseView is what case.html shows.
type caseView struct {
	*review.Case
	Why      string
	Warnings []string
	// Answers has the first of the case's answers, and MoreAnswers counts the rest.
	Answers     []answerView
	MoreAnswers int
	// Reference is for a case with no wrong answer. RightQuery is a query that was graded right, set against it.
	Reference  referenceView
	RightQuery []span
}

type answerView struct {
	review.Shown
	Number int
	// NearMiss says in words what kind of near miss the answer is, if any.
	NearMiss  string
	OnlyChart bool
	Query     []span
	Rows      grid
	// Twin names the twin database that both tables come from, if they differ only there.
	Twin string
	// Reference has its differences from this answer marked.
	Reference referenceView
}

type referenceView struct {
	Queries [][]span
	// Refusal is set if the task expects one.
	Refusal bool
	More    int
	Rows    grid
}

func caseViewOf(item *review.Item, c *review.Case) caseView {
	view := caseView{Case: c, Why: item.Why, MoreAnswers: max(len(c.Answers)-caseAnswers, 0)}
	view.Warnings = slices.DeleteFunc(slices.Clone(c.Task.GetSuspicions()), func(suspicion string) bool {
		return strings.Contains(item.Why, suspicion)
	})
	for i, answer := range c.Answers[:len(c.Answers)-view.MoreAnswers] {
		shown := answerView{Shown: answer, Number: i + 1, OnlyChart: slices.Contains(answer.NearMisses, pb.NearChart)}
		var kinds []string
		for _, kind := range answer.NearMisses {
			kinds = append(kinds, review.DescribeNearMiss(kind))
		}
		shown.NearMiss = strings.Join(kinds, ", and ")
		shown.Reference, shown.Query = referencesAgainst(c.Task, answer.SQL)
		tables := diff.Of(answer.Table, c.Task.GetExpected(), answer.Grade.GetMatch())
		missing, extra := "not in the answer", "not in the reference"
		if tables.OnlyOrder {
			missing, extra = "out of place in the answer", "out of place"
		}
		shown.Reference.Rows, shown.Rows = gridOf(tables.Expected, missing), gridOf(tables.Answer, extra)
		shown.Twin = tables.Twin
		view.Answers = append(view.Answers, shown)
	}
	if len(c.Answers) == 0 {
		view.Reference, view.RightQuery = referencesAgainst(c.Task, c.RightSQL)
		view.Reference.Rows = gridOf(diff.Whole(c.Task.GetExpected()), "")
	}
	return view
}

// referencesAgainst returns a task's first and latest references and a query, with the words marked in which the query
// differs from the reference that is most like it. An empty query marks nothing.
func referencesAgainst(task *pb.Task, sql string) (view referenceView, query []span) {
	references := task.GetReferences()
	if view.Refusal = task.ExpectsRefusal(); view.Refusal && sql != "" {
		query = []span{{Text: textfmt.Clean(strings.TrimSpace(sql))}}
	}
	if view.More = max(len(references)-caseReferences, 0); view.More > 0 {
		references = slices.Concat(references[:1], references[1+view.More:])
	}
	nearest, fewest, marked := -1, 0, []span(nil)
	for i, reference := range references {
		view.Queries = append(view.Queries, []span{{Text: textfmt.Clean(strings.TrimSpace(reference))}})
		if sql == "" {
			continue
		}
		if theirs, its, differing := compareQueries(reference, sql); nearest < 0 || differing < fewest {
			nearest, fewest, marked, query = i, differing, theirs, its
		}
	}
	if nearest >= 0 {
		view.Queries[nearest] = marked
	}
	return view, query
}
