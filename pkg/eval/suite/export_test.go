package suite

import (
	"strings"
	"testing"
)

func TestATableHoldsEveryFieldOfATask(t *testing.T) {
	s := mustLoad(t, write(t, "s.yaml", everyKey+`
  - {id: x, question: '=1+1, "really"?', sql: "-- why\nSELECT 'a;b'", tags: order_by, ordered: false}
`), Options{})
	for _, name := range []string{"q.csv", "q.tsv", "q.xlsx", "q.jsonl", "q.json"} {
		export, err := s.Export(name)
		if err != nil {
			t.Fatal(err)
		}
		text := string(export.Files[0].Data)
		again := mustLoad(t, write(t, name, text), Options{})
		for i, task := range s.Tasks {
			wantEqual(t, []any{task.Task, task.DB}, []any{again.Tasks[i].Task, again.Tasks[i].DB})
		}
		if name == "q.csv" && (strings.Contains(text, `"=1`) || strings.Contains(text, `"--`)) {
			t.Errorf("a spreadsheet would find a formula in %s", text)
		}
		if (name == "q.json") != (len(export.LeftOut) == 0) {
			t.Errorf("%s leaves out %q", name, export.LeftOut)
		}
	}
	s.Tasks[0].Hints = strings.Repeat("x", 40_000)
	_, err := s.Export("q.xlsx")
	wantError(t, err, "hints in row 2 is longer")
}
