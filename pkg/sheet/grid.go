package sheet

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/usererr"
)

// record is a row of cells, before any header gives them a meaning.
type record struct {
	place string
	cells []string
	// width counts the empty cells at its end too.
	width int
}

// grid yields the records of a delimited file or a worksheet, from the top each time that it is ranged over.
type grid = iter.Seq2[record, error]

// filled drops empty records and the empty cells that end a record.
func filled(all grid) grid {
	return func(yield func(record, error) bool) {
		for rec, err := range all {
			if rec.width = len(rec.cells); rec.width > maxColumns {
				err = errorAt(rec.place, "more than the limit of %d columns", maxColumns)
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

// withHeader returns the grids that have a header near their top, or says what the likeliest header lacks.
func (b *builder) withHeader(grids []grid) ([]int, error) {
	var found []int
	var failure error
	best := -1
	for i, g := range grids {
		seen := 0
		for rec, err := range filled(g) {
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
				best, failure = known, errorAt(rec.place, "%s", describeMissing(missing, rec.cells))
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

func (b *builder) countKnown(titles []string) (count int) {
	for _, title := range titles {
		if b.heading(title).column >= 0 {
			count++
		}
	}
	return count
}

// readGrid reads the rows below the header. In a delimited file, a cell past the last column
// means that a separator split a value, so spill gives the advice for it. Elsewhere it is a side note,
// as it is where a spreadsheet has padded the header to the same width.
func (b *builder) readGrid(g grid, spill string) error {
	var header []string
	var width int
	for rec, err := range filled(g) {
		switch {
		case err != nil:
			return err
		case header == nil:
			if len(b.missing(rec.cells)) == 0 {
				header, width = rec.cells, rec.width
			}
		case slices.Equal(rec.cells, header): // files joined end to end
		case len(rec.cells) > len(header) && rec.width != width && spill != "":
			return errorAt(rec.place, "%d cells under a header of %d; %s", len(rec.cells), len(header), spill)
		default:
			if err := b.addRecord(header, rec); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) addRecord(header []string, rec record) error {
	row := b.newRow(rec.place)
	for i, title := range header {
		h := b.heading(title)
		if h.column < 0 {
			continue
		}
		var values []string
		if i < len(rec.cells) {
			values = b.columns[h.column].values(rec.cells[i])
		}
		if err := row.put(h, values...); err != nil {
			return err
		}
	}
	return b.add(row, header)
}

// values splits a cell that holds a JSON list, which is how data frames are saved.
func (c Column) values(text string) []string {
	if (c.Many || c.Merge) && strings.HasPrefix(text, "[") {
		var list []string
		if json.Unmarshal([]byte(text), &list) == nil {
			return list
		}
	}
	return []string{text}
}
