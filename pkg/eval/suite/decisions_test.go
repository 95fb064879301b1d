package suite

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
	"github.com/masbench/masbench/proto/pb"
)

const tasksToReview = "question,sql,chart\nA?,select 1,bar\nB?,select 2,bar\nC?,select 3,bar\n"

func reviewedSuite(t testing.TB, path string) *Suite {
	t.Helper()
	s := mustLoad(t, path, Options{})
	if err := s.ApplyReview(); err != nil {
		t.Fatal(err)
	}
	return s
}

// decide saves a decision about a task as it now is, and returns the .gitattributes that this wrote.
func decide(t testing.TB, path string, d *pb.Decision) string {
	t.Helper()
	s := mustLoad(t, path, Options{})
	if at, found := s.lookUp(d.Task); found {
		d.Version = s.Tasks[at].Version()
	}
	edit, err := s.EditReview([]*pb.Decision{d}, nil)
	if err != nil {
		t.Fatal(err)
	}
	attributes, err := edit.Save(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return attributes
}

func overwrite(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestDecisionsChangeTasksAndNotTheHash(t *testing.T) {
	path := write(t, "q.csv", tasksToReview, "q.csv.review.yaml", "\ufeff# Ours.\r\n"+strings.ReplaceAll(`
- {task: 1, decision: accept, sql: "select '{a, b}'", at: 2026-01-03}
- {task: 1, decision: replace, sql: select 10, at: 2026-01-02 09:30}
- Task: 2
  Decision: Reword
  Question: Which B, from highest to lowest?
- {task: 2, decision: replace, sql: select 2 order by 1 desc}
- {task: 2, decision: accept near miss, kind: chart}
- {task: 3, decision: drop}
- {decision: accept-near-miss, near_miss: Zero Rows}
- {decision: accept-near-miss, near_miss: Zero Rows}
`, "\n", "\r\n"))
	s := reviewedSuite(t, path)
	wantEqual(t, mustLoad(t, path, Options{}).Hash(), s.Hash())
	wantEqual(t, []string{"select 10", "select '{a, b}'"}, s.Tasks[0].References)
	wantEqual(t, []string{pb.NearZeroRows}, s.Tasks[0].AcceptedNearMisses)
	wantEqual(t, 3, len(s.Tasks[0].Review.Decisions))
	second := s.Tasks[1]
	wantEqual(t, []any{"Which B, from highest to lowest?", "", true}, []any{second.Question, second.Chart, second.Ordered})
	wantEqual(t, []string{"3"}, s.RemoveDropped())
	wantEqual(t, 2, len(s.Tasks))
	wantEqual(t, 0, len(s.ReviewWarnings))
}

func TestADecisionFollowsItsTaskAndNoOther(t *testing.T) {
	path := write(t, "q.csv", tasksToReview)
	for _, id := range []string{"1", "2", "3"} {
		decide(t, path, &pb.Decision{Task: id, Action: pb.Accept, Sql: "select " + id + "00"})
	}
	// A new first row moves every id. A's spacing changes, B's reference is edited and C is gone.
	overwrite(t, path, "question,sql\nNew?,select 0\nB?,select 22\nD?,select 4\nE?,select 5\nA?,select   1\n")
	s := reviewedSuite(t, path)
	for i, want := range []int{1, 1, 1, 1, 2} {
		wantEqual(t, want, len(s.Tasks[i].References))
	}
	wantEqual(t, []string{
		path + ".review.yaml, line 3: the decision is set aside, since task 2 has changed since it was made",
		path + ".review.yaml, line 4: the decision is set aside, since task 3 has changed since it was made",
	}, s.ReviewWarnings)
}

func TestDecisionsThatWereMadeApartAndDifferWarn(t *testing.T) {
	s := reviewedSuite(t, write(t, "q.csv", tasksToReview, "q.csv.review.yaml", `
- {task: 1, decision: uphold, by: second, at: 2026-01-02}
- {task: 1, decision: replace, sql: select 10, by: first, at: 2026-01-01}
- {task: 2, decision: drop, by: first, at: 2026-01-01}
- {task: 2, decision: uphold, by: second, at: 2026-01-02, after: 1}
- {task: 3, decision: accept, sql: select 30, by: first, at: 2026-01-01}
- {task: 3, decision: accept, sql: select 31, by: second, at: 2026-01-01}
- {task: 9, decision: drop}
`))
	wantEqual(t, []string{"select 10"}, s.Tasks[0].References)
	wantEqual(t, "", s.Tasks[1].Excluded())
	if got := strings.Join(s.ReviewWarnings, "\n"); len(s.ReviewWarnings) != 2 ||
		!strings.Contains(got, `line 8: the decision is set aside, since the suite has no task "9"`) ||
		!strings.Contains(got, "line 2: this decision to uphold task 1 was made without first's to replace it") {
		t.Errorf("warnings: %s", got)
	}
}

func TestAnEntryWithNoTimeFollowsThoseAboveIt(t *testing.T) {
	path := write(t, "q.csv", tasksToReview, "q.csv.review.yaml", "[]\n")
	decide(t, path, &pb.Decision{Task: "1", Action: pb.Uphold, At: "2026-01-01T00:00:00Z"})
	saved, _ := os.ReadFile(path + ".review.yaml")
	overwrite(t, path+".review.yaml", string(saved)+"- {task: 1, decision: drop}\n")
	wantEqual(t, pb.Dropped, reviewedSuite(t, path).Tasks[0].Excluded())
	decide(t, path, &pb.Decision{Task: "1", Action: pb.Uphold, At: "2026-01-02T00:00:00Z"})
	wantEqual(t, "", reviewedSuite(t, path).Tasks[0].Excluded())
}

func TestAFaultyReviewFileNamesEachPlace(t *testing.T) {
	for text, want := range map[string]string{
		"- {task: 1, decision: acept, sql: x}":                   `line 1: decision is "acept"; did you mean`,
		"- {task: 1, decision: uphold}\n- {decision: drop}":      "line 2: drop needs a task",
		"- {task: 1, decision: accept}":                          "accept needs sql",
		"- {task: 1, decision: uphold, sql: select 1}":           "uphold takes no sql",
		"- {decision: accept-near-miss, near_miss: everything}":  "write one of cut_tie, duplicates",
		"- {task: 1, decision: drop, at: Tuesday}":               "write a date or a time",
		"- {task: 1, decision: drop, cause: x}":                  `unknown key "cause"`,
		"task: 1":                                                "expected a list of decisions",
		"# Ours.\n<<<<<<< HEAD\n- {task: 1}\n=======\n>>>>>>> b": "line 2: a merge left conflict markers",
	} {
		wantError(t, mustLoad(t, write(t, "q.csv", tasksToReview, "q.csv.review.yaml", text), Options{}).ApplyReview(), want)
	}
}

func TestAnyTextIsSavedOnOneLineAndReadBack(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"null", "007", "a: b #1", "x\n- y", "*z", "~", "{}"})).
		Filter(func(s string) bool { return s != "" && s == strings.TrimSpace(s) && !strings.Contains(s, "\r") })
	property.Check(t, func(t *rapid.T) {
		d := &pb.Decision{
			Task: text.Draw(t, "task"), Action: pb.Accept, Sql: text.Draw(t, "sql"), Why: text.Draw(t, "why"),
		}
		line := formatDecision(d)
		file, err := parseReview("f", line)
		if err != nil || strings.Count(line, "\n") != 1 {
			t.Fatalf("%q: %v", line, err)
		}
		if got := file.decisions[0]; got.Task != d.Task || got.Sql != d.Sql || got.Why != d.Why {
			t.Fatalf("%q is read as %v", line, got.Decision)
		}
	})
}

