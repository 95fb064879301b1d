package sheet

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// record is a row of cells that has not been matched to a header.
type record struct {
	// file names the file, and the sheet where there are several.
	file string
	// line is 0 in a worksheet.
	row, line int
	cells     []string
	// width counts the empty cells at its end too.
	width int
	// strayQuote is the first cell, counted from 1, that has text after its closing quote.
	strayQuote int
}

func (r record) place() string {
	if r.line > r.row {
		return fmt.Sprintf("%s, row %d (line %d)", r.file, r.row, r.line)
	}
	return fmt.Sprintf("%s, row %d", r.file, r.row)
}

var tooManyColumns = fmt.Sprintf("more than the limit of %d columns", maxColumns)

// grid yields the records of a delimited file or a worksheet, from the top each time that it is ranged over.
type grid = iter.Seq2[record, error]

// nonEmpty drops empty records and the empty cells that end a record.
func nonEmpty(all grid) grid {
	return func(yield func(record, error) bool) {
		for rec, err := range all {
			if rec.width = len(rec.cells); rec.width > maxColumns {
				err = errorAt(rec.place(), "%s", tooManyColumns)
			}
			for len(rec.cells) > 0 && strings.TrimSpace(rec.cells[len(rec.cells)-1]) == "" {
				rec.cells = rec.cells[:len(rec.cells)-1]
			}
			if (err != nil || len(rec.cells) > 0) && !yield(rec, err) {
				return
			}
		}
	}
}

// withHeader returns the index of each grid that has a header near its top. If none has, the error says which columns
// the likeliest header lacks.
func (b *tableReader) withHeader(grids []grid) ([]int, error) {
	var found []int
	var failure error
	best := -1
	for i, g := range grids {
		seen := 0
		for rec, err := range nonEmpty(g) {
			if seen++; err != nil || seen > maxTitleRows {
				if failure == nil {
					failure = err
				}
				break
			}
			missing := b.missing(rec.cells)
			if len(missing) == 0 {
				found = append(found, i)
				break
			}
			if known := b.countKnown(rec.cells); known > best {
				best, failure = known, errorAt(rec.place(), "%s", describeMissing(missing, rec.cells))
			}
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case failure == nil:
		return nil, usererr.New("%s: the file is empty", b.path)
	}
	return nil, failure
}

func (b *tableReader) countKnown(titles []string) (count int) {
	for _, title := range titles {
		if b.heading(title).named {
			count++
		}
	}
	return count
}

// readGrid reads the rows below the header. A cell past the last column is an error that ends in extraCellAdvice, since
// a separator has probably split a value. It is ignored if extraCellAdvice is empty, or if a spreadsheet has padded the
// header to the same width.
func (b *tableReader) readGrid(g grid, extraCellAdvice string) error {
	var header record
	var headings []*heading
	for rec, err := range nonEmpty(g) {
		switch {
		case err != nil:
			return err
		case headings == nil:
			if len(b.missing(rec.cells)) == 0 {
				header = rec
				header.cells = slices.Clone(rec.cells)
				headings = b.readHeader(header.cells)
			}
		case slices.Equal(rec.cells, header.cells): // files joined end to end
		case rec.strayQuote > 0 && rec.width != header.width && rec.width != len(header.cells):
			b.addFault(errorAt(rec.place(), "cell %d opens a quote that does not close at its end, "+
				"which leaves %d cells under a header of %d; %s",
				rec.strayQuote, rec.width, len(header.cells), quoteAdvice))
		case len(rec.cells) > len(header.cells) && rec.width != header.width && extraCellAdvice != "":
			b.addFault(errorAt(rec.place(), "%d cells under a header of %d; %s", len(rec.cells), len(header.cells),
				extraCellAdvice))
		default:
			b.addRecord(headings, rec)
		}
		if err := b.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

// readHeader returns the heading of each title. Of two titles for one column, the lower-ranking name gets column -1.
func (b *tableReader) readHeader(titles []string) []*heading {
	headings, probe := make([]*heading, len(titles)), b.newRow("")
	for i, title := range titles {
		if headings[i] = b.heading(title); headings[i].column >= 0 {
			_ = probe.put(headings[i]) // With no value it cannot fail.
		}
	}
	b.addTitles(probe, titles)
	for i, h := range headings {
		if !probe.reads(h) {
			headings[i] = &heading{column: -1}
		}
	}
	return headings
}

func (b *tableReader) addRecord(headings []*heading, rec record) {
	row := b.newRow(rec.place())
	for i, text := range rec.cells[:min(len(rec.cells), len(headings))] {
		if h := headings[i]; h.column >= 0 {
			if err := row.put(h, b.columns[h.column].values(text)...); err != nil {
				b.addFault(err)
				return
			}
		}
	}
	if rec.strayQuote > 0 && len(b.table.Warnings) < maxFaults {
		b.table.Warnings = append(b.table.Warnings, fmt.Sprintf(
			"%s: cell %d has text after its closing quote, and is read as %s; %s",
			row.Place, rec.strayQuote, Quote(rec.cells[min(rec.strayQuote, len(rec.cells))-1]), quoteAdvice))
	}
	b.add(row)
}

// values splits a cell that holds a JSON list, which is how data frames are saved.
func (c Column) values(text string) []string {
	if (c.Many || c.Merge) && strings.HasPrefix(strings.TrimSpace(text), "[") {
		if list, ok := jsonTexts(text); ok {
			return list
		}
	}
	return []string{text}
}
