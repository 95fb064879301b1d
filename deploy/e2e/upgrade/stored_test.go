//go:build unix

package upgrade

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// reworded matches the members of results.json that may differ from the old release's: the format's version, sentences
// for people, and the status of a killed run, which checkList covers.
var reworded = regexp.MustCompile(`^\.(format_version|analysis\.(notes|verdict\.(headline|details|caveats)|` +
	`coverage\.(status|cause)))$`)

func TestWhatTheOldReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			if *recordWith != "" {
				f.record(t)
			}
			in, expected := f.restore(t)
			oldList := read(t, filepath.Join(expected, "runs.jsonl"))
			in.checkList(f, oldList)

			var runs []storedRun
			for i, id := range runIDs(t, oldList) {
				runs = append(runs, storedRun{f.runs[i], id, filepath.Join(expected, f.runs[i].name)})
			}
			experiments := slices.DeleteFunc(slices.Clone(runs), func(r storedRun) bool { return r.ending == answered })
			for _, run := range experiments {
				in.checkReport(run)
				in.checkRegrade(run)
			}
			if len(experiments) > 1 {
				in.checkCompare(experiments[0], experiments[1])
			}

			// The killed run goes first: a stack's workers take it up as they start, and in a state folder the next
			// experiment clears away its work in flight.
			since := time.Now()
			in.startWorkers()
			for _, run := range slices.Backward(runs) {
				in.checkResume(run, since)
				since = time.Now()
			}
		})
	}
}

// storedRun is an old run in a restored installation.
type storedRun struct {
	oldRun
	id string
	// expected, with an extension added, is the file of what the old release printed for it.
	expected string
}

// restarts reports whether the upgrade starts the run's trials in flight again. It does so for a run of several models,
// whose variants it renumbers.
func (r storedRun) restarts() bool {
	return r.ending == killed && strings.HasPrefix(r.command, twoModels)
}

// oldResults returns the old release's results.json.
func (r storedRun) oldResults(t *testing.T) map[string]any {
	return decode[map[string]any](t, read(t, r.expected+".json"))
}

// runIDs returns the ids that `runs --json` printed, oldest first.
func runIDs(t *testing.T, list string) (ids []string) {
	t.Helper()
	for line := range strings.Lines(list) {
		ids = append(ids, decode[struct{ ID string }](t, line).ID)
	}
	slices.Reverse(ids)
	return ids
}

func (in *installation) checkList(f fixture, oldList string) {
	t := in.t
	asArray := func(lines string) []any {
		return decode[[]any](t, "["+strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",")+"]")
	}
	want, got := asArray(oldList), asArray(in.Run("runs", "--json"))
	killedRun := want[0].(map[string]any)
	delete(killedRun, "cause")
	if !f.onStack {
		killedRun["status"] = "paused" // The old release did not notice that its process had ended.
	}
	wantKept(t, "runs --json", want, got, nil)
	table := in.Run("runs")
	for _, id := range runIDs(t, oldList) {
		if !strings.Contains(table, id) {
			t.Errorf("runs does not list %s:\n%s", id, table)
		}
	}
}

// checkReport requires every value of the old results.json and metrics.csv, in the same order.
func (in *installation) checkReport(run storedRun) {
	t := in.t
	in.Run("report", run.id)
	wantKept(t, run.name+": results.json", run.oldResults(t),
		decode[any](t, read(t, in.path(run.name, "results.json"))), reworded)
	wantKept(t, run.name+": metrics.csv", rows(t, run.expected+".csv"), rows(t, in.path(run.name, "metrics.csv")), nil)
	if page := read(t, in.path(run.name, "report.html")); !strings.Contains(page, run.id) {
		t.Errorf("%s: report.html does not name the run", run.name)
	}
}

func (in *installation) checkRegrade(run storedRun) {
	t, out := in.t, run.name+"-regraded"
	in.Run("regrade", run.id, "--out", out)
	want := run.oldResults(t)
	delete(want, "run_id")
	setup := want["run"].(map[string]any)
	delete(setup, "created")
	delete(setup, "suite_hash") // A regrade reads the built-in suite as it is now.
	setup["regrade_of"] = run.id
	wantKept(t, out, want, decode[any](t, read(t, in.path(out, "results.json"))), reworded)
}

