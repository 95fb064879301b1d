package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// Writable lists the extensions that Encode knows.
var Writable = []string{".csv", ".tsv", ".xlsx", ".jsonl"}

// Encode returns rows, of which the first is the header, in the format that the path's extension names.
func Encode(path string, rows [][]string) ([]byte, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".xlsx":
		return encodeWorkbook(path, rows)
	case ".jsonl":
		return encodeLines(rows)
	case ".tsv":
		return encodeDelimited(rows, '\t')
	}
	return encodeDelimited(rows, ',')
}

func encodeDelimited(rows [][]string, separator rune) ([]byte, error) {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	writer.Comma = separator
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			// A space keeps a spreadsheet from taking text for a formula, and reading trims it.
			if cells[i] = cell; strings.IndexAny(cell, "=+-@") == 0 {
				cells[i] = " " + cell
			}
		}
		if err := writer.Write(cells); err != nil {
			return nil, err
		}
	}
	writer.Flush()
	if bytes.ContainsFunc(out.Bytes(), func(r rune) bool { return r > '~' }) {
		return append([]byte("\ufeff"), out.Bytes()...), writer.Error() // Excel needs the mark to read UTF-8.
	}
	return out.Bytes(), writer.Error()
}

func encodeLines(rows [][]string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, row := range rows[1:] {
		object := map[string]string{}
		for i, cell := range row {
			if cell != "" {
				object[rows[0][i]] = cell
			}
		}
		if err := encoder.Encode(object); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func encodeWorkbook(path string, rows [][]string) ([]byte, error) {
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range rows {
		for j, cell := range row {
			// The library would cut it short.
			if len(utf16.Encode([]rune(cell))) > excelize.TotalCellChars {
				return nil, usererr.New("%s: %s in row %d is longer than the %d characters of a workbook's cell; "+
					"write a .csv", path, rows[0][j], i+1, excelize.TotalCellChars)
			}
		}
		start, err := excelize.CoordinatesToCellName(1, i+1)
		if err == nil {
			err = book.SetSheetRow(book.GetSheetName(0), start, &row)
		}
		if err != nil {
			return nil, err
		}
	}
	out, err := book.WriteToBuffer()
	return out.Bytes(), err
}
