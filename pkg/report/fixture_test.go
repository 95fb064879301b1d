package report_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// fixture is a stored run that a test can change before it is reported.
type fixture struct {
	report.Source
	trials []*pb.Trial
}

func (f *fixture) source() report.Source {
	source := f.Source
	source.Trials = func(yield func(*pb.Trial, error) bool) {
		for _, trial := range f.trials {
			if !yield(trial, nil) {
				return
			}
		}
	}
	return source
}

func (f *fixture) analyze(t testing.TB) *report.Analysis {
	t.Helper()
	a, err := report.Analyze(f.source())
	must(t, err)
	return a
}

// write returns the folder with the run's files.
func (f *fixture) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	_, err := report.Write(dir, f.source())
	must(t, err)
	return dir
}

func (f *fixture) add(trial *pb.Trial) {
	trial.Seq = int32(len(f.trials))
	trial.Board.Question = f.Tasks[trial.GetTask()].GetQuestion()
	f.trials = append(f.trials, trial)
	f.State.Planned++
	f.State.Stored++
}

// mas returns the team's first trial of a task, numbered from 1.
func (f *fixture) mas(task int32) *pb.Trial {
	return f.trials[slices.IndexFunc(f.trials, func(t *pb.Trial) bool {
		return t.GetTask() == task-1 && t.GetVariant() == "mas"
	})]
}

// newFixture has no tasks yet. A variant named workflow calls no model.
func newFixture(variants ...string) *fixture {
	run := &pb.Run{
		Id: "run-1", Backend: "live", Suite: "sales", SuiteHash: "5a1e5", Seed: 42, Repeats: 1,
		CreatedUnixNanos: time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC).UnixNano(), MasbenchVersion: "test",
		PostgresVersion: "15.18",
		Models: []*pb.Model{{
			Name: "small", Prices: &pb.Prices{Input: 1, Output: 5}, Wire: &pb.Wire{EndpointHost: "localhost"},
		}},
	}
	for _, name := range variants {
		variant := &pb.Variant{Name: name, BaseName: name, Design: name, Limits: pb.DefaultLimits()}
		variant.Roles = slices.Compact(slices.Clone(rolesOf[name]))
		if name != "workflow" {
			variant.CallsModel, variant.ModelName, variant.Models = true, "small", map[string]int32{}
			for _, role := range variant.GetRoles() {
				variant.Models[role] = 0
			}
			variant.PromptHashes = map[string]string{"critic": strings.Repeat("c0de", 16)}
		}
		run.Variants = append(run.Variants, variant)
	}
	return &fixture{Source: report.Source{
		Run: run, State: &pb.RunState{Status: pb.StatusFinished},
		Briefs: []*pb.Brief{{Schema: "orders(id int, status text, region text)", Rules: "Count completed orders only."}},
	}}
}

// renameModel gives the fixture's one model another name.
func (f *fixture) renameModel(name string) {
	f.Run.Models[0].Name = name
	for _, variant := range f.Run.GetVariants() {
		if variant.GetCallsModel() {
			variant.ModelName = name
		}
	}
}

// rows makes a table of "label=value" pairs.
func rows(pairs ...string) *pb.Table {
	t := &pb.Table{Columns: []*pb.Column{{Name: "label", Type: "text"}, {Name: "value", Type: "numeric"}}}
	for _, pair := range pairs {
		at := strings.LastIndex(pair, "=")
		t.Rows = append(t.Rows, &pb.Row{Cells: []*pb.Cell{{Text: pair[:at]}, {Text: pair[at+1:]}}})
	}
	t.TotalRows = int64(len(pairs))
	return t
}

// attempt is a graded candidate.
type attempt struct {
	*pb.Candidate
	grade *pb.Grade
}

func answer(result *pb.Table, grade *pb.Grade) attempt {
	cells := result.GetRows()[0].GetCells()
	return attempt{&pb.Candidate{
		Sql: "SELECT label, sum(value) AS value\nFROM orders\nGROUP BY 1", Table: result, Statistics: table.Describe(result),
		Report: &pb.Report{
			Chart: pb.ChartBar, Summary: cells[0].GetText() + " has " + cells[1].GetText() + ".", Claim: cells[1].GetText(),
		},
	}, grade}
}