// checkCompare sets the demo against the two-model run, and that against a run that this checkout stored.
func (in *installation) checkCompare(demo, twoModels storedRun) {
	t := in.t
	printed := in.Run("compare", demo.id, twoModels.id)
	for _, want := range []string{"workflow", "single", "mas", "small", "large", "critic", fmt.Sprint(outputCap)} {
		if !strings.Contains(printed, want) {
			t.Errorf("compare does not mention %q:\n%s", want, printed)
		}
	}
	printed = in.Run("compare", twoModels.name, twoModels.name+"-regraded", "--fail-on-regression")
	for _, arm := range decode[results](t, read(t, twoModels.expected+".json")).Analysis.Arms {
		if !strings.Contains(printed, arm.Name) {
			t.Errorf("compare does not pair %s:\n%s", arm.Name, printed)
		}
	}
}

// results is the part of results.json that a resumed run is checked by.
type results struct {
	Run struct {
		Models []struct {
			Name   string
			Prices *struct{ Input, Output float64 }
		}
	}
	Trials   []trial
	Analysis struct {
		Coverage struct {
			Partial bool
			Planned int `json:"planned_trials"`
		}
		Arms  []struct{ Name string }
		Spent struct{ Complete bool }
	}
}

type trial struct {
	Seq, Calls                     int
	Task, Variant, Model, Question string
	FinalSuccess                   bool `json:"final_success"`
	Exchanges                      []struct {
		Started time.Time
		Schema  string
		Lost    bool
		Usage   struct {
			Input  float64  `json:"input_tokens"`
			Output float64  `json:"output_tokens"`
			Cost   *float64 `json:"cost_usd"`
		}
	}
}

// score is a variant's right answers and model calls.
type score struct{ right, calls int }

// scoresOnce are the scores of one repeat with one model.
var scoresOnce = map[string]score{"workflow": {5, 0}, "single": {5, 13}, "mas": {6, 30}, "mine": {1, 6}}

// checkResume finishes an unfinished run, and gives a finished one a second repeat.
func (in *installation) checkResume(run storedRun, since time.Time) {
	t, args, repeats := in.t, []string{"resume", run.id}, 1
	switch run.ending {
	case answered:
		in.checkAnswer(run)
		return
	case finished:
		args, repeats = append(args, "--repeat", "2"), 2
	case paused:
		args = append(args, "--max-run-tokens", "10000000")
	case killed:
	}
	in.Run(args...)
	text := read(t, in.path(run.name, "results.json"))
	old, got := decode[results](t, read(t, run.expected+".json")), decode[results](t, text)

	if planned := old.Analysis.Coverage.Planned * repeats; got.Analysis.Coverage.Partial || len(got.Trials) != planned {
		t.Fatalf("%s: want %d trials and none left out, got %d and %+v", run.name, planned, len(got.Trials),
			got.Analysis.Coverage)
	}
	wantKept(t, run.name+": resumed", keptOnResume(run.oldResults(t)), keptOnResume(decode[map[string]any](t, text)), nil)
	if got.Analysis.Spent.Complete == (run.ending == killed) {
		t.Errorf("%s: the run's usage must be incomplete just if calls were lost", run.name)
	}
	scores := map[[2]string]score{}
	for _, trial := range got.Trials {
		key := [2]string{trial.Variant, trial.Model}
		sum := scores[key]
		if sum.calls += trial.Calls; trial.FinalSuccess {
			sum.right++
		}
		scores[key] = sum
	}
	for key, sum := range scores {
		if once := scoresOnce[key[0]]; sum != (score{once.right * repeats, once.calls * repeats}) {
			t.Errorf("%s: %s has %+v after %d repeats of %+v", run.name, key, sum, repeats, once)
		}
	}
	wentOn := slices.ContainsFunc(got.Trials, func(trial trial) bool {
		calls := trial.Exchanges
		return len(calls) > 1 && !calls[0].Lost && calls[0].Started.Before(since) && calls[len(calls)-1].Started.After(since)
	})
	if run.ending != finished && !run.restarts() && !wentOn {
		t.Errorf("%s: no trial went on from the call that the old release had reached", run.name)
	}
	if run.name != "demo" { // It calls the model inside masbench.
		in.checkCalls(run, got, since)
	}
}

// keptOnResume returns what a resume must not change in a results.json: the set-up, and each stored trial by number.
func keptOnResume(file map[string]any) map[string]any {
	setup, kept := file["run"].(map[string]any), map[string]any{}
	for _, name := range []string{"variants", "limits", "prompts", "seed"} {
		kept[name] = setup[name]
	}
	for _, model := range setup["models"].([]any) {
		model := model.(map[string]any)
		delete(model, "probe")
		kept[fmt.Sprint("model ", model["name"])] = model
	}
	for _, trial := range file["trials"].([]any) {
		kept[fmt.Sprint("trial ", trial.(map[string]any)["seq"])] = trial
	}
	return kept
}

