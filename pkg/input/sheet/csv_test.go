package sheet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// pythonRow is a row as Python's csv module reads it, with the line that it starts on.
type pythonRow struct {
	Line  int
	Cells []string
}

const pythonReader = `
import csv, io, json, sys
files = []
for text in json.load(sys.stdin):
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=text[1], skipinitialspace=text[1] != "\t")
    rows, line = [], 1
    for cells in reader:
        rows.append({"Line": line, "Cells": [cell.strip().replace("\r\n", "\n") for cell in cells]})
        line = reader.line_num + 1
    files.append(rows[1:])
json.dump(files, sys.stdout)
`

// misquoted returns a file of the columns a, b and c that was saved properly, and then had quotes added or removed.
func misquoted(random *rand.Rand, slips int) string {
	separator := []string{",", ";", "\t", "|"}[random.IntN(4)]
	pieces := []string{"x", "yz", "é", " ", `"`, separator, "\n"}
	var body string
	for range 1 + random.IntN(4) {
		cells := make([]string, 3)
		for i := range cells {
			cells[i] = "w"
			for range random.IntN(4) {
				cells[i] += pieces[random.IntN(len(pieces))]
			}
			if strings.ContainsAny(cells[i], "\"\n"+separator) || random.IntN(2) == 0 {
				cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
			}
		}
		body += strings.Join(cells, separator) + "\n"
	}
	characters := []rune(body)
	for range slips {
		if at := random.IntN(len(characters)); characters[at] == '"' {
			characters = slices.Delete(characters, at, at+1)
		} else {
			characters = slices.Insert(characters, at, '"')
		}
	}
	text := "a" + separator + "b" + separator + "c\n" + string(characters)
	return strings.ReplaceAll(text, "\n", []string{"\n", "\r\n"}[random.IntN(2)])
}

// lineNamed returns the line that a place or a fault names.
func lineNamed(t *testing.T, text string) int {
	t.Helper()
	found := regexp.MustCompile(`^t\.csv, row (\d+)(?: \(line (\d+)\))?`).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("%q names no line", text)
	}
	row, _ := strconv.Atoi(found[1])
	line, _ := strconv.Atoi(found[2])
	return max(row, line)
}

func TestMisplacedQuotesAreReadAsPythonDoesOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 0))
	files := make([]string, 4000)
	for i := range files {
		files[i] = misquoted(random, i%4)
	}
	input, _ := json.Marshal(files)
	python := exec.CommandContext(t.Context(), "python3", "-c", pythonReader)
	python.Stdin = bytes.NewReader(input)
	output, err := python.Output()
	var expected [][]pythonRow
	if err != nil || json.Unmarshal(output, &expected) != nil || len(expected) != len(files) {
		t.Fatalf("python3: %v", err)
	}
	columns := []Column{{Name: "a", Required: true}, {Name: "b"}, {Name: "c"}}
	var agreed, strays, refused int
	for i, text := range files {
		want := map[int]string{}
		for _, row := range expected[i] {
			if cells := append(row.Cells, "", "", "")[:3]; strings.ContainsFunc(strings.Join(cells, ""), isAlphanumeric) {
				want[row.Line] = fmt.Sprintf("%q", cells)
			}
		}
		table, err := Parse("t.csv", []byte(text), columns)
		faults := usererr.Split(err)
		if table != nil {
			strays += len(table.Warnings)
			for _, row := range table.Rows {
				if row.Fault != nil {
					faults = append(faults, row.Fault)
					continue
				}
				line, got := lineNamed(t, row.Place), fmt.Sprintf("%q", []string{row.Text("a"), row.Text("b"), row.Text("c")})
				if got != want[line] {
					t.Fatalf("%q, line %d: read as %s, and by Python as %s", text, line, got, want[line])
				}
				delete(want, line)
				agreed++
			}
		}
		for _, fault := range faults {
			line := lineNamed(t, fault.Error())
			if i%4 == 0 || !slices.ContainsFunc(expected[i], func(row pythonRow) bool { return row.Line == line }) {
				t.Fatalf("%q: %v; the file is sound, or no row starts there", text, fault)
			}
			delete(want, line)
			refused++
		}
		if table != nil && len(want) > 0 {
			t.Fatalf("%q: rows are lost: %v", text, want)
		}
	}
	t.Logf("%d rows agree, %d of them with text after a closing quote; %d are refused", agreed, strays, refused)
	if strays < 100 || refused < 100 {
		t.Error("too few files had a quote that matters")
	}
}
