package suite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// Normalized titles that mark a column as a model's queries, or as references.
var (
	predictedName = regexp.MustCompile(
		`^(` + predictedWords + `)(sql|query|sqlquery)$|^(sql|query)(` + predictedWords + `)$`)
	goldName = regexp.MustCompile(`^(sql|query)?(gold|golden|reference|ref|expected|groundtruth|truth|gt|true|correct|` +
		`target|label|эталон)(sql|query|sqlquery|answer|output)?$`)
)

const predictedWords = "pred|predict|predicted|prediction|gen|generated|model|llm|agent|candidate"

// suggestsReplies reports whether a title suggests a model's output: queries, their results or prose.
func suggestsReplies(name string) bool {
	return slices.ContainsFunc([]string{"pred", "generat", "answer", "response", "output", "completion", "ответ"},
		func(word string) bool { return strings.Contains(name, word) })
}

// holdsQueries requires a query in one row of five, since a column of remarks may quote one now and then.
func (c *column) holdsQueries(rows int) bool {
	return c.withQuery*5 >= rows || c.holdsReferences() || slices.Contains(queryNames, c.name) && c.several == 0
}

// mayHoldFailures reports whether a column with no queries may hold the replies of a model that always failed.
func (c *column) mayHoldFailures() bool {
	return c.filled == 0 || c.prose > 0 || c.lettered > 0 && suggestsReplies(c.name)
}

// chooseColumn returns the column that holds the answers, or an error if that is ambiguous.
func (r *answerReader) chooseColumn(columns []*column, rows int) (*column, error) {
	var marked, queries, copies, doubtful []*column
	for _, c := range columns {
		holds := c.holdsQueries(rows)
		switch {
		case predictedName.MatchString(c.name), strings.HasPrefix(c.name, "pred") && holds:
			marked = append(marked, c)
		case goldName.MatchString(c.name):
			if holds && !c.holdsReferences() && !r.titles[c.name] { // Named as references, but not this suite's.
				doubtful = append(doubtful, c)
			}
		case c.holdsReferences():
			copies = append(copies, c)
		case holds, c.filled == 0 && suggestsReplies(c.name):
			queries = append(queries, c)
		case c.mayHoldFailures() && !r.titles[c.name]: // The suite's own columns come along with its references.
			doubtful = append(doubtful, c)
		}
	}
	possible := slices.Concat(copies, queries)
	switch {
	case len(marked) > 0:
		possible = marked
	case len(queries) == 1 && len(copies) == 1 && isMajority(queries[0].queries, queries[0].filled):
		possible = queries
	case len(queries) == 0 && len(copies) > 0:
		possible = slices.Concat(copies, doubtful)
	case len(possible) == 0:
		possible = slices.DeleteFunc(doubtful, func(c *column) bool {
			return !suggestsReplies(c.name) || goldName.MatchString(c.name)
		})
	}
	switch len(possible) {
	case 0:
		return nil, usererr.New(`%s: no column holds answers among %s; name theirs "sql"`, r.path, listColumns(columns))
	case 1:
		return possible[0], nil
	}
	var cause string
	if len(marked) == 0 && len(copies) > 0 {
		cause = "The suite's own references are in " + listColumns(copies) + ". "
	}
	return nil, usererr.New(`%s: which column holds the answers: %s? %sGive that of the answers, and no other, `+
		`the name "predicted_sql"`, r.path, listColumns(possible), cause)
}

// noteColumn says which column the answers are read from, and which others hold queries.
func (r *answerReader) noteColumn(answers *column, columns []*column, rows int) {
	note := r.path + ": the answers are read from " + answers.String()
	others := slices.DeleteFunc(slices.Clone(columns),
		func(c *column) bool { return c == answers || !c.holdsQueries(rows) })
	if len(others) > 0 {
		note += ", not from " + listColumns(others)
	}
	r.Notes = append(r.Notes, note)
}

func listColumns(columns []*column) string {
	titles := make([]string, len(columns))
	for i, c := range columns {
		titles[i] = c.String()
	}
	return abbreviate(titles)
}
