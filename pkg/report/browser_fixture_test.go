package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

const (
	longID       = "a_task_whose_id_is_sixty_five_characters_long_and_has_no_space_in"
	hebrew       = "החזרות"
	paraphrase   = "How much did the marzipan bring in?"
	longQuestion = "What is the revenue of each shop, "
)

// withModels gives a fixture a variant for each design and model.
func withModels(designs []string, models ...string) *fixture {
	f := newFixture()
	f.Run.Models = nil
	for i, model := range models {
		f.Run.Models = append(f.Run.Models, &pb.Model{Name: model, Prices: &pb.Prices{Input: 1, Output: 5}})
		for _, variant := range newFixture(designs...).Run.GetVariants() {
			variant.Name, variant.ModelName = variant.GetName()+"@"+model, model
			for role := range variant.GetModels() {
				variant.Models[role] = int32(i)
			}
			f.Run.Variants = append(f.Run.Variants, variant)
		}
	}
	return f
}

// addTrial adds a variant's trial that cost so many dollars.
func (f *fixture) addTrial(task int, variant *pb.Variant, dollars float64, a attempt) *pb.Trial {
	trial := trialOf(task, variant.GetBaseName(), rolesOf[variant.GetBaseName()], a)
	trial.Model, trial.Board.Spending.Usage.CostUsd = variant.GetModelName(), dollars
	f.add(trial)
	return trial
}

// realistic has three designs with two models on 66 tasks, three times over, and a quarter of its trials fail.
// Every third task has the tag "time", and every wrong answer's reason has that word. T2 has a paraphrase, which is
// always answered wrongly. The next tasks have awkward texts, a suspicion and a decision.
func realistic() *fixture {
	f := withModels([]string{"single", "sgr", "mas"}, "small", "large")
	f.Run.Repeats = 3
	for i := range 66 {
		f.Tasks = append(f.Tasks, &pb.Task{
			Id: fmt.Sprint("T", i+1), Question: fmt.Sprintf("What is the revenue of shop %d?", i+1),
			Expected: rows("Kazan=513.57", "Tula=218.57"), Tags: []string{[]string{"time", "join", "rank"}[i%3]},
			References: []string{"SELECT label, sum(value)\nFROM orders\nGROUP BY 1"},
		})
	}
	f.Tasks[1].Paraphrases = slices.Repeat([]string{paraphrase}, 4)
	f.Tasks[2].Question = strings.Repeat(longQuestion, 12) + "in zlotys?"
	f.Tasks[3].Id, f.Tasks[3].Question = longID, "Who bought "+strings.Repeat("Donaudampfschiff", 20)+"?"
	f.Tasks[4].Question = "מה סך ההחזרות בשנת 2025?"
	f.Tasks[5].Suspicions = []string{"the reference keeps cancelled orders"}
	f.Tasks[6].Review = &pb.TaskReview{Decisions: []*pb.Decision{{Task: "T7", Action: "uphold", By: "Ann"}}}
	random := rand.New(rand.NewPCG(3, 4))
	for repeat := range int32(3) {
		for i, task := range f.Tasks {
			for wording := range int32(1 + len(task.GetParaphrases())) {
				for at, variant := range f.Run.GetVariants() {
					a := right(task)
					if random.Float64() < []float64{0.4, 0.3, 0.25, 0.3, 0.2, 0.03}[at] || wording > 0 || i == 5 {
						a = wrong(task)
						a.grade.Reason = fmt.Sprint("a value differs this time, by ", random.IntN(9))
					}
					trial := f.addTrial(i, variant, []float64{0.001689, 0.001733, 0.003, 0.008, 0.009, 0.015}[at], a)
					if trial.Repeat, trial.Paraphrase = repeat+1, wording; wording > 0 {
						trial.Board.Question = paraphrase
					}
				}
			}
		}
	}
	return f
}

