package sheet

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// The limits on a table.
const (
	MaxBytes   = 64 * MB
	MaxRows    = 100_000
	maxColumns = 1000
	// The header is among this many non-empty rows.
	maxTitleRows = 50
	// Records count also when they hold nothing that is read.
	maxRecords = 10 * MaxRows
	// What is read of a table: the values of one cell, those of all cells, and their text.
	maxListItems = 1000
	maxValues    = 2_000_000
	maxTextBytes = 128 * MB
)

// Column describes a column that the caller wants.
type Column struct {
	Name string
	// Other names for it. Where a file has several, Name wins, then the earliest of these.
	Also []string
	// A table without it is refused.
	Required bool
	// It may hold several values: a list, or numbered columns such as sql_1 and sql_2.
	Many bool
	// Like Many, and its other names add their values too.
	Merge bool
	// Match, if set, gives it each title whose folded name it accepts, its own too, unless an earlier column has it.
	// Row.Fields tells their values apart.
	Match func(name string) bool
	// Nested, with Match, also gives it as JSON text the objects and lists of several values in any column with Match.
	Nested bool
}

// Table holds the rows of a file that are not empty.
type Table struct {
	Rows []Row
	// All headings, and those that were not read, as the file spells them.
	Titles, Unread []string
	Warnings       []string
}

// Parse reads the wanted columns of a table file's bytes. A row that cannot be read is returned with its Fault.
// When the file cannot be read to its end, the error lists the faults up to there.
func Parse(path string, data []byte, columns []Column) (*Table, error) {
	b := newBuilder(path, columns)
	if err := b.parse(data); err != nil {
		return nil, usererr.Join(b.faults.Err(), err)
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
	rank  int
	title string
	// It is one of a column's own names.
	named bool
}

// builder gathers one table from any format.
type builder struct {
	path    string
	columns []Column
	byName  map[string]*heading
	bySpelt map[string]*heading
	// unread has each title that has been noted, and whether it is among the table's Unread.
	unread map[string]bool
	table  Table
	// How much has been read, for the limits.
	records, values, textBytes int
	faults                     Faults
}

func newBuilder(path string, columns []Column) *builder {
	b := &builder{
		path: path, columns: columns,
		byName: map[string]*heading{}, bySpelt: map[string]*heading{}, unread: map[string]bool{},
	}
	for i, column := range columns {
		for rank, name := range slices.Concat([]string{column.Name}, column.Also) {
			b.byName[NormalizeName(name)] = &heading{column: i, rank: rank, named: true}
		}
	}
	return b
}

// addFault stands in the place of a row that cannot be read.
func (b *builder) addFault(fault error) {
	b.records++
	if b.faults.Add(fault); !b.faults.Full() {
		b.table.Rows = append(b.table.Rows, Row{Fault: fault})
	}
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
	found := b.match(title)
	if len(b.bySpelt) < maxTitleRows*maxColumns {
		b.bySpelt[title] = found
	}
	return found
}

func (b *builder) match(title string) *heading {
	name := NormalizeName(title)
	found, ok := b.byName[name]
	if !ok {
		found, ok = b.byName[strings.TrimRight(name, "0123456789")]
		ok = ok && (b.columns[found.column].Many || b.columns[found.column].Merge)
	}
	if ok && b.columns[found.column].Match == nil {
		return found
	}
	column := slices.IndexFunc(b.columns, func(c Column) bool { return c.Match != nil && c.Match(name) })
	return &heading{column: column, title: strings.TrimSpace(title), named: ok}
}

func (b *builder) newRow(place string) Row {
	return Row{Place: place, columns: b.columns, cells: make([]cell, len(b.columns))}
}

// noteTitles adds the titles of a row's record to the table's.
func (b *builder) noteTitles(row Row, titles []string) {
	for _, title := range titles {
		unread, noted := b.unread[title]
		if unread || !noted && (len(b.unread) > maxColumns || NormalizeName(title) == "") {
			continue
		}
		if !noted {
			b.table.Titles = append(b.table.Titles, strings.TrimSpace(title))
		}
		if b.unread[title] = !row.reads(b.heading(title)); b.unread[title] {
			b.table.Unread = append(b.table.Unread, strings.TrimSpace(title))
		}
	}
}

// add keeps a row unless it is empty.
func (b *builder) add(row Row) {
	b.records++
	for _, c := range row.cells {
		b.values += len(c.values)
		for _, value := range c.values {
			b.textBytes += len(value)
		}
	}
	if !row.empty() {
		b.table.Rows = append(b.table.Rows, row)
	}
}

// checkSize returns an error once reading must stop.
func (b *builder) checkSize() error {
	switch {
	case b.faults.Full():
		return usererr.New("%s: not read past its first %d faults", b.path, maxFaults)
	case len(b.table.Rows) > MaxRows || b.records > maxRecords:
		return usererr.New("%s: more than the limit of %d rows", b.path, MaxRows)
	case len(b.unread) > maxColumns: // Each object of a JSON file may bring keys of its own.
		return errorAt(b.path, "%s", tooManyColumns)
	case b.values > maxValues || b.textBytes > maxTextBytes:
		return usererr.New("%s: more than the limit of %d values or %d MB of text", b.path, maxValues, maxTextBytes/MB)
	}
	return nil
}

// missing lists the required columns that none of the titles names.
func (b *builder) missing(titles []string) []Column {
	var missing []Column
	for i, column := range b.columns {
		if !column.Required {
			continue
		}
		// Match alone may accept a title above the header, such as "Model answers".
		if !slices.ContainsFunc(titles, func(title string) bool { return b.heading(title).column == i }) ||
			!slices.ContainsFunc(titles, func(title string) bool { return b.heading(title).named }) {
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
