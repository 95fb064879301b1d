package suite

import (
	"path/filepath"
	"testing"
)

func TestOrderIsInferredAndExportedAsGiven(t *testing.T) {
	s, err := Load(write(t, "s.yaml", `
- {id: asked, question: "Regions, highest first", sql: [SELECT 1, SELECT 1 ORDER BY 1]}
- {id: hinted, question: Regions, hints: Sort by name., sql: SELECT 1 ORDER BY 1}
- {id: unsorted, question: "Regions, highest first", sql: SELECT rank() OVER (ORDER BY 1)}
- {id: unasked, question: Average order by region, sql: SELECT 1 ORDER BY 1}
- {id: refused, question: "Regions, highest first", sql: SELECT 1 ORDER BY 1, ordered: false}
- {id: typed, question: Regions, sql: SELECT 1, ordered: true}
`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"out.yaml", "out.csv"} {
		export, err := s.Export(filepath.Join(t.TempDir(), name))
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(write(t, name, string(export.Files[0].Data)), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, task := range loaded.Tasks {
			inferred := task.Id == "asked" || task.Id == "hinted"
			if task.OrderInferred != inferred || task.Ordered != (inferred || task.Id == "typed") {
				t.Errorf("%s, %s: ordered %v, inferred %v", name, task.Id, task.Ordered, task.OrderInferred)
			}
			task.Question, task.Hints = "Regions", ""
			if task.InferOrder(); task.OrderInferred || task.Ordered != (task.Id == "typed") {
				t.Errorf("%s, %s, reworded: ordered %v", name, task.Id, task.Ordered)
			}
		}
	}
}
