package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/proto/pb"
)

// answered makes a run from "variant:..ab", which has a letter for each task: . is right, n a near miss, t wrong on a
// twin, e an SQL error, l stopped by a limit, and any other a wrong table of its own.
func answered(answers ...string) *fixture {
	var scores []string
	for _, text := range answers {
		variant, letters, _ := strings.Cut(text, ":")
		scores = append(scores, variant+":"+strings.Repeat("1", len(letters)))
	}
	f := scored(1, scores...)
	for _, text := range answers {
		variant, letters, _ := strings.Cut(text, ":")
		for task, letter := range letters {
			a := wrong(f.Tasks[task])
			a.Table = rows("Total=" + strings.Repeat("1", int(letter)-'-'))
			switch letter {
			case '.':
				continue
			case 'n':
				a.grade.Match.NearMisses = []string{pb.NearPercentage}
			case 't':
				a.grade.Match.Twin = "twin"
			case 'e', 'l':
				a = broken()
			}
			trial := trialOf(task, variant, rolesOf[variant], a)
			if letter == 'l' {
				stop(trial, pb.Budget, "--max-tokens")
			}
			at := slices.IndexFunc(f.trials, func(t *pb.Trial) bool { return t.Variant == variant && t.Task == int32(task) })
			trial.Seq, f.trials[at] = int32(at), trial
		}
	}
	return f
}

func queueOf(t *testing.T, f *fixture) (queue []string) {
	for _, item := range f.analyze(t).Doubt.Queue {
		queue = append(queue, item.Task+" "+strings.Join(item.Reasons, " "))
	}
	return queue
}

func TestTheQueueIsMostDoubtfulFirst(t *testing.T) {
	f := answered("single:.tan.aaelaa", "mas:..b..aaela.", "sgr:..c...aela.")
	f.Tasks[4].Suspicions = []string{"the reference keeps a NULL"}
	f.Tasks[9].Suspicions = f.Tasks[4].Suspicions
	want := []string{
		"T10 variants_agree all_fail suspect_reference", "T7 variants_agree all_fail", "T6 variants_agree", "T4 near_miss",
		"T3 all_fail", "T8 all_fail", "T2 twin", "T5 suspect_reference", "T1 spot_check",
	}
	if diff := cmp.Diff(want, queueOf(t, f)); diff != "" {
		t.Error(diff)
	}
	a := f.analyze(t)
	says(t, printed(t, a), "Six tasks are in doubt: T10, T7, T6, T4, T3 and T2. The verdict would stand", "!depends",
		"In task T10, the reference keeps a NULL.")
	says(t, markdown(t, a), "### Tasks in doubt", "| T4 | What is the total? | near miss: a percentage for a share")

	for task, action := range map[int]string{9: pb.Uphold, 6: pb.Replace, 5: pb.Accept, 0: pb.Uphold} {
		f.Tasks[task].Review = &pb.TaskReview{Decisions: []*pb.Decision{{Task: "x", Action: action, Why: "checked"}}}
	}
	if diff := cmp.Diff(want[2:8], queueOf(t, f)); diff != "" {
		t.Errorf("after decisions: %s", diff)
	}
	says(t, markdown(t, f.analyze(t)), "| T10 | uphold | | | checked |", "The grades follow 4 decisions",
		"!In task T10")

	// Right tables that were lost to their summaries say nothing against the reference.
	f = answered("single:.", "mas:.")
	for _, trial := range f.trials {
		stop(trial, pb.BadReport, "")
	}
	if queue := queueOf(t, f); queue != nil {
		t.Errorf("the queue has %q", queue)
	}
}

func TestASlipThatVariantsShareNowAndThenIsNoAgreement(t *testing.T) {
	says(t, printed(t, scored(4, "single:3201", "mas:3141").analyze(t)), "One task is in doubt: T4.")
}

