package report_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/testenv/browsertest"
	"github.com/masbench/masbench/proto/pb"
)

const (
	noMargins  = "No table has the cost of goods. " + markup
	whichYear  = "Calendar or fiscal year? " + markup
	fiscalYear = "The fiscal year. " + markup
)

func refusal(outcome, reason string) attempt {
	return attempt{&pb.Candidate{Decline: new(noMargins)}, &pb.Grade{Outcome: outcome, Reason: reason}}
}

// replying makes a run from its tasks' kinds and each variant's replies, a letter for each task. A task expects an
// (a)nswer, a (d)ecline or a (q)uestion, or is a (f)ollow-up of the last. A reply is (r)ight, (w)rong, a (d)ecline or
// (b)roken, and in capitals comes after a question.
func replying(kinds string, variants ...string) *fixture {
	f := newFixture()
	for i, kind := range kinds {
		task := &pb.Task{
			Id: fmt.Sprint("T", i+1), Question: fmt.Sprintf("What is the revenue of shop %d?", i+1),
			Expected: rows("Kazan=513.57", "Moscow=357.86", "Tula=218.57"), References: []string{"SELECT 1"},
		}
		switch kind {
		case 'd':
			task.Expect, task.Expected, task.References = pb.ExpectDecline, nil, nil
		case 'q':
			task.Expect, task.Clarification = pb.ExpectClarify, fiscalYear
		case 'f':
			last := f.Tasks[i-1]
			task.Follows, task.ConversationId = last.GetId(), cmp.Or(last.GetConversationId(), last.GetId())
			task.Conversation = []*pb.EarlierQuestion{{Question: last.GetQuestion(), Answer: "label | value\n" + markup}}
		}
		f.Tasks = append(f.Tasks, task)
	}
	for _, replies := range variants {
		variant, letters, _ := strings.Cut(replies, ":")
		f.Run.Variants = append(f.Run.Variants, newFixture(variant).Run.GetVariants()...)
		for i, letter := range letters {
			task := f.Tasks[i]
			trial := trialOf(i, variant, rolesOf[variant], replyTo(task, unicode.ToLower(letter)))
			if trial.Board.Conversation = task.GetConversation(); unicode.IsUpper(letter) {
				trial.Board.Clarifications = []*pb.Clarification{{Questions: []string{whichYear}, Reply: new(fiscalYear)}}
			}
			f.add(trial)
		}
	}
	return f
}

func replyTo(task *pb.Task, letter rune) attempt {
	switch {
	case letter == 'b':
		return broken()
	case letter == 'd' && task.ExpectsRefusal():
		return refusal(pb.Success, "")
	case letter == 'd':
		return refusal(pb.Declined, "the data can answer this")
	case task.ExpectsRefusal():
		return answer(rows("Total=0"), &pb.Grade{Outcome: pb.ShouldDecline, Reason: "the data cannot answer this"})
	case letter == 'w':
		return wrong(task)
	}
	return right(task)
}

// talking has every kind of task and of reply. The first three answers of single are a pie, a number and a table.
func talking() *fixture {
	f := replying("aaaffddqq", "single:rrrwbwwwr", "mas:RdrrrddRw")
	for i, kind := range []string{pb.ChartPie, pb.ChartNumber, pb.ChartTable} {
		f.trials[i].Board.Log.Candidates[0].Report.Chart = kind
	}
	f.trials[1].Board.Log.Candidates[0].Table = rows("Kazan=1234567.89")
	return f
}

func TestRightDeclinedAndWrongAreToldApart(t *testing.T) {
	f := talking()
	a := f.analyze(t)
	says(t, printed(t, a),
		"Variant Answered right Declined rightly Declined needlessly Wrong but answered No answer "+
			"single 4 0 0 4 1 mas 5 2 1 1 0 Declining is right where",
		"Variant Asked where needed Not asked where needed Asked needlessly single 0 2 0 mas 1 1 1")
	says(t, markdown(t, a), "### Right, declined and wrong", "| mas | 5 | 2 | 1 | 1 | 0 |", "### Questions to the user")
	var got []string
	for _, row := range metrics(t, f.write(t))[9:] {
		got = append(got, strings.Join([]string{row["expect"], row["reply"], row["asked"], row["cluster"]}, " "))
	}
	says(t, strings.Join(got, ", "), "answer right_answer true T1, answer needless_refusal false T2, "+
		"answer right_answer false T3, answer right_answer false T3, answer right_answer false T3, "+
		"decline right_refusal false T6, decline right_refusal false T7, clarify right_answer true T8, "+
		"clarify wrong_answer false T9")
}

