package sheet

import (
	"fmt"
	"strings"
)

const quoteAdvice = `write a quote inside a quoted cell as ""`

func (b *tableReader) parseDelimited(text string) error {
	// The separator is the first that yields a header. Excel's "sep=;" line is skipped like any title row.
	separators := []byte{',', ';', '\t', '|'}
	grids := make([]grid, len(separators))
	for i, separator := range separators {
		grids[i] = delimited(b.path, text, separator)
	}
	found, err := b.withHeader(grids)
	if err != nil {
		return err
	}
	return b.readGrid(grids[found[0]], fmt.Sprintf("put a value that holds %q in double quotes", separators[found[0]]))
}

func delimited(path, text string, separator byte) grid {
	return func(yield func(record, error) bool) {
		s := splitter{rest: text, separator: separator}
		// A spreadsheet does not count the line ends within cells as rows.
		for row, line := 1, 1; s.rest != ""; row++ {
			if s.rest[0] == '\n' {
				s.rest, line = s.rest[1:], line+1
				continue
			}
			before := s.rest
			rec, fault := s.record()
			rec.file, rec.row, rec.line = path, row, line
			line += strings.Count(before[:len(before)-len(s.rest)], "\n")
			var err error
			if fault != "" {
				err = errorAt(rec.place(), "%s", fault)
			}
			if !yield(rec, err) || fault != "" {
				return
			}
		}
	}
}

// splitter cuts text into cells as spreadsheets and Python's csv module do: a cell's quotes end at the first one
// that is not doubled, and what follows, up to the separator, is plain text of that cell. encoding/csv either refuses
// such a cell or runs it into the next, and it has no bound on a record's cells.
type splitter struct {
	rest      string
	separator byte
	cells     []string
}

// record reads the next record, whose cells are valid until the next call. After a fault the rest cannot be read.
func (s *splitter) record() (rec record, fault string) {
	s.cells = s.cells[:0]
	for more := true; more; {
		if len(s.cells) == maxColumns {
			return rec, tooManyColumns
		}
		quoted, isQuoted, closed := s.quoted()
		var plain string
		plain, more = s.plain()
		strayQuote := isQuoted && strings.TrimSpace(plain) != ""
		// A stray quote on a later line has most likely closed a cell that swallowed the rows between.
		if !closed || strayQuote && strings.Contains(quoted, "\n") {
			return rec, fmt.Sprintf("cell %d opens a quote that does not close at its end; %s", len(s.cells)+1,
				quoteAdvice)
		}
		if s.cells = append(s.cells, quoted+plain); strayQuote && rec.strayQuote == 0 {
			rec.strayQuote = len(s.cells)
		}
	}
	rec.cells = s.cells
	return rec, ""
}

// quoted reads the part of a cell that is in quotes, if the cell starts with one. Spaces before it are dropped.
func (s *splitter) quoted() (text string, isQuoted, closed bool) {
	start := s.rest
	for s.separator != '\t' && start != "" && (start[0] == ' ' || start[0] == '\t') {
		start = start[1:]
	}
	body, isQuoted := strings.CutPrefix(start, `"`)
	if !isQuoted {
		return "", false, true
	}
	for end := 0; ; end += len(`""`) {
		next := strings.IndexByte(body[end:], '"')
		if next < 0 {
			s.rest = ""
			return "", true, false
		}
		if end += next; !strings.HasPrefix(body[end:], `""`) {
			s.rest = body[end+1:]
			return strings.ReplaceAll(body[:end], `""`, `"`), true, true
		}
	}
}

// plain reads through the next separator or line end, and reports whether the record has more cells.
func (s *splitter) plain() (text string, more bool) {
	for i := range len(s.rest) {
		if c := s.rest[i]; c == s.separator || c == '\n' {
			text, s.rest = s.rest[:i], s.rest[i+1:]
			return text, c != '\n'
		}
	}
	text, s.rest = s.rest, ""
	return text, false
}
