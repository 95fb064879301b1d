package report_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// metrics returns the rows of metrics.csv, by column name.
func metrics(t *testing.T, dir string) []map[string]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(read(t, dir, report.MetricsFile))).ReadAll()
	must(t, err)
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for column, name := range records[0] {
			rows[i][name] = record[column]
		}
	}
	return rows
}

func TestMetrics(t *testing.T) {
	rows := metrics(t, demo().write(t))
	want := map[string]string{
		"variant": "single", "model": "small", "task": "T5", "paraphrase": "0", "repeat": "1",
		"first_success": "false", "final_success": "false", "exact_success": "false", "outcome": "wrong_table",
		"reason":  "a value differs",
		"seconds": "2", "queue_seconds": "0.2", "calls": "2", "lost_calls": "0",
		"input_tokens": "800", "output_tokens": "200", "known_tokens": "1000", "cost_usd": "0.002",
		"known_cost_usd": "0.002", "usage_complete": "true",
		"seq": "13", "run": "run-1", "run_partial": "false", "scripted": "true", "left_out": "false", "compared": "true",
		"reused": "false", "near_miss": "", "summary_mark": "", "tables_only": "false",
		"expect": "answer", "reply": "wrong_answer", "asked": "false", "cluster": "T5", "self_reported": "false",
	}
	if diff := cmp.Diff(want, rows[13]); diff != "" || len(rows) != 18 {
		t.Errorf("%d rows: %s", len(rows), diff)
	}
	if workflow := rows[0]; workflow["model"] != "" || workflow["cost_usd"] != "0" || workflow["input_tokens"] != "0" {
		t.Errorf("a variant that calls no model spends a known zero, not %v", workflow)
	}
}

func TestFormulasStayText(t *testing.T) {
	for id, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", " \t=1": "'=1", "＝1": "'＝1", "\r=1": `\r=1`,
		"a;=1": "a;'=1", "a\n=1": "a =1", `"=1"`: `'"=1"`, "T-1; b": "T-1; b",
	} {
		f := scored(1, "mas:0")
		f.Tasks[0].Id, f.trials[0].Reason, f.trials[0].Model = id, id, id
		f.renameModel(id)
		if row := metrics(t, f.write(t))[0]; row["task"] != want || row["reason"] != want || row["model"] != want {
			t.Errorf("%q is written as %q, want %q", id, row, want)
		}
	}
}

// markup would do harm in a page, in Markdown and in a terminal.
const markup = "</script></template><img src=x onerror=\"window.ran=1\"><!--<script> | [a](b) `c` *d* _e_ @team #1 " +
	"www.x.invalid \x1b[2J\n# h"

// hostile is the demo with markup wherever a user, a model or a database can put text.
func hostile() *fixture {
	f := demo()
	f.Run.Suite, f.Run.Notes, f.State.Cause, f.Briefs[0].Schema = markup, []string{markup, "- item", "1. item", "---"},
		markup, markup
	f.Run.Variants[2].Name, f.Run.Variants[2].BaseName, f.State.Status = markup, markup, pb.StatusPaused
	f.renameModel(markup)
	f.Run.Label = markup
	f.Run.Variants[1].RulesFiles = []string{markup}
	f.trials[14].Reused = &pb.Reuse{Run: markup}
	task := f.Tasks[4]
	task.Id, task.Question, task.Tags, task.References = markup, markup, []string{markup}, []string{markup}
	for _, trial := range f.trials {
		if trial.GetModel() != "" {
			trial.Model = markup
		}
		if trial.GetVariant() == "mas" {
			trial.Variant = markup
		}
	}
	trial := f.trials[14]
	trial.Reason, trial.Board.Question, trial.Board.History[0].Role = markup, markup, markup
	trial.Board.Log.Exchanges[0].Reply = markup
	answer := trial.GetBoard().GetLog().GetCandidates()[1]
	answer.Sql, answer.Report.Summary, answer.Review.Reason, answer.Table = markup, markup, markup, rows(markup+"=1")
	answer.Table.Columns[1].Name = markup
	return f
}

func TestMarkupStaysTextInMarkdownAndTerminals(t *testing.T) {
	a := hostile().analyze(t)
	comparison := report.Compare(demo().analyze(t), a)
	says(t, printed(t, a)+printed(t, comparison), `\x1b[2J`, "!\x1b")
	text := markdown(t, a) + markdown(t, comparison)
	says(t, text, `\</script\>`, `- \- item`, `- 1\. item`, `- \---`, "wrong_table", "!@team", "!#1", "!www.x", "!\x1b")
	unescaped := regexp.MustCompile(`\\.|</?details>|</?summary>|\*\*Note:\*\*`).ReplaceAllString(text, "")
	if live := regexp.MustCompile("[<`*\\[]| _|\n# ").FindString(unescaped); live != "" {
		t.Errorf("%q is live in:\n%s", live, text)
	}
	cells := 0
	for line := range strings.Lines(unescaped) {
		if bars := strings.Count(line, "|"); cells > 0 && bars > 0 && bars != cells {
			t.Errorf("a row has %d bars, and the one above it %d: %s", bars, cells, line)
		}
		cells = strings.Count(line, "|")
	}
}

