package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

var questionTitles = []string{"question_text", "questions", "prompt", "nl", "input", "text", "вопрос"}

// taskColumns lists a task's keys in YAML and its columns in a table.
func taskColumns() []sheet.Column {
	return []sheet.Column{
		{Name: "id", Also: []string{"task_id", "question_id", "instance_id", "qid", "task", "no", "номер"}},
		{Name: "question", Required: true, Also: questionTitles},
		{Name: "sql", Required: true, Unless: "expect", Many: true, Also: []string{
			"references", "reference", "reference_sql", "reference_query", "gold_sql", "gold_query", "gold", "golden_sql",
			"expected_sql", "expected_query", "correct_sql", "sql_query", "query", "queries", "запрос", "sql_запрос",
		}},
		{Name: "database", Also: []string{"db", "db_name", "db_id", "database_name", "база"}},
		{Name: "twins", Merge: true, Also: []string{"twin", "twin_database", "twin_db"}},
		{Name: "hints", Merge: true, Also: []string{"hint", "evidence", "instructions", "instruction", "подсказка"}},
		{Name: "paraphrases", Merge: true, Also: []string{"paraphrase"}},
		{Name: "tags", Merge: true, Also: []string{"tag", "difficulty", "category", "query_category"}},
		{Name: "chart", Also: []string{"chart_kind", "chart_type"}},
		{Name: "ordered", Also: []string{"order_matters"}},
		{Name: "tolerance"},
		{Name: "expect"},
		{Name: "clarification"},
		{Name: "follows"},
	}
}

func (s *suiteReader) readTable(path string, data []byte) error {
	table, err := parseTasks(path, data)
	if err != nil {
		return err
	}
	s.Warnings, s.titles = append(s.Warnings, table.Warnings...), map[string]bool{}
	for _, title := range table.Titles {
		s.titles[sheet.NormalizeName(title)] = true
	}
	for _, row := range table.Rows {
		// A cell has no lists, so each of its lines is a paraphrase.
		s.addTask(row, "\n|")
	}
	var unread []string
	for _, title := range table.Unread {
		if !strings.Contains(title, "_toks") { // Spider's word lists
			unread = append(unread, sheet.Quote(title))
		}
	}
	if len(unread) > 0 {
		s.warn("%s: columns that are not read: %s", path, abbreviate(unread))
	}
	return nil
}

// addTask adds a row's task, or else records the row's errors. Paraphrases are split at any of the separators.
func (s *suiteReader) addTask(row sheet.Row, separators string) {
	s.numbered++
	if s.faults.Add(row.Fault) || s.referenceBytes > maxReferenceBytes || s.labels > maxLabels {
		return
	}
	task, err := s.readTask(row, separators)
	if s.faults.Add(err) {
		s.faultyIDs[idOrNumber(row.Text("id"), s.numbered)] = true
	} else {
		s.Tasks = append(s.Tasks, task)
	}
}

func (s *suiteReader) readTask(row sheet.Row, separators string) (Task, error) {
	size := 0
	for _, text := range slices.Concat(row.List("question"), row.List("hints"), row.List("paraphrases"),
		row.List("tags"), row.List("clarification")) {
		size += len(text)
	}
	if size > maxTaskTextBytes {
		return Task{}, row.Errorf("the question, hints, clarification, paraphrases and tags are longer than the limit "+
			"of %d MB", maxTaskTextBytes/sheet.MB)
	}
	task := Task{DB: row.Text("database"), Place: row.Place, number: s.numbered, Task: &pb.Task{
		Id:          row.Text("id"),
		Question:    strings.ReplaceAll(row.Text("question"), "\u00a0", " "),
		Hints:       row.Text("hints"),
		Paraphrases: row.List("paraphrases"),
		Follows:     row.Text("follows"),
		Tags:        splitAny(row.List("tags"), ",;|\n"),
	}}
	if separators != "" {
		task.Paraphrases = splitAny(task.Paraphrases, separators)
	}
	var faults sheet.Faults
	if s.labels += len(task.Tags) + len(task.Paraphrases); s.labels > maxLabels {
		faults.Add(row.Errorf("the suite has more than the limit of %d tags and paraphrases", maxLabels))
	}
	if task.Question == "" {
		faults.Add(row.Errorf("the task has no question"))
	}
	if strings.ContainsFunc(task.Id+task.DB, unicode.IsControl) || max(len(task.Id), len(task.DB)) > maxNameBytes {
		faults.Add(row.Errorf("the id and the database must each be one line of plain text, of at most %d bytes",
			maxNameBytes))
	}
	var err error
	task.written, task.twins = row.List("sql"), row.List("twins")
	unknownKind := faults.Add(readExpect(row, task.Task)) && task.Expect == ""
	if task.ExpectsRefusal() && len(task.written) > 0 {
		s.unusedSQL = append(s.unusedSQL, idOrNumber(task.Id, task.number))
	} else if !task.ExpectsRefusal() && (!unknownKind || len(task.written) > 0) {
		task.References, err = s.readReferences(row)
		faults.Add(err)
	}
	task.Chart, err = readChart(row)
	faults.Add(err)
	task.Tolerance, err = readTolerance(row)
	faults.Add(err)
	task.Ordered, err = row.Bool("ordered", hasTag(task, orderedCategory))
	faults.Add(err)
	task.orderGiven = task.Ordered || row.Text("ordered") != ""
	task.InferOrder()
	return task, faults.Err()
}

