package viewer

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// results is a results database that a test writes to as a scheduler and a collector would, with a viewer on it.
type results struct {
	*Server
	t      testing.TB
	url    string
	db     *store.Store
	client *experiment.Client
	runs   int
}

func newResults(t testing.TB) *results {
	r := &results{t: t, url: testenv.Postgres(t)}
	var err error
	r.db, err = store.Open(t.Context(), r.url)
	must(t, err)
	t.Cleanup(r.db.Close)
	r.client = newClient(t, "RESULTS_URL="+r.url)
	r.Server = serve(t, r.client)
	return r
}

// storedRun has the variants single and mas. Its trials are in the order of repeat, task and variant.
type storedRun struct {
	*results
	store.Setup
	id string
	// fails chooses the trials whose tables are wrong.
	fails func(store.Planned) bool
}

func cities(counts ...string) *pb.Table {
	t := &pb.Table{Columns: []*pb.Column{{Name: "city", Type: "text"}, {Name: "orders", Type: "int8"}}}
	for i, count := range counts {
		t.Rows = append(t.Rows, &pb.Row{Cells: []*pb.Cell{{Text: []string{"Oslo", "Riga"}[i]}, {Text: count}}})
	}
	t.TotalRows = int64(len(counts))
	return t
}

// start stores a run that is going, and has no trial yet.
func (r *results) start(label string, tasks, repeats int, edits ...func(*store.Setup)) *storedRun {
	r.runs++
	created := time.Date(2026, 4, r.runs, 9, 0, 0, 0, time.UTC)
	run := &storedRun{results: r, id: created.Format("20060102-150405") + "-abcdef"}
	run.fails = func(p store.Planned) bool { return (p.Task+p.Repeat)%(3+2*p.Variant) == 0 }
	run.Run = &pb.Run{
		Id: run.id, Kind: pb.KindExperiment, Label: label, Suite: "shops", Backend: "demo", Scripted: true,
		Repeats: int32(repeats), CreatedUnixNanos: created.UnixNano(), Models: []*pb.Model{{Name: "scripted"}},
	}
	for _, name := range []string{"single", "mas"} {
		run.Run.Variants = append(run.Run.Variants, &pb.Variant{
			Name: name, BaseName: name, Design: name, ModelName: "scripted", CallsModel: true, Limits: pb.DefaultLimits(),
			Roles: []string{name}, Models: map[string]int32{name: 0},
		})
	}
	run.Briefs = []*pb.Brief{{Schema: "orders(id int, city text)"}}
	var plan []store.Planned
	for i := range tasks * repeats * 2 {
		plan = append(plan, store.Planned{Task: int32(i / 2 % tasks), Variant: int32(i % 2), Repeat: int32(i/2/tasks + 1)})
	}
	for i := range tasks {
		run.Tasks = append(run.Tasks, &pb.Task{
			Id: fmt.Sprint("T", i+1), Question: fmt.Sprintf("How many orders has shop %d in each city?", i+1),
			References: []string{"SELECT city, count(*) FROM orders GROUP BY 1"}, Expected: cities("7", "5"),
			Tags: []string{[]string{"odd", "even"}[i%2]},
		})
	}
	for _, edit := range edits {
		edit(&run.Setup)
	}
	must(r.t, r.db.Create(r.t.Context(), run.Setup, slices.Values(plan), nil))
	_, err := r.db.Only(run.id).Claim(r.t.Context(), "test", time.Hour)
	must(r.t, err)
	return run
}

// admit starts the next trials, and returns their results.
func (r *storedRun) admit(trials int) (results []*store.Result) {
	info, err := r.db.RunInfo(r.t.Context(), r.id)
	must(r.t, err)
	admitted, err := r.db.Admit(r.t.Context(), info, trials, nil)
	must(r.t, err)
	for _, a := range admitted {
		result, err := store.NewResult(r.trialOf(a), r.Tasks[a.Task].GetId())
		must(r.t, err)
		results = append(results, result)
	}
	return results
}

// record stores results, and lets go of the run after its last.
func (r *storedRun) record(results []*store.Result) *storedRun {
	_, err := r.db.Record(r.t.Context(), r.id, results)
	must(r.t, err)
	if info, _ := r.db.RunInfo(r.t.Context(), r.id); info.Status == pb.StatusFinished {
		must(r.t, r.db.Release(r.t.Context(), r.id, "test"))
	}
	return r
}

func (r *storedRun) finish() *storedRun { return r.record(r.admit(1 << 30)) }

func (r *storedRun) trialOf(a store.Admitted) *pb.Trial {
	name, task := r.Run.GetVariants()[a.Variant].GetName(), r.Tasks[a.Task]
	answer, grade := cities("7", "5"), &pb.Grade{Outcome: pb.Success, Match: &pb.Match{Correct: true, Exact: true}}
	if r.fails(a.Planned) {
		answer, grade = cities("7", "9"), &pb.Grade{Outcome: pb.WrongTable, Reason: fmt.Sprintf("fault #%d.", a.Seq)}
		grade.Match = &pb.Match{
			Expected: task.GetExpected(), MissingRows: []int32{1}, ExtraRows: []int32{1}, ColumnMap: []int32{0, 1},
		}
	}
	usage := &pb.Usage{InputTokens: int64(400 + 900*a.Variant), OutputTokens: 100, CostUsd: 0.001 * float64(1+a.Variant)}
	right, nanos := grade.GetOutcome() == pb.Success, int64(1e9)+int64(a.Seq)*1e6
	return &pb.Trial{
		Seq: a.Seq, Task: a.Task, Repeat: a.Repeat, Variant: name, Model: "scripted", Grades: []*pb.Grade{grade},
		Outcome: grade.GetOutcome(), Reason: grade.GetReason(), FirstSuccess: right, FinalSuccess: right, ExactSuccess: right,
		Board: &pb.Blackboard{
			Key: &pb.TrialKey{Run: r.id, Seq: a.Seq, Epoch: a.Epoch}, Question: task.GetQuestion(),
			History:  []*pb.Entry{{Role: name, WorkingNanos: nanos}},
			Spending: &pb.Spending{Usage: usage, Calls: 1, WorkingNanos: nanos},
			Log: &pb.Log{
				Exchanges: []*pb.Exchange{{
					Role: name, Usage: usage, Reply: fmt.Sprintf("Reply %d <b>in text</b>", a.Seq), Messages: []*pb.Message{
						{Role: "system", Content: "Be exact.", AfterBrief: true}, {Role: "user", Content: task.GetQuestion()},
					},
				}},
				Candidates: []*pb.Candidate{{
					Sql: "SELECT city, count(id) FROM orders GROUP BY city", Table: answer, Statistics: table.Describe(answer),
					Report: &pb.Report{Chart: pb.ChartPie, Summary: "Oslo has 7 orders, and Tula 4321.", Claim: "7"},
				}},
			},
		},
	}
}

func (r *storedRun) path(rest string) string { return "runs/" + r.id + "/" + rest }
