package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// findTasks matches each entry to its task, and records an error for each that has none.
func (r *answerReader) findTasks() []Answer {
	answers := make([]Answer, len(r.entries))
	positional := !slices.ContainsFunc(r.entries, func(e entry) bool { return e.id != "" || e.question != "" })
	if positional && len(answers) != len(r.Tasks) {
		if r.faults.Err() == nil {
			r.faults.Add(usererr.New("%s: %d queries for the suite's %d tasks; with no ids there must be "+
				`one for each task, in order, so give a table with "task" and "sql"`,
				r.path, len(answers), len(r.Tasks)))
		}
		return nil
	}
	if positional {
		r.Notes = append(r.Notes, r.path+": it names no tasks, so its answers go to the suite's tasks in order")
	}
	// An ambiguity is a set of tasks with the same id or question, and the entries that give it.
	type ambiguity struct{ tasks, entries []int }
	byFirstTask, taken := map[int]*ambiguity{}, map[int]bool{}
	var ambiguities []*ambiguity
	for i, e := range r.entries {
		answers[i] = Answer{Task: i, Decline: e.refusal(), Reported: e.figures, Place: e.place}
		if answers[i].Decline == nil {
			answers[i].SQL = syntax.ReplaceNoBreakSpaces(strings.TrimSpace(e.sql))
		}
		switch {
		case positional, r.faults.Full():
			continue
		case r.fromZero:
			answers[i].Task, _ = r.position(e.id)
			continue
		}
		tasks, err := r.names.find(e)
		if err != nil {
			r.faults.Add(fmt.Errorf("%s: %w", e.place, err))
			continue
		}
		if answers[i].Task = tasks[0]; len(tasks) == 1 {
			taken[tasks[0]] = true
			continue
		}
		if byFirstTask[tasks[0]] == nil {
			byFirstTask[tasks[0]] = &ambiguity{tasks: tasks}
			ambiguities = append(ambiguities, byFirstTask[tasks[0]])
		}
		byFirstTask[tasks[0]].entries = append(byFirstTask[tasks[0]].entries, i)
	}
	for _, t := range ambiguities {
		free := slices.DeleteFunc(slices.Clone(t.tasks), func(task int) bool { return taken[task] })
		r.faults.Add(r.distribute(answers, t.entries, free))
	}
	if r.faults.Err() != nil {
		return nil
	}
	for i, e := range r.entries {
		if answers[i].ID = r.Tasks[answers[i].Task].Id; looseID(e.id) == looseID(answers[i].ID) {
			answers[i].ID = e.id
		}
	}
	return answers
}

// distribute assigns entries whose id or question fits several tasks to those tasks, in order. free has only the tasks
// that no other entry names unambiguously.
func (r *answerReader) distribute(answers []Answer, entries, free []int) error {
	first := r.entries[entries[0]]
	switch {
	case len(entries) == len(free):
		for n, i := range entries {
			answers[i].Task = free[n]
		}
	case len(free) == 1:
		for _, i := range entries {
			answers[i].Task = free[0]
		}
	case len(free) == 0, len(entries) == 1 && first.id != "": // The id is the first task's own.
	default:
		ids := make([]string, len(free))
		for n, task := range free {
			ids[n] = r.Tasks[task].Id
		}
		return usererr.New("%s: %d answers name %d tasks alike; give each the id of its own task (%s)",
			first.place, len(entries), len(free), abbreviate(ids))
	}
	return nil
}

// position reads a key as a task's position from 0.
func (s *Suite) position(key string) (int, bool) {
	position, err := strconv.Atoi(key)
	return position, err == nil && position >= 0 && position < len(s.Tasks)
}

// taskNames finds the tasks that an answer may be for.
type taskNames struct {
	*Suite
	byGivenID  map[string][]int
	byQuestion map[questionKey][]int
}

// questionKey is a question, narrowed by the id or the database that the suite's file gives it, if either is set.
type questionKey struct{ question, id, database string }

func newTaskNames(s *Suite) *taskNames {
	n := &taskNames{Suite: s, byGivenID: map[string][]int{}, byQuestion: map[questionKey][]int{}}
	for i, task := range s.Tasks {
		if task.givenID != "" {
			n.byGivenID[task.givenID] = append(n.byGivenID[task.givenID], i)
		}
		var keys []questionKey
		for _, wording := range slices.Compact([]string{task.Question, task.asWritten().Question}) {
			question := normalizeText(wording)
			keys = append(keys, questionKey{question, "", ""}, questionKey{question, task.givenID, ""},
				questionKey{question, "", task.givenDB})
		}
		for _, key := range keys {
			if known := n.byQuestion[key]; len(known) == 0 || known[len(known)-1] != i {
				n.byQuestion[key] = append(known, i)
			}
		}
	}
	return n
}

// normalizeText drops what tools change as they copy a question or a query: letter case, spacing and quotes.
func normalizeText(text string) string {
	return textfmt.OneLine(strings.ToLower(strings.ReplaceAll(text, `"`, "")))
}

// Asks reports whether text is the task's question, whatever its letter case, spacing and quotes.
func (t Task) Asks(text string) bool { return normalizeText(t.Question) == normalizeText(text) }

// isQuestion reports whether text is a task's question.
func (n *taskNames) isQuestion(text string) bool {
	return len(n.byQuestion[questionKey{question: normalizeText(text)}]) > 0
}

// find returns the tasks that the entry names, which are several where the suite repeats an id or a question.
func (n *taskNames) find(e entry) ([]int, error) {
	question := normalizeText(e.question)
	asking := n.byQuestion[questionKey{question: question}]
	if e.id == "" {
		if inDatabase := n.byQuestion[questionKey{question: question, database: e.database}]; len(inDatabase) > 0 {
			return inDatabase, nil
		}
		if len(asking) == 0 {
			return nil, usererr.New("no task of suite %s asks %s", n.Name, sheet.Quote(e.question))
		}
		return asking, nil
	}
	i, ok := n.lookUp(e.id)
	if !ok && n.isQuestion(e.id) {
		return n.find(entry{question: e.id, database: e.database})
	}
	if !ok {
		return nil, n.noTask(e.id)
	}
	task, tasks := n.Tasks[i], []int{i}
	if task.givenID == task.Id {
		if both := n.byQuestion[questionKey{question: question, id: task.Id}]; len(both) > 0 {
			return both, nil
		}
		tasks = n.byGivenID[task.Id]
	}
	if _, asksIt := slices.BinarySearch(asking, i); len(asking) > 0 && !asksIt {
		return nil, usererr.New("the id is task %s's, but the question is task %s's; drop the column that is wrong",
			task.Id, n.Tasks[asking[0]].Id)
	}
	return tasks, nil
}