func right(task *pb.Task) attempt {
	return answer(task.GetExpected(), &pb.Grade{Outcome: pb.Success, Match: &pb.Match{Correct: true, Exact: true}})
}

func wrong(task *pb.Task) attempt {
	return answer(rows("Total=17495"), &pb.Grade{Outcome: pb.WrongTable, Reason: "a value differs", Match: &pb.Match{
		Expected: task.GetExpected(), MissingRows: []int32{0}, ExtraRows: []int32{0}, ColumnMap: []int32{0, 1},
	}})
}

func broken() attempt {
	failure := &pb.Failure{Outcome: pb.SQLError, Reason: `column "amount" does not exist`}
	return attempt{&pb.Candidate{Sql: "SELECT amount FROM orders", Failure: failure}, &pb.Grade{
		Outcome: pb.SQLError, Reason: failure.GetReason(),
	}}
}

func (a attempt) reviewed(accepted bool) attempt {
	if a.Review = (&pb.Review{Accepted: accepted}); !accepted {
		a.Review.Target, a.Review.Reason = pb.TargetSQL, "The status filter is missing."
	}
	return a
}

// trialOf gives each role a turn of one second.
// Unless the role is workflow, the turn has a call of 500 tokens for $0.001.
func trialOf(task int, variant string, roles []string, attempts ...attempt) *pb.Trial {
	board := &pb.Blackboard{Log: &pb.Log{}, Spending: &pb.Spending{Usage: &pb.Usage{}}}
	trial := &pb.Trial{Task: int32(task), Variant: variant, Repeat: 1, Board: board}
	for step, role := range roles {
		board.History = append(board.History, &pb.Entry{Role: role, WorkingNanos: 1e9, WaitingNanos: 1e8})
		board.Spending.WorkingNanos += 1e9
		board.Spending.WaitingNanos += 1e8
		if role == "workflow" {
			continue
		}
		usage := &pb.Usage{InputTokens: 400, OutputTokens: 100, CostUsd: 0.001}
		board.Log.Exchanges = append(board.Log.Exchanges, &pb.Exchange{
			Role: role, Step: int32(step), Usage: usage, Reply: `{"from":"` + role + `"}`, FinishReason: "stop",
			Messages: []*pb.Message{
				{Role: "system", Content: "You are " + role + ".", AfterBrief: true}, {Role: "user", Content: "Answer."},
			},
		})
		board.Spending.Usage.Add(usage)
		board.Spending.Calls++
		trial.Model = "small"
	}
	for i, a := range attempts {
		board.Log.Candidates, trial.Grades = append(board.Log.Candidates, a.Candidate), append(trial.Grades, a.grade)
		trial.Outcome, trial.Reason = a.grade.GetOutcome(), a.grade.GetReason()
		trial.FinalSuccess = trial.GetOutcome() == pb.Success
		trial.FirstSuccess = trial.GetFirstSuccess() || i == 0 && trial.GetFinalSuccess()
	}
	trial.ExactSuccess = trial.GetFinalSuccess()
	return trial
}

// stop ends a trial without a finished answer.
func stop(trial *pb.Trial, outcome, flag string) *pb.Trial {
	trial.Board.Failure = &pb.Failure{Outcome: outcome, Reason: "stopped by " + outcome, Flag: flag}
	trial.Outcome, trial.Reason, trial.FinalSuccess, trial.ExactSuccess = outcome,
		trial.GetBoard().GetFailure().GetReason(), false, false
	return trial
}

var rolesOf = map[string][]string{
	"workflow": {"workflow"}, "single": {"single", "single"}, "sgr": {"sgr", "sgr", "sgr"},
	"mas": {"planner", "sql-agent", "analyst", "critic"},
}