const (
	maxNameBytes      = 200
	maxTaskTextBytes  = 1 * sheet.MB
	maxLabels         = 2_000_000
	maxReferenceBytes = 128 * sheet.MB
	// referenceOverhead is added to each reference's size, since the shorthand can expand to millions of tiny ones.
	referenceOverhead = 32
)

func (s *suiteReader) readReferences(row sheet.Row) ([]string, error) {
	references, err := expand(row.List("sql"))
	if err != nil {
		return nil, row.Errorf("%v", err)
	}
	if len(references) == 0 {
		return nil, row.Errorf("the task has no reference query (sql)")
	}
	for _, reference := range references {
		s.referenceBytes += len(reference) + referenceOverhead
	}
	if s.referenceBytes > maxReferenceBytes {
		return nil, row.Errorf("the suite's references expand past the limit of %d MB", maxReferenceBytes/sheet.MB)
	}
	return references, nil
}

func readChart(row sheet.Row) (string, error) {
	switch kind := strings.TrimSuffix(sheet.NormalizeName(row.Text("chart")), "chart"); {
	case slices.Contains(pb.Charts, kind):
		return kind, nil
	case kind == "", kind == "any", kind == "none":
		return "", nil
	}
	return "", row.Errorf("chart is %s; write one of %s, or leave it empty",
		sheet.Quote(row.Text("chart")), strings.Join(pb.Charts, ", "))
}

func readTolerance(row sheet.Row) (*float64, error) {
	tolerance, err := row.Number("tolerance")
	// It is relative too, so at 1 almost any number would match.
	if tolerance != nil && (*tolerance < 0 || *tolerance >= 1) {
		return nil, row.Errorf("tolerance is %s; it must be at least 0 and below 1, such as 0.01",
			sheet.Quote(row.Text("tolerance")))
	}
	return tolerance, err
}

func hasTag(task Task, tag string) bool {
	return slices.ContainsFunc(task.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
}

// splitAny cuts texts at any of the separators, and drops blanks and repeats.
func splitAny(texts []string, separators string) []string {
	var parts []string
	seen := map[string]bool{}
	for _, text := range texts {
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if part = strings.TrimSpace(part); part != "" && !seen[part] {
				seen[part] = true
				parts = append(parts, part)
			}
		}
	}
	return parts
}

func idOrNumber(id string, number int) string { return cmp.Or(id, strconv.Itoa(number)) }

// numberTasks gives every task a unique id. A generated id never takes one that the file gives to another task.
func (s *suiteReader) numberTasks() {
	owner := make(map[string]*pb.Task, len(s.Tasks))
	for _, task := range s.Tasks {
		if task.Id != "" && owner[task.Id] == nil {
			owner[task.Id] = task.Task
		}
	}
	var renamed []string
	copies := map[string]int{}
	for _, task := range s.Tasks {
		wanted := idOrNumber(task.Id, task.number)
		for task.Id = wanted; owner[task.Id] != nil && owner[task.Id] != task.Task; {
			copies[wanted]++
			task.Id = fmt.Sprintf("%s_%d", wanted, copies[wanted]+1)
		}
		owner[task.Id] = task.Task
		if task.Id != wanted {
			renamed = append(renamed,
				fmt.Sprintf("%s: repeated id %s; this task is now %s", task.Place, sheet.Quote(wanted), sheet.Quote(task.Id)))
		}
	}
	s.Warnings = append(s.Warnings, renamed[:min(len(renamed), maxListed)]...)
	if len(renamed) > maxListed {
		s.warn("%d more repeated ids were changed in the same way", len(renamed)-maxListed)
	}
}

func (s *Suite) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

const maxListed = 8

// abbreviate joins the first names of a list with commas, and counts the rest.
func abbreviate(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}