func TestRepliesTakeNoRoomWhereNobodyDeclinesOrAsks(t *testing.T) {
	a := demo().analyze(t)
	says(t, printed(t, a)+printed(t, report.Compare(a, a)), "!Declined", "!Asked", "!conversation")
	_, folded, _ := strings.Cut(markdown(t, a), "<details>")
	says(t, folded, "| workflow | 5 | 0 | 0 | 0 | 1 | | single | 5 | 0 | 0 | 1 | 0 |", "!Asked")
	says(t, printed(t, replying("aa", "mas:rd").analyze(t)), "mas 1 0 1 0 0", "!Asked")
	says(t, printed(t, replying("ad", "mas:rw").analyze(t)), "mas 1 0 0 1 0", "!Asked")
	says(t, printed(t, replying("aa", "mas:rR").analyze(t)), "Asked needlessly mas 0 0 1")
}

func TestTheVerdictWarnsOfALeaderThatIsOftenWrong(t *testing.T) {
	kinds, bold := strings.Repeat("a", 20), "single:"+strings.Repeat("r", 12)+strings.Repeat("w", 8)
	careful := strings.Repeat("r", 10) + strings.Repeat("d", 10)
	says(t, printed(t, replying(kinds, bold, "mas:"+careful).analyze(t)),
		"single is right 60% of the time, but gives clearly more wrong answers: 40%, against 0% for mas (right 50%).")
	says(t, printed(t, replying(kinds, bold, "mas:"+careful[:15]+"wwwww").analyze(t)), "!clearly more")

	before, after := replying(kinds, "single:"+careful).analyze(t), replying(kinds, bold).analyze(t)
	says(t, printed(t, report.Compare(before, after)), "single gives clearly more wrong answers: 40%, up from 0%.",
		"single, before 10 0 10 0 0 single, after 12 0 0 8 0")
	says(t, printed(t, report.Compare(after, before)), "!clearly more")
}

func repliesAndCharts(p *tab) {
	p.Shows("#variants", "wrong but answered")
	p.Shows("#replies", "mas Answered right 5 Declined rightly 2 Declined needlessly 1 Wrong but answered 1")
	p.Shows("#questions", "single 0 2 0 mas 1 1 1")
	p.Shows("main", "The intervals are over 7 conversations", "paired by conversation")
	p.Screenshot("replies", "")
	p.Click("#replies .wrong_answer a")
	p.Shows("#list tbody", "T4 single wrong_table", "T6 single should_decline", "!T5", "!mas")
	p.Click("#filter-clear")
	p.Choose("#filter-outcome", "Asked a question")
	p.Shows("#list tbody", "T1 mas success Asked a question", "T8 mas", "!single")
	p.Resize(browsertest.Phone)
	const start = `</script></template><img src=x`
	for seq, phrases := range map[int][]string{
		3:  {"Earlier in the conversation What is the revenue of shop 3? label | value " + start, "!The task expects"},
		5:  {"should_decline", "The task expects: A refusal", "Its table", "!Expected table", "!Reference"},
		7:  {"A question first", "It did not ask. The user meant: The fiscal year. " + start},
		9:  {"no need to ask", "It asked: Calendar or fiscal year? " + start, "The user replied: The fiscal year."},
		10: {"It declined: No table has the cost of goods. " + start, "Expected table", "!Its table", "!Its query"},
		14: {"success", "It declined:", "!There is no table"},
		0:  {"Its chart", "513.57 (47%)"},
		1:  {"Chart number", "Its chart"},
		2:  {"Chart table", "!Its chart"},
	} {
		p.Eval(fmt.Sprintf("location.hash = 'trial-%d'", seq))
		p.Shows("#trial-title", fmt.Sprintf("T%d · %s", seq%9+1, []string{"single", "mas"}[seq/9]))
		p.Shows("dialog", phrases...)
		p.Is("document.querySelector('dialog').scrollWidth <= innerWidth", "true")
		p.Screenshot(fmt.Sprint("reply-", seq), "dialog")
	}
	p.Eval("location.hash = 'trial-1'")
	p.Wait("document.querySelector('.chart svg')?.getAttribute('aria-label') === 'label: Kazan; value: 1234567.89'")
	p.Is("document.images.length + ' ' + window.ran", "0 undefined")
}