func TestStreamsMatchTheFiles(t *testing.T) {
	f := demo()
	dir := f.write(t)
	var results, rows strings.Builder
	must(t, errors.Join(report.JSON(&results, f.source()), report.CSV(&rows, f.source())))
	if results.String() != read(t, dir, report.ResultsFile) || rows.String() != read(t, dir, report.MetricsFile) {
		t.Error("the streams differ from the files")
	}
	full, err := os.Open(filepath.Join(dir, report.PageFile))
	must(t, err)
	defer full.Close()
	if report.JSON(full, f.source()) == nil || report.CSV(full, f.source()) == nil {
		t.Error("a failed write went unnoticed")
	}
}

func TestCSVNeedsNoTemporaryFolder(t *testing.T) {
	f := demo()
	dir := f.write(t)
	t.Setenv("TMPDIR", filepath.Join(dir, "absent"))
	var rows strings.Builder
	if must(t, report.CSV(&rows, f.source())); rows.String() != read(t, dir, report.MetricsFile) {
		t.Errorf("got %s", &rows)
	}
}

func TestResultsHoldEveryRequestAndEachBriefOnce(t *testing.T) {
	f := demo()
	dir := f.write(t)
	var got results
	must(t, json.Unmarshal([]byte(read(t, dir, report.ResultsFile)), &got))
	trial := got.Trials[14]
	message := trial.Exchanges[7].Messages[0]
	if sent := got.Briefs[trial.Brief].Text + *message.Content; !message.AfterBrief ||
		sent != f.Briefs[0].Text()+"You are critic." {
		t.Errorf("the request reads %q", sent)
	}
	if rejected := trial.Candidates[0]; !got.Scripted || len(got.Trials) != 18 || rejected.Review.Accepted ||
		*rejected.Grade.Expected.Rows[0][1] != "15260" {
		t.Errorf("got %d trials, and %+v", len(got.Trials), rejected)
	}
	for _, name := range []string{report.ResultsFile, report.PageFile} {
		if n := strings.Count(read(t, dir, name), f.Briefs[0].GetSchema()); n != 1 {
			t.Errorf("%s has the schema %d times", name, n)
		}
	}
}

func TestAFailedWriteLosesNothing(t *testing.T) {
	contents := func(dir string) map[string]string {
		entries, err := os.ReadDir(dir)
		must(t, err)
		files := map[string]string{}
		for _, entry := range entries {
			text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			files[entry.Name()] = string(text)
		}
		return files
	}
	fails := func(dir string, source report.Source) {
		t.Helper()
		before := contents(dir)
		if _, err := report.Write(dir, source); err == nil || !cmp.Equal(before, contents(dir)) {
			t.Errorf("Write gave %v, and left %d files of %d", err, len(contents(dir)), len(before))
		}
	}
	dir := demo().write(t)
	cut := large(100, 1)
	trials := cut.Trials
	cut.Trials = func(yield func(*pb.Trial, error) bool) {
		trials(yield)
		yield(nil, errors.New("the connection was lost"))
	}
	fails(dir, cut)
	fails(t.TempDir(), cut)

	page := filepath.Join(dir, report.PageFile)
	must(t, errors.Join(os.Remove(page), os.Mkdir(page, 0o755)))
	fails(dir, large(2, 1))

	must(t, os.Remove(page))
	_, err := report.Write(dir, large(2, 1))
	if must(t, err); len(contents(dir)) != 3 || len(metrics(t, dir)) != 4 {
		t.Error("the second report did not take the place of the first")
	}
}

func TestRunIn(t *testing.T) {
	if id, err := report.RunIn(demo().write(t)); id != "run-1" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
	dir := t.TempDir()
	version1 := "{\"format_version\":1\n,\"run_id\":\"old\"\n,\"scripted\":true\n"
	must(t, os.WriteFile(filepath.Join(dir, report.ResultsFile), []byte(version1), 0o644))
	if id, err := report.RunIn(dir); id != "old" || err != nil {
		t.Errorf("a file of version 1 gave %q, %v", id, err)
	}
	if id, err := report.RunIn(filepath.Join(dir, "new")); id != "" || err != nil {
		t.Errorf("a folder with no results gave %q, %v", id, err)
	}
	for _, foreign := range []string{
		"", "not JSON", `{"results":[1]}`, `{"runs":[{"run_id":"x"}]}`, `{"format_version":1,"run_id":""}`,
	} {
		must(t, os.WriteFile(filepath.Join(dir, report.ResultsFile), []byte(foreign), 0o644))
		if id, err := report.RunIn(dir); err == nil {
			t.Errorf("%q is taken for the run %q", foreign, id)
		}
	}
}

// withdrawn is one trial that looked at the data twice, and took back a right query for a wrong one.
func withdrawn() *fixture {
	f := scored(1, "sgr:0")
	taken := right(f.Tasks[0])
	taken.Withdrawn, taken.Report = true, nil
	f.trials[0] = trialOf(0, "sgr", rolesOf["sgr"], taken, wrong(f.Tasks[0]))
	f.trials[0].Board.Spending.Looks = 2
	return f
}

func TestResultsHoldLooksAndWithdrawnQueries(t *testing.T) {
	var got results
	must(t, json.Unmarshal([]byte(read(t, withdrawn().write(t), report.ResultsFile)), &got))
	if trial := got.Trials[0]; trial.Looks != 2 || !trial.Candidates[0].Withdrawn || trial.Candidates[1].Withdrawn {
		t.Errorf("got %+v", trial)
	}
}