func TestAnswersAgreeWhateverTheirForm(t *testing.T) {
	text := func(result *pb.Table, sql string, columnMap ...int32) *pb.Trial {
		a := wrong(&pb.Task{Expected: rows("a=1", "b=2")})
		a.Table, a.Sql, a.grade.Match.ColumnMap = result, sql, columnMap
		return trialOf(0, "", nil, a)
	}
	wide := rows("2026-01-01=363.333333", "Kazan=5.00")
	wide.Columns = append(wide.Columns, &pb.Column{Name: "extra", Type: "text"})
	for _, row := range wide.Rows {
		row.Cells = append(row.Cells, &pb.Cell{Text: "x"})
	}
	base := text(rows("KAZAN=5", "2026-01=363.33"), "", 0, 1)
	for name, c := range map[string]struct {
		a, b    *pb.Trial
		answers int
	}{
		"order, case, rounding, months and extra columns": {text(wide, "", 0, 1), base, 1},
		"captions":       {text(rows("Sum=5"), "SELECT 'Sum'", 0, 1), text(rows("All=5"), "SELECT 'All'", 0, 1), 1},
		"labels":         {text(rows("Sum=5"), "", 0, 1), text(rows("All=5"), "", 0, 1), 2},
		"swapped values": {base, text(rows("KAZAN=363.33", "2026-01=5"), "", 0, 1), 2},
		"whole numbers":  {text(rows("a=15260"), "", 0, 1), text(rows("a=15261"), "", 0, 1), 2},
	} {
		c.a.Seq, c.b.Seq = 0, 1
		shown := review.NewCase(&pb.Task{}, []*pb.Trial{c.a, c.b}).Answers
		if len(shown) != c.answers || len(shown[0].Table.Columns) != 2 {
			t.Errorf("%s: want %d answers, the narrowest shown; got %v", name, c.answers, shown)
		}
	}
}

func TestTheHeadlineSaysWhenItDependsOnDoubts(t *testing.T) {
	times := strings.Repeat
	for name, c := range map[string]struct {
		run     *fixture
		phrases []string
	}{
		"near misses make the gap": {answered("single:"+times("n", 8)+times(".", 12), "mas:"+times(".", 20)), []string{
			"mas is better than single. This verdict depends on 8 tasks in doubt.",
			"the verdict could be: “This suite is too easy to rank these variants.”",
		}},
		"plain errors make the gap": {answered("single:n"+times("e", 12)+"....", "mas:"+times(".", 17)), []string{
			"mas is better than single.", "!depends", "One task is in doubt: T1. The verdict would stand if it went",
		}},
		"wrong references hide a gap": {
			answered("single:"+times("a", 5)+times(".", 5), "mas:"+times("a", 5)+times(".", 5),
				"sgr:"+times(".", 5)+times("e", 5)),
			[]string{"cannot rank these variants. This verdict depends on 5 tasks", "better than sgr"},
		},
		"doubts on both sides cancel out": {
			answered("single:"+times("n", 8)+times(".", 8), "mas:"+times(".", 8)+times("n", 8)),
			[]string{"16 tasks cannot rank these variants. This verdict depends on 16 tasks in doubt."},
		},
		"all fail alike": {answered("single:"+times("a", 9)+".....", "mas:"+times("b", 9)+"....."), []string{
			"!depends", "Nine tasks are in doubt",
		}},
		"one variant": {answered("mas:" + times("n", 10) + times(".", 10)), []string{
			"This verdict depends on 10 tasks in doubt.", "mas was right 100% of the time",
		}},
		"too easy": {answered("single:e"+times(".", 39), "mas:"+times(".", 40)), []string{
			"This suite is too easy to rank these variants.", "add harder tasks", "!It would take", "No task is in doubt.",
		}},
		"too easy for the best two": {
			answered("single:"+times(".", 20), "mas:"+times(".", 20), "sgr:"+times("e", 20)),
			[]string{"is better than sgr", "too easy for them", "!It would take"},
		},
		"too hard": {answered("single:"+times("e", 40), "mas:."+times("e", 39)), []string{
			"This suite is too hard to rank these variants.", "!It would take",
		}},
		"limits are not hardness": {answered("single:"+times("l", 40), "mas:"+times("l", 40)), []string{
			"!too hard", "No task is in doubt.",
		}},
	} {
		t.Run(name, func(t *testing.T) { says(t, printed(t, c.run.analyze(t)), c.phrases...) })
	}
}

func TestTheQueueHoldsTheTasksOnWhichTheVerdictTurns(t *testing.T) {
	// Six wins are a finding, so only from nine on can it spare three.
	for wins, want := range map[int]int{2: 0, 6: 6, 8: 8, 9: 0} {
		f := answered("single:"+strings.Repeat("a", wins)+"....", "mas:"+strings.Repeat(".", wins+4))
		if got := strings.Count(strings.Join(queueOf(t, f), "\n"), review.Decisive); got != want {
			t.Errorf("%d wins: the verdict turns on %d tasks, want %d", wins, got, want)
		}
	}
	// Two losses keep seven wins from being a finding.
	f := answered("single:eeeeeee..", "mas:.......aa")
	if diff := cmp.Diff([]string{"T8 verdict_turns", "T9 verdict_turns"}, queueOf(t, f)[:2]); diff != "" {
		t.Error(diff)
	}
}
