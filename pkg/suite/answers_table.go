package suite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/sheet"
	"github.com/masbench/masbench/pkg/usererr"
)

// The folded titles of a table of answers.
var (
	idNames       = []string{"task", "taskid", "questionid", "instanceid", "qid", "id", "no", "номер"}
	questionNames = []string{"question", "questiontext", "вопрос"}
	// queryNames leave it open whose query the column holds: other tools keep the reference under them.
	queryNames = []string{"sql", "sqlquery", "query", "запрос", "sqlзапрос"}

	// predictedNames are the usual ones, which make a header even with no other column.
	predictedNames = []string{"predictedsql", "predsql", "generatedsql", "generatedquery", "predictedquery"}
	// predictedName says that the column holds the answers.
	predictedName = regexp.MustCompile(
		`^(` + predictedWords + `)(sql|query|sqlquery)$|^(sql|query)(` + predictedWords + `)$`)
	// replyName is for a column that may hold the answers, or their results, or prose.
	replyName = regexp.MustCompile(`pred|generat|answer|response|output|completion|ответ`)
	goldName  = regexp.MustCompile(
		`gold|reference|expected|truth|correct|target|label|эталон|^(ref|gt|true)(sql|query)$`)
	// remarkName is for a column that only quotes a query.
	remarkName = regexp.MustCompile(`prompt|error|reason|message|hint|evidence|instruction|toks|note|comment`)

	holdsQuery = regexp.MustCompile("(?i)(^|[\n(\"`]|```sql)\\s*select\\s|:\\s*select\\s.*\\sfrom\\s|" +
		"^\\s*with\\s.*\\bas\\s*\\(")
)

const predictedWords = "pred|predict|predicted|prediction|gen|generated|model|llm|agent|candidate"

// A column whose name says nothing holds queries if one row in rareShare, or more, has one there.
const rareShare = 5

// sniffBytes is how far into a value the start of a query is looked for.
const sniffBytes = 256

func looksLikeQuery(value string) bool {
	head := value[:min(len(value), sniffBytes)]
	return strings.ContainsAny(head, " \n\t") && holdsQuery.MatchString(head)
}

func answerColumns() []sheet.Column {
	return []sheet.Column{
		{Name: "task", Also: idNames[1:]},
		{Name: "question", Also: questionNames[1:]},
		{Name: "database", Also: []string{"db", "db_name", "db_id"}},
		{Name: "sql", Also: slices.Concat(queryNames[1:], predictedNames), Required: true,
			Match: func(name string) bool {
				named := strings.Contains(name, "sql") || strings.Contains(name, "query") ||
					slices.Contains(queryNames, name)
				return (named || replyName.MatchString(name)) && !goldName.MatchString(name) &&
					!remarkName.MatchString(name)
			}},
		{Name: "other", Keep: looksLikeQuery, Match: func(name string) bool { return !remarkName.MatchString(name) }},
	}
}

// readTable reads a table whose rows name their tasks, or else one that has a row for each task.
func (r *answerReader) readTable(data []byte) error {
	table, err := sheet.Parse(r.path, data, answerColumns())
	if err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, table.Warnings...)
	title, err := r.chooseColumn(table)
	r.faults.Add(err)
	named := slices.ContainsFunc(table.Titles, namesTask)
	for _, row := range table.Rows {
		if r.faults.Add(row.Fault) {
			continue
		}
		e := entry{id: row.Text("task"), question: row.Text("question"), database: row.Text("database"),
			place: row.Place}
		var queries []string
		for own, value := range row.Fields("sql") {
			if sheet.Fold(own) == sheet.Fold(title) && !slices.Contains(queries, value) {
				e.sql, queries = value, append(queries, value)
			}
		}
		switch {
		case len(queries) > 1:
			r.faults.Add(row.Errorf("%s has two values; keep one", sheet.Quote(title)))
		case named && e.id == "" && e.question == "":
			r.faults.Add(row.Errorf("the answer names no task"))
		default:
			r.entries = append(r.entries, e)
		}
	}
	return nil
}

func namesTask(title string) bool {
	return slices.Contains(idNames, sheet.Fold(title)) || slices.Contains(questionNames, sheet.Fold(title))
}

// chooseColumn returns the title of the column that holds the answers. It fails where that is in doubt,
// and says which it is where other columns hold queries too.
func (r *answerReader) chooseColumn(table *sheet.Table) (string, error) {
	filled, withQueries, readable := map[string]bool{}, map[string]bool{}, map[string]bool{}
	unnamed := map[string]int{}
	for _, row := range table.Rows {
		if row.Fault != nil {
			continue
		}
		for title, value := range row.Fields("sql") {
			filled[title], readable[title], withQueries[title] = true, true, withQueries[title] || looksLikeQuery(value)
		}
		for title := range row.Fields("other") {
			unnamed[title]++
		}
	}
	for title, count := range unnamed {
		// A remark such as "select into" now and then does not make a column of queries.
		if count*rareShare >= len(table.Rows) {
			filled[title], withQueries[title] = true, true
		}
	}
	var predicted, possible, replies, gold []string
	seen := map[string]bool{}
	for _, title := range table.Titles {
		name := sheet.Fold(title)
		switch {
		case seen[name], remarkName.MatchString(name):
		case goldName.MatchString(name):
			if withQueries[title] {
				gold = append(gold, title)
			}
		case predictedName.MatchString(name), strings.HasPrefix(name, "pred") && withQueries[title]:
			predicted = append(predicted, title)
		// A column of replies that is all empty may be a model's that failed.
		case slices.Contains(queryNames, name), withQueries[title], replyName.MatchString(name) && !filled[title]:
			possible = append(possible, title)
		case replyName.MatchString(name):
			replies = append(replies, title)
		}
		seen[name] = true
	}
	best := predicted
	for _, next := range [][]string{possible, replies} {
		if len(best) == 0 {
			best = next
		}
	}
	switch {
	case len(best) == 0 && len(table.Titles) == 0:
		return "", nil // Every row has a fault.
	case len(best) == 0:
		return "", usererr.New(`%s: no column holds queries among %s; name that of the answers "sql"`, r.path,
			fewQuoted(table.Titles))
	case len(best) > 1 || filled[best[0]] && !readable[best[0]]:
		return "", usererr.New(`%s: which column holds the answers: %s? `+
			`Give that one, and no other, the name "predicted_sql"`, r.path, fewQuoted(best))
	}
	others := slices.DeleteFunc(slices.Concat(possible, gold), func(title string) bool { return title == best[0] })
	note := r.path + ": the answers are read from " + sheet.Quote(best[0])
	if len(others) > 0 {
		r.Notes = append(r.Notes, note+", not from "+fewQuoted(others))
	} else if !slices.Contains(queryNames, sheet.Fold(best[0])) {
		r.Notes = append(r.Notes, note)
	}
	return best[0], nil
}

func fewQuoted(titles []string) string {
	quoted := make([]string, len(titles))
	for i, title := range titles {
		quoted[i] = sheet.Quote(title)
	}
	return few(quoted)
}
