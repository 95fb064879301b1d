package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// A category has at most maxDistinct values in the sample, none longer than maxValueCharacters.
	maxDistinct        = 20
	maxValueCharacters = 40
	maxExamples        = 8

	// Unless a column is plainly a category, a value is shown only if commonRows rows of the sample hold it, and only
	// if such values fill commonShare of the column. A reason may be free text, and must recur.
	commonRows, recurringRows = 10, 3
	commonShare               = 0.9

	// Each table gives its first rows, as many as keep the whole schema near sampleValues.
	sampleValues                 = 250_000
	minSampleRows, maxSampleRows = 100, 2000
	maxSampledColumns            = 100

	// Tables are sampled many to a query. A view, or a table of a batch that failed, gets a short try of its own
	// until singlesBudget is spent.
	batchTables   = 50
	batchBytes    = 40 << 10
	batchTimeout  = 2 * time.Second
	singleTimeout = 250 * time.Millisecond
	singlesBudget = 5 * time.Second
)

// samplesQuery takes a union of (table, values) rows. For each column with few values it returns them, commonest first,
// and how many rows hold each.
const samplesQuery = `
SELECT t, c, sum(n), json_agg(json_build_object('value', v, 'rows', n) ORDER BY n DESC, v) FILTER (WHERE v IS NOT NULL)
FROM (SELECT t, c, v, count(*) AS n
	FROM (SELECT t, generate_subscripts(vs, 1) AS c, unnest(vs) COLLATE "C" AS v FROM (%s) s(t, vs)) cells
	GROUP BY t, c, v) counted
GROUP BY t, c HAVING count(v) BETWEEN 1 AND %d`

// sample is a table with the columns that may give examples.
type sample struct {
	*relation
	candidates []*column
}

type sampler struct {
	query sqltool.QueryFunc
	rows  int
	// spent counts against singlesBudget.
	spent  time.Duration
	failed bool
}

func addExamples(query sqltool.QueryFunc, relations []*relation) error {
	var tables, views []sample
	columns := 0
	for _, r := range relations {
		s := sample{r, r.candidates()}
		switch {
		case len(s.candidates) == 0 || r.kind == "f": // A foreign table would be read from another server.
			continue
		case r.kind == "v":
			views = append(views, s)
		default:
			tables = append(tables, s)
		}
		columns += len(s.candidates)
	}
	s := sampler{query: query, rows: min(max(sampleValues/max(columns, 1), minSampleRows), maxSampleRows)}
	for len(tables) > 0 && s.spent < singlesBudget {
		n := s.batchSize(tables)
		if took, ok := s.run(tables[:n], batchTimeout); !ok {
			s.runEach(tables[:n])
			s.spent += took
		}
		tables = tables[n:]
	}
	if s.runEach(views); !s.failed {
		return nil
	}
	// A slow or locked table only goes without examples, but a lost connection must not pass for that.
	_, err := query("SELECT", sqltool.CatalogLimits(time.Minute))
	return err
}

func (r *relation) candidates() []*column {
	var found []*column
	for _, c := range r.columns {
		// A foreign key's values are another column's, and are shown or hidden there.
		if isText(c.typeName) && len(c.references) == 0 && len(found) < maxSampledColumns && !r.private(c) {
			found = append(found, c)
		}
	}
	return found
}

func isText(typeName string) bool {
	return typeName == "text" || typeName == "character varying" || typeName == "character" ||
		strings.HasSuffix(typeName, "citext")
}

func (s *sampler) batchSize(tables []sample) int {
	n, size := 1, len(s.selection(0, tables[0]))
	for ; n < min(len(tables), batchTables); n++ {
		if size += len(s.selection(n, tables[n])); size > batchBytes {
			break
		}
	}
	return n
}

func (s *sampler) selection(index int, table sample) string {
	values := make([]string, len(table.candidates))
	for i, c := range table.candidates {
		values[i] = fmt.Sprintf(`substr(%s::text, 1, %d) COLLATE "C"`, c.written, maxValueCharacters+1)
	}
	return fmt.Sprintf("(SELECT %d, ARRAY[%s] FROM %s LIMIT %d)", index, strings.Join(values, ","), table.written, s.rows)
}

func (s *sampler) runEach(samples []sample) {
	for i := 0; i < len(samples) && s.spent < singlesBudget; i++ {
		took, _ := s.run(samples[i:i+1], singleTimeout)
		s.spent += took
	}
}

func (s *sampler) run(samples []sample, timeout time.Duration) (took time.Duration, ok bool) {
	selections := make([]string, len(samples))
	for i, table := range samples {
		selections[i] = s.selection(i, table)
	}
	sql := fmt.Sprintf(samplesQuery, strings.Join(selections, " UNION ALL "), maxDistinct)
	result, err := s.query(sql, sqltool.CatalogLimits(timeout))
	s.failed = s.failed || err != nil
	for _, row := range result.Table.GetRows() {
		s.keep(samples, row)
	}
	return result.Working, err == nil
}

// frequency is a value, and the number of sampled rows that hold it.
type frequency struct {
	Value string
	Rows  int
}

// keep gives a column its examples, if its values look like categories and none looks private.
func (s *sampler) keep(samples []sample, row *pb.Row) {
	v := row.Texts()
	number := func(i int) int {
		n, _ := strconv.Atoi(v[i])
		return n
	}
	table, rows := samples[number(0)], number(2)
	c := table.candidates[number(1)-1]
	var found []frequency
	if json.Unmarshal([]byte(v[3]), &found) != nil || slices.ContainsFunc(found, unshowable) {
		return
	}
	values := table.showable(c, found)
	c.values = values[:min(len(values), maxExamples)]
	c.partial = len(c.values) < len(found) || rows == s.rows
	slices.Sort(c.values)
}

// showable returns the values that are categories and identify no one. No list of private words covers every language,
// so unless a column is known to be a category, only values that many rows share are shown.
func (r *relation) showable(c *column, found []frequency) (values []string) {
	least, share := commonRows, commonShare
	switch noun := mainNoun(r.name, c.name); {
	case c.listed || isCategory(noun):
		least = 1
	case reasons.in(noun):
		least, share = recurringRows, 0
	case r.joins():
		// A join repeats one person's row for each of their orders.
		return nil
	}
	var filled, shown int
	for _, f := range found {
		if filled += f.Rows; f.Rows >= least {
			values, shown = append(values, f.Value), shown+f.Rows
		}
	}
	if float64(shown) < share*float64(filled) {
		return nil
	}
	return values
}

// joins reports whether the relation is a view that reads several tables.
func (r *relation) joins() bool {
	tables := map[string]bool{}
	for _, s := range r.sources {
		if !s.inView {
			tables[s.table] = true
		}
	}
	return len(tables) > 1
}

func unshowable(f frequency) bool {
	return utf8.RuneCountInString(f.Value) > maxValueCharacters || strings.ContainsFunc(f.Value, unicode.IsControl) ||
		privateValue(f.Value)
}
