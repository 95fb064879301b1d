package suite

import (
	"testing"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

// Every suite that ships loads as a run loads it, and passes the check under the default limits with no warning.
func TestShippedSuitesPassTheCheck(t *testing.T) {
	resultsURL := testenv.Postgres(t)
	readerURL, err := owndb.ReaderURL(resultsURL)
	if err != nil {
		t.Fatal(err)
	}
	server, err := owndb.Open(t.Context(), resultsURL, readerURL)
	if err != nil {
		t.Fatal(err)
	}
	tool := sqltool.New(sqltool.Config{OwnURL: readerURL})
	defer tool.Close()
	judge, limits := grade.NewJudge(tool), pb.DefaultLimits()

	for _, name := range []string{"sales", "sales-full", write(t, "starter.yaml", string(Starter()))} {
		s := mustLoad(t, name, Options{})
		loaded := map[string]*pb.Database{}
		for name, script := range s.Setup {
			if loaded[name], err = server.Load(t.Context(), name, script); err != nil {
				t.Fatal(err)
			}
		}
		for _, task := range s.Tasks {
			task.Database, task.Twins = loaded[task.DB], []*pb.Database{loaded[s.Twins[task.DB][0]]}
			checked, err := judge.Check(t.Context(), task.Task, limits)
			if err != nil || len(checked.Warnings)+len(s.Warnings) > 0 {
				t.Errorf("%s, %s: %v %q %q", s.Name, task.Id, err, checked.Warnings, s.Warnings)
			}
			if template := templateFor(s, task.Question); template != nil && s.Name != "sales-full" {
				if match, err := judge.Query(t.Context(), task.Task, limits, template.Sql); err != nil || !match.Correct {
					t.Errorf("%s, %s: the template is wrong: %v %v", s.Name, task.Id, match.GetReason(), err)
				}
			}
		}
	}
}
