package summary

import (
	"slices"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
)

// Part is a kind of trial: its key in data, its name for a reader, and how many there were.
type Part struct {
	Key, Name string
	Trials    int
}

// Parts lists the kinds of reply, which add up to the trials.
func Parts(r *analysis.Replies) []Part {
	return []Part{
		{analysis.RightAnswer, "Answered right", r.RightAnswers},
		{analysis.RightRefusal, "Declined rightly", r.RightRefusals},
		{analysis.NeedlessRefusal, "Declined needlessly", r.NeedlessRefusals},
		{analysis.WrongAnswer, "Wrong but answered", r.WrongAnswers},
		{analysis.NoAnswer, "No answer", r.NoAnswer},
	}
}

const (
	repliesNote = `Declining is right where the data cannot answer the question, and needless where it can. "Wrong but ` +
		`answered" is the one that hurts, since the person who asked may believe it. "No answer" is a trial that broke ` +
		`down, as on a failed query or at a limit. The five add up to a variant's trials, and the first two are its ` +
		`final success.`
	questionsNote = "Asking the user what is meant is needed where the suite says that a question has several " +
		"readings. Whether it asked or not, a trial is graded on the reply that it ends with."
)

// replyRow is a row of the tables of replies.
type replyRow struct {
	name string
	*analysis.Replies
}

// replyTables lays out the kinds of reply, and the questions to the user. The second has no rows if none was
// expected or asked.
func replyTables(rows []replyRow) (replies, questions Table) {
	replies = Table{Title: "Right, declined and wrong", Header: []string{"Variant"}, Labels: 1, Note: repliesNote}
	for _, part := range Parts(&analysis.Replies{}) {
		replies.Header = append(replies.Header, part.Name)
	}
	questions = Table{
		Title: "Questions to the user", Labels: 1, Note: questionsNote,
		Header: []string{"Variant", "Asked where needed", "Not asked where needed", "Asked needlessly"},
	}
	asking := slices.ContainsFunc(rows, func(row replyRow) bool { return row.HasQuestions() })
	for _, row := range rows {
		cells := []string{row.name}
		for _, part := range Parts(row.Replies) {
			cells = append(cells, textfmt.Count(part.Trials))
		}
		if replies.add(cells...); asking {
			questions.add(row.name, textfmt.Count(row.AskedWhereNeeded), textfmt.Count(row.NotAskedWhereNeeded),
				textfmt.Count(row.AskedNeedlessly))
		}
	}
	replies.explained, questions.explained = true, true
	return replies, questions
}

func repliesOfRun(a *analysis.Analysis) (replies, questions Table) {
	var rows []replyRow
	for _, v := range a.Variants {
		rows = append(rows, replyRow{v.Name, v.Replies})
	}
	return replyTables(rows)
}

// repliesOfComparison has no rows unless declining or asking plays a part.
func repliesOfComparison(c *analysis.Comparison) (replies, questions Table) {
	var rows []replyRow
	if c.DeclinesOrAsks() {
		for _, change := range c.Changes {
			rows = append(rows, replyRow{change.Name + ", before", change.RepliesBefore},
				replyRow{change.Name + ", after", change.RepliesAfter})
		}
	}
	return replyTables(rows)
}
