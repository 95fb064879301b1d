package grade

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/proto/pb"
)

func lines(t *testing.T, name string) []string {
	text, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestLabelledAnswers(t *testing.T) {
	c := newFixture(t)
	const everything = `SELECT (SELECT string_agg(relname, ',' ORDER BY relname) FROM pg_class
			WHERE relnamespace = 'public'::regnamespace),
		(SELECT string_agg(t::text, ',') FROM customers t), (SELECT string_agg(t::text, ',') FROM orders t),
		(SELECT string_agg(t::text, ',') FROM items t), (SELECT string_agg(t::text, ',') FROM returns t)`
	before := c.answer(c.sales, everything).Table

	loaded, err := suite.Load("testdata/tasks.jsonl", suite.Options{})
	must(t, err)
	tasks := map[string]*pb.Task{}
	for _, task := range loaded.Tasks {
		task.Database, tasks[task.Id] = c.sales, task.Task
	}
	limits := pb.DefaultLimits()
	limits.SqlTimeoutNanos = int64(time.Second)
	for _, line := range lines(t, "answers.jsonl") {
		var answer struct {
			Task, SQL, Kind string
			Expect          bool
			NearMiss        *bool `json:"near_miss"`
		}
		must(t, json.Unmarshal([]byte(line), &answer))
		match, err := c.Query(t.Context(), tasks[answer.Task], limits, answer.SQL)
		must(t, err)
		if match.Correct != answer.Expect || (match.Reason == "") != answer.Expect || match.Exact && !match.Correct {
			t.Errorf("%s, %s: got %v", answer.Task, answer.Kind, match)
		}
		if near := len(match.NearMisses) > 0; answer.NearMiss != nil && near != *answer.NearMiss || near && answer.Expect {
			t.Errorf("%s, %s: the near misses are %v", answer.Task, answer.Kind, match.NearMisses)
		}
		if how, _, ok := strings.Cut(answer.Kind, ":"); ok && !strings.Contains(match.Reason, how) {
			t.Errorf("%s: the reason is %q", answer.Kind, match.Reason)
		}
	}
	if !identical(before, c.answer(c.sales, everything).Table) {
		t.Error("the database changed")
	}
}

func TestRules(t *testing.T) { checkCases(t, "rules.txt") }

func TestChance(t *testing.T) { checkCases(t, "chance.txt") }

func TestAnalystsCases(t *testing.T) { checkCases(t, "staff.txt") }

func checkCases(t *testing.T, file string) {
	c := newFixture(t)
	var task *pb.Task
	db := c.sales
	for i, line := range lines(t, file) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "", "#":
		case "database":
			db = c.load(rest, strings.Join(lines(t, rest+".sql"), "\n"))
		case "ref", "ordered":
			task = c.task(rest)
			task.Database, task.Ordered = db, word == "ordered"
		case "asks":
			task.Question = rest
			(&suite.Task{Task: task}).InferOrder()
		case "or":
			task.References = append(task.References, rest)
		case "tolerance":
			tolerance, err := strconv.ParseFloat(rest, 64)
			must(t, err)
			task.Tolerance = &tolerance
		case "near":
			kinds, rest, _ := strings.Cut(rest, " ")
			sql, reason, _ := strings.Cut(rest, " => ")
			match := c.match(task, sql)
			if match.Correct || strings.Join(match.NearMisses, ",") != kinds || !strings.Contains(match.Reason, reason) {
				t.Errorf("%s:%d: %s: got %v, %s", file, i+1, line, match.NearMisses, match.Reason)
			}
		case "right", "wrong":
			sql, reason, _ := strings.Cut(rest, " => ")
			match := c.match(task, sql)
			if match.Correct != (word == "right") || !strings.Contains(match.Reason, reason) ||
				strings.Contains(match.Reason, "query") || len(match.NearMisses) > 0 {
				t.Errorf("%s:%d: %s: got %v, %s", file, i+1, line, match.NearMisses, match.Reason)
			}
		default:
			t.Fatalf("%s:%d: unknown word %q", file, i+1, word)
		}
	}
}
