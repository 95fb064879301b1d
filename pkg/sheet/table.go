package sheet

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/usererr"
)

// The limits on a table.
const (
	MaxBytes   = 64 * MB
	MaxRows    = 100_000
	maxColumns = 1000
	// The header is among this many non-empty rows.
	maxTitleRows = 50
)

// Column describes a column that the caller wants.
type Column struct {
	Name string
	// Other names for it. Where a file has several, Name wins, then the earliest of these.
	Also []string
	// Names that win even over Name.
	Prefer []string
	// A table without it is refused.
	Required bool
	// It may hold several values: a list, or numbered columns such as sql_1 and sql_2.
	Many bool
	// Like Many, and its other names add their values too.
	Merge bool
}

// Table holds the rows of a file that are not empty.
type Table struct {
	Rows []Row
	// Headings that were not read, as the file spells them.
	Unread []string
}

// Read reads the wanted columns of a table file.
func Read(path string, columns []Column) (*Table, error) {
	data, err := ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, columns)
}

// Parse is Read for a file's bytes.
func Parse(path string, data []byte, columns []Column) (*Table, error) {
	b := newBuilder(path, columns)
	if err := b.parse(data); err != nil {
		return nil, err
	}
	if len(b.table.Rows) == 0 {
		return nil, usererr.New("%s: the table has no rows", path)
	}
	return &b.table, nil
}

// heading is a column's title in a file.
type heading struct {
	// Index of the wanted column that it names, or -1.
	column int
	// Lower for a better name.
	rank int
}

// builder gathers one table from any format.
type builder struct {
	path     string
	columns  []Column
	byName   map[string]*heading
	bySpelt  map[string]*heading
	reported map[string]bool
	table    Table
}

func newBuilder(path string, columns []Column) *builder {
	b := &builder{path: path, columns: columns, byName: map[string]*heading{}, bySpelt: map[string]*heading{}, reported: map[string]bool{}}
	for i, column := range columns {
		for rank, name := range slices.Concat(column.Prefer, []string{column.Name}, column.Also) {
			b.byName[Fold(name)] = &heading{column: i, rank: rank}
		}
	}
	return b
}

func (b *builder) parse(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return b.parseWorkbook(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return usererr.New("%s: an old or password-protected Excel file; save it as plain xlsx or CSV", b.path)
	}
	text, err := Decode(b.path, data)
	if err != nil {
		return err
	}
	start, kind := strings.TrimSpace(text), strings.ToLower(filepath.Ext(b.path))
	switch {
	case start == "":
		return usererr.New("%s: the file is empty", b.path)
	case strings.Contains(kind, "json"), kind != ".csv" && kind != ".tsv" && strings.ContainsAny(start[:1], "[{"):
		return b.parseJSON(text)
	}
	return b.parseDelimited(text)
}

// heading finds the wanted column that a title names.
func (b *builder) heading(title string) *heading {
	if known, ok := b.bySpelt[title]; ok {
		return known
	}
	name := Fold(title)
	found, ok := b.byName[name]
	if !ok {
		found, ok = b.byName[strings.TrimRight(name, "0123456789")]
		if !ok || !b.columns[found.column].Many && !b.columns[found.column].Merge {
			found = &heading{column: -1}
		}
	}
	b.bySpelt[title] = found
	return found
}

func (b *builder) newRow(place string) Row {
	return Row{Place: place, columns: b.columns, cells: make([]cell, len(b.columns))}
}

// add keeps a row whose record had these titles.
func (b *builder) add(row Row, titles []string) error {
	for _, title := range titles {
		h := b.heading(title)
		unread := h.column < 0 || !b.columns[h.column].Merge && row.cells[h.column].from.rank != h.rank
		if unread && !b.reported[title] && len(b.table.Unread) < maxColumns && Fold(title) != "" {
			b.reported[title] = true
			b.table.Unread = append(b.table.Unread, strings.TrimSpace(title))
		}
	}
	if row.empty() {
		return nil
	}
	if len(b.table.Rows) == MaxRows {
		return usererr.New("%s: more than the limit of %d rows", b.path, MaxRows)
	}
	b.table.Rows = append(b.table.Rows, row)
	return nil
}

// missing lists the required columns that none of the titles names.
func (b *builder) missing(titles []string) []Column {
	var missing []Column
	for i, column := range b.columns {
		if column.Required && !slices.ContainsFunc(titles, func(title string) bool { return b.heading(title).column == i }) {
			missing = append(missing, column)
		}
	}
	return missing
}

func describeMissing(missing []Column, titles []string) string {
	var wanted, seen []string
	for _, column := range missing {
		wanted = append(wanted, fmt.Sprintf("%q", column.Name))
	}
	for _, title := range titles[:min(len(titles), 8)] {
		seen = append(seen, Quote(title))
	}
	return fmt.Sprintf("no column named %s among %s", strings.Join(wanted, " or "), strings.Join(seen, ", "))
}
