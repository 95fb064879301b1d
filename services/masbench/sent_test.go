package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/testenv"
)

func TestCheckShowsWhatIsSentAndExamplesCanBeTurnedOff(t *testing.T) {
	shop, model := newShop(t), startModel(t, shopAgent)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL, "DATABASE_URL="+shop.reader)
	s.write("q.csv", shopQuestions)
	const with = "orders(id int PK, city text ['Oslo','Rome'], total numeric)"
	const without = "orders(id int PK, city text, total numeric)"
	s.run("check", "--suite", "q.csv", "--rules", s.write("rules.txt", "In kroner."), "--show-sent").
		prints(with, "In kroner.", "What did each city buy, again?", "Cities are towns.")
	s.run("--suite", "q.csv", "--model", "m", "--variant", "single", "--out", "out")
	if !strings.Contains(fmt.Sprint(requestBodies(model)), with) {
		t.Error("the model was sent another schema than check showed")
	}

	s.run("check", "--suite", "q.csv", "--no-examples", "--show-sent").prints(without)
	s.write("off.yaml", "examples: off\ntasks: [{question: Who buys, sql: SELECT city FROM orders}]")
	s.run("check", "--suite", "off.yaml", "--show-sent").prints(without)
	s.write("unsure.yaml", "examples: few\ntasks: [{question: Who buys, sql: SELECT city FROM orders}]")
	s.start("check", "--suite", "unsure.yaml").exits(exitBadInput).prints("line 1", "examples")

	for _, args := range [][]string{{"--suite", "off.yaml"}, nil} {
		if args == nil {
			s.write("masbench.yaml", "examples: off")
		}
		before := len(model.Requests())
		s.run(append([]string{"ask", "Who buys?", "--model", "m"}, args...)...)
		sent := fmt.Sprint(requestBodies(model)[before:])
		if !strings.Contains(sent, without) || strings.Contains(sent, with) {
			t.Errorf("ask %v sent %s", args, sent)
		}
	}
}

func TestTheBuiltInSuitesKeepTheValuesThatTheirQuestionsNeed(t *testing.T) {
	s := newShell(t, "RESULTS_URL="+testenv.Postgres(t))
	s.run("check", "--show-sent").prints(
		"['Kazan','Moscow','Tula']", "['cancelled','completed']", "['Accessories','Books','Electronics']",
		"['damaged','incomplete']")
	s.run("check", "--suite", "sales-full", "--task", "E1", "--show-sent").prints(
		"['Kazan','Moscow','Omsk','Tula']", "['business','consumer']",
		"['Books','Electronics','Garden','Kitchen','Toys']",
		"['cancelled','completed','pending']", "['app','phone','web']",
		"['card','cash','transfer']", "['damaged','late','wrong item']")
}
