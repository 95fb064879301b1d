package report_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// wide is 100 team trials on 1,200 tables. In each, one request has the schema's outline, one has every table's name
// but that of the task's own, and one is an outside agent's, with the schema as JSON text. All have the rules.
func wide(t testing.TB) *fixture {
	f := scored(1, first("mas", 90, 100))
	var names, lines, rules []string
	for i := range 1200 {
		names = append(names, fmt.Sprintf("заказы_%04d", i))
		lines = append(lines, names[i]+`(id, "Customer", total, created_at, status)`)
	}
	for i := range 60 {
		rules = append(rules, fmt.Sprintf("Rule %d: count an order of kind %d only once it is paid.", i, i*7))
	}
	outline, rule := strings.Join(lines, "\n"), strings.Join(rules, "\n")
	f.Briefs[0] = &pb.Brief{Schema: outline, Rules: rule}
	for i, trial := range f.trials {
		calls, question := trial.GetBoard().GetLog().GetExchanges(), fmt.Sprintf("Question %d?\n", i)
		others := strings.Join(slices.Delete(slices.Clone(names), i*11, i*11+1), ", ")
		calls[0].Messages[0] = &pb.Message{Role: "system", Content: question + rule + "\nTables:\n" + outline + "\nPlan."}
		calls[1].Messages[0].Content = rule + question
		raw, err := json.Marshal(map[string]string{"a": question, "b": f.Briefs[0].Text()})
		must(t, err)
		calls[2].Messages, calls[2].RawRequest = nil, string(raw)
		calls[3].Messages[1].Content = lines[i*11] + "\nOther tables: " + others + "\n" + question
	}
	return f
}

// requests returns all that a trial sent, in order.
func requests(f *fixture, trial *pb.Trial) (texts []string) {
	for _, call := range trial.GetBoard().GetLog().GetExchanges() {
		for _, message := range call.GetMessages() {
			if texts = append(texts, message.GetContent()); message.GetAfterBrief() {
				texts[len(texts)-1] = f.Briefs[0].Text() + message.GetContent()
			}
		}
		if call.GetRawRequest() != "" {
			texts = append(texts, call.GetRawRequest())
		}
	}
	return texts
}

func TestTextThatRepeatsIsStoredOnce(t *testing.T) {
	f := wide(t)
	dir := f.write(t)
	for _, name := range []string{report.ResultsFile, report.PageFile} {
		// The requests come to 16 MB. The last table is in the brief, the outline, the list of names and the JSON.
		text := read(t, dir, name)
		if copies := strings.Count(text, "заказы_1150"); len(text) > 2<<20 || copies != 4 {
			t.Errorf("%s has %d bytes, and a table's name %d times", name, len(text), copies)
		}
	}

	var got results
	must(t, json.Unmarshal([]byte(read(t, dir, report.ResultsFile)), &got))
	texts := map[int]string{}
	join := func(text string, parts []int) string {
		for _, number := range parts {
			text += texts[number]
		}
		return text
	}
	for i, trial := range got.Trials {
		maps.Copy(texts, trial.Texts)
		var rebuilt []string
		for _, call := range trial.Exchanges {
			for _, message := range call.Messages {
				text := *cmp.Or(message.Content, new(""))
				if message.AfterBrief {
					text = got.Briefs[trial.Brief].Text + text
				}
				rebuilt = append(rebuilt, join(text, message.Parts))
			}
			if len(call.Messages) == 0 {
				rebuilt = append(rebuilt, join(call.RawRequest, call.RawRequestParts))
			}
		}
		if !slices.Equal(rebuilt, requests(f, f.trials[i])) {
			t.Fatalf("the requests of trial %d are not rebuilt as they were sent", i)
		}
	}
}