// demo is what the demo backend's script leads to.
func demo() *fixture {
	f := newFixture("workflow", "single", "mas")
	f.Run.Backend, f.Run.Scripted = "demo", true
	f.Tasks = []*pb.Task{
		{Question: "What is the revenue by month?", Expected: rows("2026-01=4740", "2026-02=5405", "2026-03=5115")},
		{Question: "What is the revenue by item category?", Expected: rows("Books=6275", "Electronics=6275",
			"Accessories=2710")},
		{Question: "What is the average order value by region?", Expected: rows("Kazan=513.57", "Moscow=357.86",
			"Tula=218.57")},
		{Question: "How many customers have a completed order, by region?", Expected: rows("Kazan=2", "Moscow=2", "Tula=2")},
		{Question: "What is the total revenue?", Expected: rows("Total=15260")},
		{Question: "What is the return share by region?", Expected: rows("Kazan=0.143", "Moscow=0.214", "Tula=0.214")},
	}
	for i, task := range f.Tasks {
		task.Id, task.References = fmt.Sprint("T",
			i+1), []string{"SELECT label, sum(value)\nFROM orders\nWHERE status = 'completed'\nGROUP BY 1"}
		loop, team, accepted := rolesOf["single"], rolesOf["mas"], right(task).reviewed(true)
		workflow, single, mas := trialOf(i, "workflow", rolesOf["workflow"], right(task)), trialOf(i, "single", loop,
			right(task)), trialOf(i, "mas", team, accepted)
		switch task.GetId() {
		case "T3":
			single = trialOf(i, "single", slices.Concat(loop[:1], loop), broken(), right(task))
			mas = trialOf(i, "mas", slices.Concat(team[:2], team), broken(), accepted)
		case "T5":
			single = trialOf(i, "single", loop, wrong(task))
			mas = trialOf(i, "mas", slices.Concat(team, team), wrong(task).reviewed(false), accepted)
		case "T6":
			workflow = stop(trialOf(i, "workflow", rolesOf["workflow"]), pb.NoTemplate, "")
		}
		f.add(workflow)
		f.add(single)
		f.add(mas)
	}
	return f
}

// scored makes a run from "variant:1101", which has a digit for each task: its right repeats.
func scored(repeats int, scores ...string) *fixture {
	f := newFixture()
	for _, score := range scores {
		variant, digits, _ := strings.Cut(score, ":")
		f.Run.Variants = append(f.Run.Variants, newFixture(variant).Run.GetVariants()...)
		for i, digit := range digits {
			if i == len(f.Tasks) {
				f.Tasks = append(f.Tasks,
					&pb.Task{Id: fmt.Sprint("T", i+1), Question: "What is the total?", Expected: rows("Total=15260")})
			}
			for repeat := range repeats {
				attempt := wrong
				if repeat < int(digit-'0') {
					attempt = right
				}
				trial := trialOf(i, variant, rolesOf[variant], attempt(f.Tasks[i]))
				trial.Repeat = int32(repeat + 1)
				f.add(trial)
			}
		}
	}
	f.Run.Repeats = int32(repeats)
	return f
}

// first is a score for scored: the first so many of the tasks are right.
func first(variant string, right, tasks int) string {
	return variant + ":" + strings.Repeat("1", right) + strings.Repeat("0", tasks-right)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

// printed returns the terminal summary.
func printed(t testing.TB, what interface{ Terminal(io.Writer, bool) error }) string {
	t.Helper()
	var out strings.Builder
	must(t, what.Terminal(&out, false))
	return out.String()
}

func markdown(t testing.TB, what interface{ Markdown(io.Writer) error }) string {
	t.Helper()
	var out strings.Builder
	must(t, what.Markdown(&out))
	return out.String()
}

// says checks that text has each phrase, whatever its spacing. A phrase that starts with "!" must be absent.
func says(t testing.TB, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if bare, absent := strings.CutPrefix(phrase, "!"); strings.Contains(flat, bare) == absent {
			t.Errorf("want %q in:\n%.4000s", phrase, text)
		}
	}
}
