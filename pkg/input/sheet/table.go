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
	// maxRecords also counts records that have nothing in the wanted columns.
	maxRecords = 10 * MaxRows
	// The limits on the values in one cell, the values in all cells, and their bytes.
	maxListItems = 1000
	maxValues    = 2_000_000
	maxTextBytes = 128 * MB
)

// Column describes a column that the caller wants.
type Column struct {
	Name string
	// Other names for it. Where a file has several, Name wins, then the earliest of these.
	Also []string
	// A table without it is refused, unless it has the column that Unless names.
	Required bool
	Unless   string
	// Unread leaves it empty in every row, and its title among those that are not read.
	Unread bool
	// It may hold several values: a list, or numbered columns such as sql_1 and sql_2.
	Many bool
	// Like Many, and its other names add their values too.
	Merge bool
	// Match, if set, makes this a catch-all for every title whose normalized name it accepts, unless an earlier column
	// takes that title. Row.Fields returns each value with its title.
	Match func(name string) bool
	// Nested, with Match, makes this the column that receives, as JSON text, each object or list of several values that is
	// found under any column with Match.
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
	b := newTableReader(path, columns)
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
	// The position of the title among the column's names. The lowest wins.
	rank  int
	title string
	// The title is the column's Name or in its Also, and was not only accepted by Match.
	named bool
}

// tableReader builds a Table from a file of any format.
type tableReader struct {
	path    string
	columns []Column
	byName  map[string]*heading
	byTitle map[string]*heading
	// unread has each title seen so far, and whether it is among the table's Unread.
	unread map[string]bool
	table  Table
	// How much has been read, for the limits.
	records, values, textBytes int
	faults                     Faults
}

func newTableReader(path string, columns []Column) *tableReader {
	b := &tableReader{
		path: path, columns: columns,
		byName: map[string]*heading{}, byTitle: map[string]*heading{}, unread: map[string]bool{},
	}
	for i, column := range columns {
		if column.Unread {
			continue
		}
		for rank, name := range slices.Concat([]string{column.Name}, column.Also) {
			b.byName[NormalizeName(name)] = &heading{column: i, rank: rank, named: true}
		}
	}
	return b
}

// addFault adds a row that holds only the reason why it cannot be read.
func (b *tableReader) addFault(fault error) {
	b.records++
	if b.faults.Add(fault); !b.faults.Full() {
		b.table.Rows = append(b.table.Rows, Row{Fault: fault})
	}
}

func (b *tableReader) parse(data []byte) error {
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
func (b *tableReader) heading(title string) *heading {
	if known, ok := b.byTitle[title]; ok {
		return known
	}
	found := b.match(title)
	if len(b.byTitle) < maxTitleRows*maxColumns {
		b.byTitle[title] = found
	}
	return found
}

func (b *tableReader) match(title string) *heading {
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

func (b *tableReader) newRow(place string) Row {
	return Row{Place: place, columns: b.columns, cells: make([]cell, len(b.columns))}
}

// addTitles adds the titles of a row's record to the table's.
func (b *tableReader) addTitles(row Row, titles []string) {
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
func (b *tableReader) add(row Row) {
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
func (b *tableReader) checkSize() error {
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
func (b *tableReader) missing(titles []string) []Column {
	var missing []Column
	for i, column := range b.columns {
		excuses := func(title string) bool { return b.heading(title).named && NormalizeName(title) == column.Unless }
		if !column.Required || slices.ContainsFunc(titles, excuses) {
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
