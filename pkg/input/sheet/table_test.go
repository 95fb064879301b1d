package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/masbench/masbench/pkg/input/usererr"
)

func testColumns() []Column {
	return []Column{
		{Name: "id"}, {Name: "question", Required: true}, {Name: "sql", Required: true, Many: true, Also: []string{"query"}},
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if !usererr.Is(err) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line for the user with %q", err, text)
	}
}

// faultsOf returns what is wrong with a table or with its rows.
func faultsOf(name, text string) error {
	table, err := Parse(name, []byte(text), testColumns())
	if err != nil {
		return err
	}
	var faults Faults
	for _, row := range table.Rows {
		faults.Add(row.Fault)
	}
	return faults.Err()
}

// workbook saves each list of rows as a sheet.
func workbook(t *testing.T, sheets ...[][]any) string {
	t.Helper()
	book := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		if _, err := book.NewSheet(name); err != nil {
			t.Fatal(err)
		}
		for j, row := range rows {
			if err := book.SetSheetRow(name, fmt.Sprint("B", j+1), &row); err != nil {
				t.Fatal(err)
			}
		}
	}
	var out strings.Builder
	if err := book.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// damaged breaks the XML of a workbook's third row.
func damaged(t *testing.T, book string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	if err != nil {
		t.Fatal(err)
	}
	parts := fstest.MapFS{}
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		parts[file.Name] = &fstest.MapFile{Data: bytes.Replace(data, []byte(`<row r="3"`), []byte(`< <row r="3"`), 1)}
	}
	var out strings.Builder
	writer := zip.NewWriter(&out)
	if err := errors.Join(writer.AddFS(parts), writer.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const clean = "id,question,sql\n1,\"Где, когда?\",\"SELECT \"\"a\"\"\nFROM t;\"\n2,Why?,SELECT 2\n"
	const objects = `{"id": 1, "question": "Где, когда?", "sql": "SELECT \"a\"\r\nFROM t;"}%s{"ID": "2", "Question": ` +
		`"Why?", "query": ["SELECT 2"], "sql": {}}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := [][]string{{"1", "Где, когда?", "SELECT \"a\"\nFROM t;"}, {"2", "Why?", "SELECT 2"}}
	for name, text := range map[string]string{
		"clean.csv":   clean,
		"windows.csv": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"mac.csv":     strings.ReplaceAll(clean, "\n", "\r"),
		"utf16.txt":   utf16,
		"semicolon.csv": "sep=;\n[Draft] Questions, March;;\n;;\nID; Question ;SQL;\n1;Где, когда?;\"SELECT \"\"a\"\"\n" +
			"FROM t;\";\n\n-;-;-\n2;Why?;SELECT 2",
		"tabs.tsv":     "\tquery\tquestion\tid\n0\t\"SELECT \"\"a\"\"\nFROM t;\"\tГде, когда?\t1\n\tSELECT 2\tWhy?\t2\n",
		"notes.csv":    "id,question,sql,,\n1,\"Где, когда?\",\"SELECT \"\"a\"\"\nFROM t;\",,ask again\n2,Why?,SELECT 2,,\n",
		"joined.csv":   strings.Replace(clean, "\n2,", "\nid,question,sql\n2, ", 1),
		"list.json":    "\ufeff[" + fmt.Sprintf(objects, ",\n") + "]",
		"wrapped.json": `{"version": 2, "data": [` + fmt.Sprintf(objects, ",") + "]}",
		"lines.txt":    fmt.Sprintf(objects, "\r\n\r\n{}\n"),
		"book.xlsx": workbook(t, [][]any{{"Read me"}},
			[][]any{{"Title"}, {}, {"Id", "QUESTION", "Query"}, {1, want[0][1], want[0][2], nil, "a note"}, {}, {
				2.0, "Why? ", "SELECT 2",
			}}),
	} {
		table, err := Parse(name, []byte(text), testColumns())
		if err != nil {
			t.Error(err)
			continue
		}
		var got [][]string
		for _, row := range table.Rows {
			got = append(got, []string{row.Text("id"), row.Text("question"), row.Text("sql")})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestCells(t *testing.T) {
	for text, want := range map[string][]string{
		"question,sql\nq,SELECT \"a\" FROM t":             {`SELECT "a" FROM t`},
		"question,sql\nq,\"SELECT a, b\" FROM t":          {`SELECT a, b FROM t`},
		"question,sql 1,SQL_2,sql3\nq,a,,c":               {"a", "c"},
		"question,sql\nq,\"[\"\"a\"\", \"\"b\"\"]\"":      {"a", "b"},
		"question,query,sql\nq,not read even as a spare,": nil,
	} {
		table, err := Parse("t.csv", []byte(text), testColumns())
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, table.Rows[0].List("sql")); diff != "" || (want == nil) != (len(table.Unread) == 1) {
			t.Errorf("%q: %s, unread %q", text, diff, table.Unread)
		}
	}
}

func TestWorkbookFractionsReadAsTyped(t *testing.T) {
	for stored, want := range map[string]string{
		"1.1000000000000001": "1.1", "2.2999999999999998": "2.3", "1.1000000000000000": "1.1000000000000000",
	} {
		table, err := Parse("t.xlsx", []byte(workbook(t, [][]any{{"id", "question", "sql"}, {stored, "q", "s"}})),
			testColumns())
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Rows[0].Text("id"); got != want {
			t.Errorf("%s is read as %s, want %s", stored, got, want)
		}
	}
}

func TestRecordOfOnlyObjectsIsNotSkipped(t *testing.T) {
	for _, text := range []string{
		`{"question": {"0": "q"}, "sql": {"0": "s"}}`,
		`[{"question": "q", "sql": "s"}, {"task": {"question": "q", "sql": "s"}}]`,
	} {
		wantError(t, faultsOf("t.json", text), "t.json, line 1: this object holds only other objects")
	}
}

func TestRefusals(t *testing.T) {
	rows := [][]any{{"question", "sql"}, {"q", "s"}}
	for _, c := range [][3]string{
		{"t.csv", "Title\nquestion;sqll\nq;s", `t.csv, row 2: no column named "sql" among "question", "sqll"`},
		{"t.csv", "question,sql\nq,\"a\nb\"\n\nq,SELECT a, b", `t.csv, row 4 (line 5): 3 cells under a header of 2; ` +
			`put a value that holds ','`},
		{"t.csv", "question,sql\nq,\"SELECT 1\nq,s\n", "row 2: cell 2 opens a quote"},
		{"t.csv", "question,sql,id\n\"q,\"SELECT 1\",7\n", "row 2: cell 1 opens a quote"},
		{"t.csv", "question,sql\nq,\"SELECT \"a\" FROM t, u\"", "row 2: cell 2 opens a quote"},
		{"t.csv", "question,sql\nq,\"s\nq,\"s\"\n", "row 2: cell 2 opens a quote"},
		{"t.csv", "question,sql,Question\nq,s,other", "row 2: question has two values"},
		{"t.csv", "question,sql\ncaf\xe9,s", "t.csv, line 2: not UTF-8"},
		{"t.csv", "q\x00u\x00", "line 1: not UTF-8"},
		{"t.csv", " \n", "is empty"},
		{"t.csv", "question,sql\n,\n", "has no rows"},
		{"t.csv", "question,sql\n" + strings.Repeat("q,s\n", MaxRows+1), "limit of 100000 rows"},
		{"t.csv", "question,sql\nq,s" + strings.Repeat(",", maxColumns), "limit of 1000 columns"},
		{"t.json", "[\n{\"question\": \"q\", \"sql\": \"s\"},\n" +
			"{\"question\": \"q\"}]", `t.json, line 3: no column named "sql"`},
		{"t.json", "[{\"question\": \"q\", \"sql\": \"s\"}\n", "line 2: the JSON breaks off"},
		{"t.json", "[{\"question\": \"q\", \"sql\": \"s\"},\n]", "line 2: expected a JSON object"},
		{"t.jsonl", "{\"question\": \"q\", \"sql\": \"s\"}\n{'question': 1}", "line 2: not valid JSON"},
		{"t.jsonl", `{"question": "q", "question": "r", "sql": "s"}`, "question has two values"},
		{"t.jsonl", `{"question": "q", "sql": [["s"]]}`, "must be text"},
		{"t.xlsx", workbook(t, rows, rows), `sheets "Sheet1" and "Sheet2" both`},
		{"t.xlsx", workbook(t, rows)[:500], "not an xlsx workbook"},
		{"t.xlsx", damaged(t, workbook(t, append(rows, rows[1]))), "is damaged"},
		{"t.xls", "\xd0\xcf\x11\xe0", "save it as plain xlsx"},
	} {
		wantError(t, faultsOf(c[0], c[1]), c[2])
	}
}

func TestSizeLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.txt")
	if err := os.WriteFile(path, make([]byte, MB+1), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := ReadText(path, MB)
	wantError(t, err, "limit of 1 MB")

	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	member, err := archive.Create("xl/sharedStrings.xml")
	for i := 0; i <= maxUnpacked/MB && err == nil; i++ {
		_, err = member.Write(make([]byte, MB))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	_, err = Parse("bomb.xlsx", bomb.Bytes(), testColumns())
	wantError(t, err, "unzip size exceeds")
}

func TestNumbers(t *testing.T) {
	read := func(text string) (*float64, error) {
		table, err := Parse("t.csv", []byte("question;sql;id\nq;s;"+text), testColumns())
		if err != nil {
			t.Fatal(err)
		}
		return table.Rows[0].Number("id")
	}
	for text, want := range map[string]float64{"0.5": 0.5, "0,001": 0.001, "2,5": 2.5, "1,0E-3": 0.001, "50 %": 0.5} {
		if got, err := read(text); err != nil || *got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"1,250", "1,2,3", "inf", "some"} {
		_, err := read(text)
		wantError(t, err, "row 2: id is")
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"question,sql\n\"a\"\"\n\",b", `{"data": [{"question": 1, "sql": [null]}]}`, "a: &a [1]\nb: {<<: {c: *a}}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, tableErr := Parse("t", data, testColumns())
		root, yamlErr := ParseYAML("t", data)
		if yamlErr == nil {
			_, yamlErr = NewForm(testColumns()).Row(root)
		}
		for _, err := range usererr.Split(usererr.Join(tableErr, yamlErr)) {
			wantError(t, err, "t")
		}
	})
}