// checkCalls requires that the model got exactly the calls that the trials have recorded since a time, each with its
// trial's model, key, prompt and output cap, and that each was charged at its model's prices.
func (in *installation) checkCalls(run storedRun, got results, since time.Time) {
	t := in.t
	type call struct{ model, question, schema string }
	recorded, received, questions := map[call]int{}, map[call]int{}, map[string]bool{}
	for _, trial := range got.Trials {
		questions[trial.Question] = true
		for _, exchange := range trial.Exchanges {
			if exchange.Lost || exchange.Started.Before(since) {
				continue
			}
			recorded[call{trial.Model, trial.Question, exchange.Schema}]++
			for _, model := range got.Run.Models {
				if model.Name != trial.Model || model.Prices == nil {
					continue
				}
				usage := exchange.Usage
				want := (usage.Input*model.Prices.Input + usage.Output*model.Prices.Output) / 1e6
				if usage.Cost == nil || !near(*usage.Cost, want) {
					t.Errorf("%s: a call of trial %d does not cost $%g", run.name, trial.Seq, want)
				}
			}
		}
	}

	calls := in.model.Calls()
	for _, sent := range calls[in.callsChecked:] {
		body := decode[struct {
			Model          string
			ResponseFormat struct {
				JSONSchema struct{ Name string } `json:"json_schema"`
			} `json:"response_format"`
		}](t, sent.Body)
		c := call{model: body.Model, schema: body.ResponseFormat.JSONSchema.Name}
		for question := range questions {
			if strings.Contains(sent.Body, question) {
				c.question = question
			}
		}
		received[c]++
		if sent.Key != keyOf(c.model) {
			t.Errorf("%s: %v was sent the key %q", run.name, c, sent.Key)
		}
		if strings.Contains(sent.Body, criticPrompt) != (c.schema == "review") {
			t.Errorf("%s: Critic's replaced prompt belongs in every review and nowhere else: %s", run.name, sent.Body)
		}
		if strings.Contains(run.command, typed) && !strings.Contains(sent.Body, fmt.Sprint(`tokens":`, outputCap)) {
			t.Errorf("%s: a call lacks the run's output cap: %s", run.name, sent.Body)
		}
	}
	in.callsChecked = len(calls)
	if len(received) == 0 || !maps.Equal(received, recorded) {
		t.Errorf("%s: the model got\n%v\nand the trials have recorded\n%v", run.name, received, recorded)
	}
}

// checkAnswer requires that resuming an ask or a research gives its stored answer again.
func (in *installation) checkAnswer(run storedRun) {
	t, want := in.t, strings.TrimSpace(read(in.t, run.expected+".txt"))
	if run.name == "ask" {
		printed := in.Run("resume", run.id)
		for _, word := range strings.Fields(want) {
			if strings.ContainsAny(word, "0123456789()") && !strings.Contains(printed, word) {
				t.Errorf("ask: %q is missing from\n%s", word, printed)
			}
		}
		return
	}
	oldReport := read(t, in.path(want))
	report := read(t, in.path(strings.TrimSpace(in.Run("resume", run.id, "--out", "research-again"))))
	if report != oldReport {
		t.Errorf("research: the report is\n%s\nand was\n%s", report, oldReport)
	}
}

// rows returns a CSV file's rows as decoded JSON.
func rows(t *testing.T, path string) any {
	t.Helper()
	text, err := json.Marshal(harness.Rows(t, path))
	must(t, err)
	return decode[any](t, string(text))
}

// wantKept fails the test unless got has every value of want, a decoded JSON value, in the same place. Objects may
// have gained members. Paths that match except, which may be nil, are not compared.
func wantKept(t *testing.T, what string, want, got any, except *regexp.Regexp) {
	t.Helper()
	if found := differences("", want, got, except); len(found) > 0 {
		t.Errorf("%s has %d differences:\n%s", what, len(found), strings.Join(found[:min(len(found), 12)], "\n"))
	}
}

func differences(path string, want, got any, except *regexp.Regexp) (found []string) {
	if except != nil && except.MatchString(path) {
		return nil
	}
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for _, name := range slices.Sorted(maps.Keys(want)) {
				found = append(found, differences(path+"."+name, want[name], got[name], except)...)
			}
			return found
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), want[i], got[i], except)...)
			}
			return found
		}
	case float64:
		if got, ok := got.(float64); ok && near(got, want) {
			return nil
		}
	default:
		if want == got {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.200s, and was %.200s", path, fmt.Sprint(got), fmt.Sprint(want))}
}

// near allows for the rounding that differs between processors.
func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Max(math.Abs(a), math.Abs(b)) }
