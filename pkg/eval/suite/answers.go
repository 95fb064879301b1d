package suite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/reported"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// Answer is a query that was made elsewhere for a task.
type Answer struct {
	// Task is the task's position in the suite's Tasks.
	Task int
	// ID is the task's id, spelt as in the file of answers where that names the task by it.
	ID string
	// Empty when no query was given, which is a wrong answer and not a fault of the file.
	SQL string
	// Decline is set, with any reason, if the answer is a refusal. SQL is then empty.
	Decline *string
	// Reported has what the file says that the answer took.
	Reported reported.Figures
	// The file and row, for messages.
	Place string
}

// entry is an answer before its task is known. With neither an id nor a question, it is matched by position.
type entry struct {
	id, question, database, sql, place string
	decline                            *string
	figures                            reported.Figures
}

// ReadAnswers reads a file of answers to the suite's tasks: a table, a query on each line, a JSON list of queries, or
// a JSON object with a query under each key. It adds to Warnings and Notes, and its error lists every fault.
func (s *Suite) ReadAnswers(path string) ([]Answer, error) {
	data, err := sheet.ReadFile(path, sheet.MaxBytes)
	if err != nil {
		return nil, err
	}
	r := &answerReader{Suite: s, path: path, names: newTaskNames(s), references: newReferenceSet(s)}
	if err := r.read(data); err != nil {
		return nil, usererr.Join(r.faults.Err(), err)
	}
	if len(r.entries) > sheet.MaxRows {
		return nil, usererr.New("%s: more than the limit of %d answers", path, sheet.MaxRows)
	}
	answers := r.findTasks()
	if err := r.faults.Err(); err != nil {
		return nil, err
	}
	copies := 0
	for _, answer := range answers {
		if r.references.has(answer.SQL) {
			copies++
		}
	}
	if copies > 1 && isMajority(copies, len(answers)) {
		s.warn("%s: %d of %d answers are the suite's own references, letter for letter", path, copies, len(answers))
	}
	return answers, nil
}

type answerReader struct {
	*Suite
	path       string
	names      *taskNames
	references referenceSet
	entries    []entry
	// fromZero is set when the entries' ids are positions, counted from 0.
	fromZero bool
	faults   sheet.Faults
}

// startsQuery matches text that begins as a query does, also in a code fence or after a comment.
var startsQuery = regexp.MustCompile("(?i)^(```\\w*|--.*\n|[\\s(])*(select|with)\\b")

func (r *answerReader) read(data []byte) error {
	text, err := sheet.Decode(r.path, data)
	if err != nil || bytes.HasPrefix(data, []byte("PK")) {
		return r.readTable(data) // It knows workbooks, and words the error for anything else.
	}
	kind := strings.ToLower(filepath.Ext(r.path))
	switch {
	case isBareJSON(text):
		r.readBareJSON(gjson.Parse(text))
		return nil
	case kind == ".sql" || kind != ".csv" && startsQuery.MatchString(text):
		r.readLines(text)
		return nil
	}
	err = r.readTable(data)
	// A file of one reply on each line need not start with a query.
	if err != nil && kind == ".txt" && strings.Contains(strings.ToLower(text), "\nselect ") {
		r.entries, r.faults = nil, sheet.Faults{}
		r.readLines(text)
		return nil
	}
	return err
}

// birdMark follows the query in BIRD's files, before the database's name.
var birdMark = regexp.MustCompile(`-----[ \x{a0}]bird[ \x{a0}]-----.*`)

// readLines reads a query from each line, as Spider has them. A tab and the database's name may follow it.
func (r *answerReader) readLines(text string) {
	// If there is exactly one line for each task, an empty line is a task with no query.
	text = strings.TrimSuffix(text, "\n")
	keepEmpty := strings.Count(text, "\n")+1 == len(r.Tasks)
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if len(r.entries) > sheet.MaxRows {
			return
		}
		if line = strings.TrimSpace(line); line != "" {
			line = strings.TrimSpace(birdMark.ReplaceAllString(line, ""))
		}
		if !keepEmpty && len(syntax.Split(line)) == 0 {
			continue
		}
		if tab := strings.LastIndexByte(line, '\t'); tab >= 0 && len(r.entries) < len(r.Tasks) &&
			strings.EqualFold(line[tab+1:], r.Tasks[len(r.entries)].givenDB) {
			line = line[:tab]
		}
		r.entries = append(r.entries, entry{sql: line, place: fmt.Sprintf("%s, line %d", r.path, number)})
	}
}

// isBareJSON reports whether text is one list or object of plain values, and not a table's single row.
func isBareJSON(text string) bool {
	whole, values := gjson.Parse(text), 0
	if whole.Type != gjson.JSON {
		return false
	}
	bare := true
	whole.ForEach(func(key, value gjson.Result) bool {
		values++
		name := sheet.NormalizeName(key.Str)
		bare = (value.Type != gjson.JSON || isBareRefusal(value) || isBareQuestion(value)) && !namesTask(name) &&
			!slices.Contains(queryNames, name) && !slices.Contains(questionTitles, name)
		return bare && values <= sheet.MaxRows
	})
	return bare && values > 0 && json.Valid([]byte(text))
}

// readBareJSON reads a list of queries, or an object whose keys are ids or, as BIRD has them, positions from 0.
func (r *answerReader) readBareJSON(whole gjson.Result) {
	marked := false
	var asks []string
	whole.ForEach(func(key, value gjson.Result) bool {
		sql := birdMark.ReplaceAllString(value.Str, "")
		marked = marked || sql != value.Str
		e := entry{sql: sql, place: fmt.Sprintf("%s, item %d", r.path, len(r.entries)+1)}
		if value.IsObject() {
			e.decline = refusalIn(value.Raw)
		}
		if whole.IsObject() {
			e.id = cmp.Or(strings.TrimSpace(key.Str), `""`)
			e.place = fmt.Sprintf("%s, key %s", r.path, sheet.Quote(key.Str))
		}
		if isBareQuestion(value) {
			asks = append(asks, strings.TrimPrefix(e.place, r.path+", "))
		}
		r.entries = append(r.entries, e)
		return len(r.entries) <= sheet.MaxRows
	})
	if len(asks) > 0 {
		r.warn(`%s: nobody can reply to an "ask" in a file, so it counts as no answer: %s`, r.path, abbreviate(asks))
	}
	arePositions, areIDs, hasZero, differ := whole.IsObject(), true, false, false
	for _, e := range r.entries {
		position, isPosition := r.position(e.id)
		task, isID := r.lookUp(e.id)
		arePositions, areIDs = arePositions && isPosition, areIDs && isID
		hasZero, differ = hasZero || isPosition && position == 0, differ || position != task
	}
	r.fromZero = arePositions && (marked || hasZero && !areIDs)
	if arePositions && areIDs && hasZero && differ && !marked {
		r.faults.Add(usererr.New("%s: the keys may be the tasks' ids or their positions from 0; "+
			`save a list of objects with "task" and "sql"`, r.path))
	}
}