// dozen has twelve variants whose long names differ only at the end, and whose dots lie close together.
func dozen() *fixture {
	const family = "accounts/fireworks/models/meta-llama-3.1-instruct-turbo-"
	f := withModels([]string{"single", "sgr", "mas"}, family+"8b", family+"70b", family+"405b", family+"405b-long")
	for i := range 30 {
		f.Tasks = append(f.Tasks, &pb.Task{Id: fmt.Sprint("T", i+1), Question: "What is the total?", Expected: rows("All=1")})
		for at, variant := range f.Run.GetVariants() {
			a := right(f.Tasks[i])
			if i < []int{12, 11, 9, 6, 5, 5, 3, 1, 1, 2, 1, 0}[at] {
				a = wrong(f.Tasks[i])
			}
			f.addTrial(i, variant, []float64{1, 2, 6, 7}[at/3]*[]float64{1, 1.2, 2}[at%3]/1000, a)
		}
	}
	return f
}

// differing is an answer that differs from the expected table in the rows at some indexes.
func differing(expected, got *pb.Table, reason string, indexes ...int32) attempt {
	pick := func(t *pb.Table) *pb.DifferingRows {
		picked := &pb.DifferingRows{Count: int64(len(indexes)), Indexes: indexes}
		for _, i := range indexes {
			picked.Rows = append(picked.Rows, t.GetRows()[i])
		}
		return picked
	}
	match := &pb.Match{
		Expected: table.Head(expected, 50, 1<<20), Difference: &pb.Difference{Missing: pick(expected), Extra: pick(got)},
	}
	for i := range expected.GetColumns() {
		match.ColumnMap = append(match.ColumnMap, int32(i))
	}
	return answer(table.Head(got, 200, 1<<20), &pb.Grade{Outcome: pb.WrongTable, Reason: reason, Match: match})
}

// The trials of awkward.
const (
	farRowTrial = "#trial-0"
	twinTrial   = "#trial-1"
	orderTrial  = "#trial-2"
	wideTrial   = "#trial-3"
	hebrewTrial = "#trial-4"
	wordTrial   = "#trial-5"
)

// awkward has a trial for each kind of difference that is hard to show.
func awkward() *fixture {
	var pairs []string
	for i := range 300 {
		pairs = append(pairs, fmt.Sprintf("shop %d=%d", i+1, 2*(i+1)))
	}
	long := rows(pairs...)
	pairs[249] = "shop 250=777"

	twin := differing(rows("Total=900"), rows("Total=950"), "on the twin database next_year, a value differs", 0)
	match := twin.grade.GetMatch()
	match.Twin, match.Difference.Expected, match.Difference.Answer = "next_year", match.GetExpected(), twin.GetTable()
	match.Expected, twin.Table = nil, rows("Total=15260")

	order := differing(rows("a=1", "b=2", "c=3"), rows("c=3", "b=2", "a=1"), "the rows are in the wrong order", 0, 2)
	order.grade.Match.Difference.OnlyOrder = true

	broad := func(last string) *pb.Table {
		t := rows("Kazan=1")
		for i := range 14 {
			t.Columns = append(t.Columns, &pb.Column{Name: fmt.Sprint("revenue_of_month_", i), Type: "numeric"})
			t.Rows[0].Cells = append(t.Rows[0].Cells, &pb.Cell{Text: "1234567.89"})
		}
		t.Rows[0].Cells[15].Text = last
		return t
	}
	word := strings.Repeat("Donaudampfschiff", 20)
	f := newFixture("single")
	for i, a := range []attempt{
		differing(long, rows(pairs...), "a value differs", 249), twin, order,
		differing(broad("5"), broad("6"), "a value differs", 0),
		differing(rows(hebrew+"=-120"), rows(hebrew+"=-95"), "the row ("+hebrew+", -95) is not expected", 0),
		differing(rows(word+"=1"), rows(word+"=2"), "the row ("+word+", 2) is not expected", 0),
	} {
		f.Tasks = append(f.Tasks, &pb.Task{Id: fmt.Sprint("T", i+1), Question: "Which?", Expected: rows("Total=15260")})
		f.add(trialOf(i, "single", rolesOf["single"], a))
	}
	f.trials[4].Board.Question = "מה סך ההחזרות בשנת 2025?"
	f.Tasks[5].Id, f.trials[5].Board.Question = longID, word
	return f
}
