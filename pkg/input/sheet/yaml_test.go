package sheet

import (
	"fmt"
	"strings"
	"testing"
)

func TestYAMLRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 70 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{bomb, "aliases written out"},
		{"sql: &a [*a]", "aliases written out"},
		{strings.Repeat("[", 100_000), "not valid YAML"},
		{"#" + strings.Repeat(" ", maxYAMLBytes), "limit of 16 MB"},
		{"id: 1\n---\nid: 2", "line 3: a second YAML document"},
		{"id: 1\nid: 2", `line 2: "id" is given twice`},
		{"id: 1\nquestion: Why: this?", `line 2: not valid YAML: mapping values are not allowed in this context; put text`},
		{"sql: *secret", "starts with * and names no anchor"},
		{"sql: !secret value", "starts with !"},
		{"sql: SELECT a #> b", "# starts a comment"},
		{"sql: {a, b}", "expected one value"},
		{"question: [a, b]", "question has two values"},
		{"sql:SELECT", "a space after each colon"},
		{"colour: red", `line 1: unknown key "colour"; the keys here are id, question, sql`},
	} {
		root, err := ParseYAML("s.yaml", []byte(c[0]))
		if err == nil {
			_, err = NewForm(testColumns()).Row(root)
		}
		wantError(t, err, c[1])
	}
}

func TestYAMLKeepsValuesAsTyped(t *testing.T) {
	root, err := ParseYAML("s.yaml",
		[]byte("\ufeff---\r\nID: 1.10 # a comment\r\nquestion: no\r\nsql: [007, ~]\r\n---\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	row, err := NewForm(testColumns()).Row(root)
	if got := row.Text("id") + " " + row.Text("question") + " " + row.Text("sql"); err != nil || got != "1.10 no 007" {
		t.Errorf("got %q, %v", got, err)
	}
}