func TestSavingKeepsWhatPeopleWroteAndLosesNoOnesDecision(t *testing.T) {
	const own = "# Ours.\n  - {task: 1, decision: uphold}\n  # About C.\n  - task: 3\n    decision: drop"
	path := write(t, "q.csv", tasksToReview, "q.csv.review.yaml", own)
	late, err := mustLoad(t, path, Options{}).EditReview([]*pb.Decision{{Task: "1", Action: pb.Drop}}, nil)
	wantEqual(t, nil, err)
	second := &pb.Decision{Task: "2", Action: pb.Uphold}
	wantEqual(t, "", decide(t, path, second))
	_, err = late.Save(t.Context())
	wantError(t, err, "has just been changed by someone else")
	got, _ := os.ReadFile(path + ".review.yaml")
	wantEqual(t, strings.Replace(own, "  # About", "  "+formatDecision(second)+"  # About", 1)+"\n", string(got))

	undone, err := mustLoad(t, path, Options{}).EditReview(nil, []*pb.Decision{second})
	wantEqual(t, nil, err)
	wantEqual(t, own+"\n", undone.after.text)
}

func TestTwoPeoplesDecisionsMergeInGit(t *testing.T) {
	path := write(t, "q.csv", tasksToReview)
	git := func(args ...string) {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-c", "user.name=n", "-c", "user.email=n@example.com"}, args...)...)
		cmd.Dir, cmd.Env = filepath.Dir(path), []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, out)
		}
	}
	commit := func() { git("add", "-A"); git("commit", "-m", "m") }
	git("init", "-b", "first")
	commit()
	// In the first round both create the file. In each, both decide about the same tasks.
	for round, sql := range []string{"select 10", "select 20"} {
		git("branch", "-f", "second")
		for _, person := range []string{"second", "first"} {
			git("checkout", person)
			for i, task := range []string{"3", "2"} {
				d := &pb.Decision{Task: task, Action: pb.Accept, By: person, Sql: sql + " -- " + person + "\n+ 1"}
				wantEqual(t, round+i == 0, decide(t, path, d) != "")
			}
			commit()
		}
		git("merge", "second")
		s := reviewedSuite(t, path)
		wantEqual(t, []int{1, 3 + 2*round, 3 + 2*round},
			[]int{len(s.Tasks[0].References), len(s.Tasks[1].References), len(s.Tasks[2].References)})
	}
}
