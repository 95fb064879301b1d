package suite

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/sheet"
)

// column is a column of a table of answers, with counts of what it holds.
type column struct {
	// name is the normalized title.
	title, name string
	// The fields that are not empty, in the order of their rows.
	fields []field
	// Of the filled fields, how many have letters, are several words, are one of the suite's questions,
	// have a query anywhere in them, begin as one, are one of the suite's references, and are not one plain text.
	filled, lettered, prose, questions, withQuery, queries, references, several int
}

type field struct {
	text string
	row  int
	// It is a JSON object or list, or the row has two values under this title.
	several bool
}

func (c *column) String() string { return sheet.Quote(c.title) }

// at returns the column's field in a row.
func (c *column) at(row int) field {
	byRow := func(f field, row int) int { return cmp.Compare(f.row, row) }
	if i, ok := slices.BinarySearchFunc(c.fields, row, byRow); ok {
		return c.fields[i]
	}
	return field{}
}

func isMajority(count, all int) bool { return 2*count > all }

func (c *column) holdsQuestions() bool { return isMajority(c.questions, c.filled) }

func (c *column) holdsReferences() bool { return isMajority(c.references, c.filled) }

// profileColumns counts what each column holds, except those titled as the task's id, question or database.
func (r *answerReader) profileColumns(titles []string, rows []sheet.Row) []*column {
	var columns []*column
	byName, byTitle := map[string]*column{}, map[string]*column{}
	find := func(title string) *column {
		if byTitle[title] == nil {
			name := sheet.NormalizeName(title)
			if byName[name] == nil {
				byName[name] = &column{title: title, name: name}
				columns = append(columns, byName[name])
			}
			byTitle[title] = byName[name]
		}
		return byTitle[title]
	}
	for _, title := range titles {
		if !namesTask(title) && !slices.Contains(databaseNames, sheet.NormalizeName(title)) {
			find(title)
		}
	}
	for i, row := range rows {
		for _, kind := range []string{"sql", "other", "nested"} {
			for title, text := range row.Fields(kind) {
				r.count(find(title), field{text: text, row: i, several: kind == "nested"})
			}
		}
	}
	return columns
}

// count adds a field to its column.
func (r *answerReader) count(c *column, f field) {
	if last := len(c.fields) - 1; last >= 0 && c.fields[last].row == f.row {
		c.fields[last].several = c.fields[last].several || c.fields[last].text != f.text
	} else {
		c.fields = append(c.fields, f)
	}
	add := func(count *int, holds bool) bool {
		if holds {
			*count++
		}
		return holds
	}
	c.filled++
	add(&c.several, f.several && refusalIn(f.text) == nil)
	add(&c.questions, r.names.isQuestion(f.text))
	if !add(&c.lettered, strings.ContainsFunc(f.text, unicode.IsLetter)) {
		return
	}
	add(&c.references, r.references.has(f.text))
	if add(&c.prose, strings.ContainsFunc(f.text, unicode.IsSpace)) {
		add(&c.withQuery, add(&c.queries, beginsAsQuery(f.text)) || quotesQuery(f.text))
	}
}

// beginsAsQuery looks only at the head of text, since matching a pattern is slow.
func beginsAsQuery(text string) bool { return startsQuery.MatchString(text[:min(len(text), 256)]) }

// quotesQuery reports whether a SELECT, anywhere in text, opens a line, a code fence, a bracket or quotes,
// follows a tag, or follows a colon and has a FROM.
func quotesQuery(text string) bool {
	text = strings.ToLower(text)
	lastFrom := strings.LastIndex(text, "from")
	for at := 0; ; {
		found := strings.Index(text[at:], "select")
		if found < 0 {
			return false
		}
		before := strings.TrimRight(text[at:at+found], " \t")
		if at += found + len("select"); at == len(text) || text[at] > ' ' {
			continue
		}
		opens := func(mark string) bool { return strings.HasSuffix(before, mark) }
		marks := []string{"\n", `\n`, "(", `"`, "`", "```sql", ">"}
		if slices.ContainsFunc(marks, opens) || opens(":") && lastFrom > at {
			return true
		}
	}
}

// referenceSet holds the hashes of a suite's references, both as they are written and expanded.
type referenceSet struct {
	seed   maphash.Seed
	hashes []uint64
}

func newReferenceSet(s *Suite) referenceSet {
	set := referenceSet{seed: maphash.MakeSeed()}
	for _, task := range s.Tasks {
		for _, sql := range slices.Concat(task.written, task.References) {
			set.hashes = append(set.hashes, set.hash(sql))
		}
	}
	slices.Sort(set.hashes)
	return set
}

func (set referenceSet) hash(sql string) uint64 {
	return maphash.String(set.seed, strings.TrimRight(normalizeText(sql), "; "))
}

// has ignores letter case, spacing, double quotes and a closing semicolon.
func (set referenceSet) has(sql string) bool {
	_, found := slices.BinarySearch(set.hashes, set.hash(sql))
	return found
}
