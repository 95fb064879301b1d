package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

func (b *builder) parseDelimited(text string) error {
	// The header tells the separator, so Excel's "sep=;" line is just a title above it.
	separators := []rune{',', ';', '\t', '|'}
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

func delimited(path, text string, separator rune) grid {
	return func(yield func(record, error) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		// SQL typed into a cell has bare quotes around names. quotedProperly catches what this lets through.
		reader.LazyQuotes = true
		lines := lineCursor{text: text, line: 1}
		wrapped := 0 // line ends within cells, which a spreadsheet does not count as rows
		for {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(record{}, FileError(path, err))
				return
			}
			line, _ := reader.FieldPos(0)
			rec := record{place: fmt.Sprintf("%s, row %d", path, line-wrapped), cells: cells}
			if wrapped > 0 {
				rec.place += fmt.Sprintf(" (line %d)", line)
			}
			for i, cell := range cells {
				if !quotedProperly(lines.from(reader.FieldPos(i)), cell) {
					err = errorAt(rec.place, `cell %d opens a quote that does not close at its end; write a quote inside a quoted cell as ""`, i+1)
				}
				wrapped += strings.Count(cell, "\n")
			}
			if !yield(rec, err) {
				return
			}
		}
	}
}

// quotedProperly reports whether a cell, read from the start of source, ends where its author meant it to.
func quotedProperly(source, cell string) bool {
	rest, quoted := strings.CutPrefix(source, `"`)
	if !quoted || strings.HasPrefix(rest, strings.ReplaceAll(cell, `"`, `""`)+`"`) {
		return true
	}
	// Files edited by hand, Defog's among them, have pairs of quotes that were not doubled.
	return strings.HasPrefix(rest, cell+`"`) && strings.Count(cell, `"`)%2 == 0 && !strings.Contains(cell, "\n")
}

// lineCursor walks forward through a text's lines.
type lineCursor struct {
	text         string
	line, offset int
}

// from returns the text from a line and a byte column, both counted from 1.
func (c *lineCursor) from(line, column int) string {
	for ; c.line < line; c.line++ {
		c.offset += strings.IndexByte(c.text[c.offset:], '\n') + 1
	}
	return c.text[min(c.offset+column-1, len(c.text)):]
}

// lineAt returns the number of the line that holds a byte.
func (c *lineCursor) lineAt(offset int) int {
	if offset = min(offset, len(c.text)); offset > c.offset {
		c.line += strings.Count(c.text[c.offset:offset], "\n")
		c.offset = offset
	}
	return c.line
}
