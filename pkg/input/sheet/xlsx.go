package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// The limits on a workbook after unzipping. excelize takes time for each XML element, and holds in memory all that
// are outside the sheets, such as shared texts and styles. A cell is two elements.
const (
	maxUnpacked     = 128 * MB
	maxElements     = 4_000_000
	maxHeldElements = 2_000_000
)

func (b *tableReader) parseWorkbook(data []byte) error {
	if all, held := countElements(data); all > maxElements || held > maxHeldElements {
		return usererr.New("%s: more than the limit of about %d cells; save the table alone, or as CSV", b.path,
			maxElements/2)
	}
	// With equal limits nothing is unpacked to temporary files. Raw values are not rounded for display.
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked, RawCellValue: true})
	if err != nil {
		return usererr.New("%s: not an xlsx workbook of at most %d MB unpacked: %v", b.path, maxUnpacked/MB, err)
	}
	defer book.Close()
	if !wellFormed(book) {
		return usererr.New("%s: the workbook is damaged; open it in a spreadsheet and save it again", b.path)
	}
	var names []string
	var grids []grid
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); visible {
			names, grids = append(names, name), append(grids, worksheet(b.path, book, name))
		}
	}
	if len(grids) == 0 {
		return usererr.New("%s: not an xlsx workbook with a visible sheet; save it as xlsx or CSV", b.path)
	}
	found, err := b.withHeader(grids)
	if err != nil {
		return err
	}
	if len(found) > 1 {
		return usererr.New("%s: sheets %s and %s both hold such a table; hide or remove one",
			b.path, Quote(names[found[0]]), Quote(names[found[1]]))
	}
	return b.readGrid(grids[found[0]], "")
}

// countElements counts a workbook's XML elements, and those outside its sheets. It leaves errors for excelize to find.
func countElements(data []byte) (all, held int) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return 0, 0
	}
	bytesLeft := int64(maxUnpacked)
	for _, file := range archive.File {
		part, err := file.Open()
		if err != nil {
			continue
		}
		var tags tagCounter
		size, _ := io.CopyN(&tags, part, bytesLeft)
		_ = part.Close()
		if bytesLeft -= size; strings.HasPrefix(file.Name, "xl/media/") { // pictures
			continue
		}
		if all += int(tags); !strings.HasPrefix(file.Name, "xl/worksheets/") {
			held += int(tags)
		}
	}
	return all, held
}

// tagCounter counts the opening tags that are written to it, give or take one for each write.
type tagCounter int

func (c *tagCounter) Write(text []byte) (int, error) {
	*c += tagCounter(bytes.Count(text, []byte("<")) - bytes.Count(text, []byte("</")))
	return len(text), nil
}

// wellFormed checks the sheets' XML, since excelize takes a syntax error for the end of a sheet.
func wellFormed(book *excelize.File) bool {
	for name, part := range book.Pkg.Range {
		path, _ := name.(string)
		data, _ := part.([]byte)
		if !strings.HasPrefix(path, "xl/worksheets/") || !strings.HasSuffix(path, ".xml") {
			continue
		}
		var err error
		for decoder := xml.NewDecoder(bytes.NewReader(data)); err == nil; {
			_, err = decoder.Token()
		}
		if errors.As(err, new(*xml.SyntaxError)) {
			return false
		}
	}
	return true
}

// shortenFloats shortens the 17 digits in which Excel stores a fraction: it saves 1.1 as 1.1000000000000001.
func shortenFloats(cells []string) []string {
	for i, cell := range cells {
		if len(cell) <= 17 || !strings.Contains(cell, ".") {
			continue
		}
		if value, err := strconv.ParseFloat(cell, 64); err == nil && strconv.FormatFloat(value, 'g', 17, 64) == cell {
			cells[i] = strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return cells
}

func worksheet(path string, book *excelize.File, name string) grid {
	where := path
	if book.SheetCount > 1 {
		where += ", sheet " + Quote(name)
	}
	return func(yield func(record, error) bool) {
		rows, err := book.Rows(name)
		if err != nil {
			yield(record{}, FileError(where, err))
			return
		}
		defer rows.Close()
		for number := 1; rows.Next(); number++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			if len(cells) == 0 && err == nil {
				continue
			}
			rec := record{file: where, row: number, cells: shortenFloats(cells)}
			if err != nil {
				err = FileError(rec.place(), err)
			}
			if !yield(rec, err) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(record{}, FileError(where, err))
		}
	}
}
