package grade

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const (
	byRegion  = "SELECT region, count(DISTINCT c.id) FROM orders o JOIN customers c ON c.id = o.customer_id "
	customers = byRegion + "WHERE status = 'completed' GROUP BY 1"
	revenue   = "SELECT category, sum(quantity * price) FROM items JOIN orders ON id = order_id WHERE status = " +
		"'completed' GROUP BY 1"
)

func TestOutcomes(t *testing.T) {
	c := newFixture(t)
	task := c.task(customers)
	task.Chart = pb.ChartBar
	wrong := c.answer(c.sales, revenue)
	for _, test := range []struct {
		want   string
		change func(*pb.Candidate)
	}{
		{pb.Success, func(*pb.Candidate) {}},
		{pb.Success, func(a *pb.Candidate) { a.Review = &pb.Review{Reason: "no"} }},
		{pb.Success, func(a *pb.Candidate) { a.Table = table.Head(a.Table, 1, 100) }},
		{pb.SQLError, func(a *pb.Candidate) { a.Table, a.Failure = nil, &pb.Failure{Outcome: pb.SQLError, Reason: "why"} }},
		{pb.Truncated, func(a *pb.Candidate) {
			a.Report, a.Failure = nil, &pb.Failure{Outcome: pb.Truncated, Reason: "why"}
		}},
		{pb.WrongTable, func(a *pb.Candidate) { a.Table = nil }},
		{pb.WrongTable, func(a *pb.Candidate) { a.Sql, a.Table, a.Report.Chart = wrong.Sql, wrong.Table, pb.ChartLine }},
		{pb.WrongChart, func(a *pb.Candidate) { a.Report.Chart, a.Report.Claim = pb.ChartLine, "77" }},
		{pb.BadReport, func(a *pb.Candidate) { a.Report.Claim = "77" }},
		{pb.BadReport, func(a *pb.Candidate) { a.Report = nil }},
	} {
		answer := c.answer(c.sales, customers)
		test.change(answer)
		got := c.grade(task, answer)
		if got.Outcome != test.want || (got.Reason == "") != (test.want == pb.Success) ||
			(got.Match == nil) != (answer.Table == nil) {
			t.Errorf("got %v, want %s", got, test.want)
		}
	}
	if got := c.grade(c.task(), wrong); got.Outcome != pb.Success || got.Match != nil {
		t.Errorf("with no reference, got %v", got)
	}
}

func TestExact(t *testing.T) {
	c := newFixture(t)
	task := c.task("VALUES ('a', 1), ('b', 2)", "VALUES ('a', 1.0), ('b', 2.0)")
	for sql, want := range map[string]bool{
		"VALUES ('b', 2), ('a', 1)": true, "VALUES ('a', 1.0), ('b', 2.0)": true, "VALUES ('A', 1), ('b', 2)": false,
		"VALUES (1, 'a'), (2, 'b')": false, "VALUES ('a', 1, 0), ('b', 2, 0)": false,
	} {
		if got := c.match(task, sql); !got.Correct || got.Exact != want {
			t.Errorf("%s: got %v", sql, got)
		}
	}
	task.Ordered = true
	if got := c.match(task, "VALUES ('b', 2), ('a', 1)"); got.Exact {
		t.Errorf("a wrong order is exact: %v", got)
	}
}

func TestDifferenceIsMarked(t *testing.T) {
	c := newFixture(t)
	task := c.task("SELECT 1", "SELECT n, n * 1.5 AS half, 'caption' FROM generate_series(0, 99) n")
	answer := c.answer(c.sales, "SELECT n * 1.5 + (n IN (7, 70))::int, true, n FROM generate_series(0, 99) n WHERE n <> 2")
	slices.Reverse(answer.Table.Rows) // as if the plan had changed since the trial
	got := c.grade(task, answer).Match
	if len(got.Expected.Rows) != headRows || got.Expected.TotalRows != 100 ||
		!slices.Equal(got.ColumnMap, []int32{2, 0, -1}) ||
		!slices.Equal(got.MissingRows, []int32{2, 7}) || !slices.Equal(got.ExtraRows, []int32{29}) {
		t.Errorf("got %d rows, columns %v, missing %v, extra %v",
			len(got.Expected.Rows), got.ColumnMap, got.MissingRows, got.ExtraRows)
	}
}

func TestDifferingRowsAreKeptWhereverTheyAre(t *testing.T) {
	c := newFixture(t)
	const series = " FROM generate_series(1, 300) n ORDER BY n"
	task := c.task("SELECT n, n * 2 AS twice" + series)
	got := c.match(task, "SELECT n, n * 2 + (n = 250)::int"+series).GetDifference()
	for want, rows := range map[string]*pb.DifferingRows{"500": got.GetMissing(), "501": got.GetExtra()} {
		if rows.GetCount() != 1 || rows.GetIndexes()[0] != 249 || !slices.Equal(rows.Rows[0].Texts(), []string{"250", want}) {
			t.Errorf("row 250 is kept as %v", rows)
		}
	}
	if got := c.match(task, "SELECT n, -n"+series).GetDifference().GetExtra(); got.Count != 300 || len(got.Rows) != 50 {
		t.Errorf("of 300 wrong rows, %d are counted and %d kept", got.Count, len(got.Rows))
	}
	task.Ordered = true
	if got := c.match(task, "SELECT n, n * 2"+series+" DESC").GetDifference(); !got.GetOnlyOrder() {
		t.Errorf("the wrong order is kept as %v", got)
	}

	twin := c.load("twin", "CREATE TABLE t AS SELECT 2 AS n")
	twin.Label = "Next year"
	task = c.task("TABLE t")
	task.Database, task.Twins = c.load("own", "CREATE TABLE t AS SELECT 1 AS n"), []*pb.Database{twin}
	match := c.match(task, "SELECT 1")
	if got := match.GetDifference(); match.Twin != "Next year" || strings.Contains(match.Reason, twin.Name) ||
		got.GetMissing().GetRows()[0].Texts()[0] != "2" || got.GetAnswer().GetRows()[0].Texts()[0] != "1" {
		t.Errorf("the twin's difference is kept as %v", match)
	}
}

func TestTwins(t *testing.T) {
	c := newFixture(t)
	twins := []*pb.Database{c.load("twin", salesScript(t, "twin.sql"))}
	const swapped = "SELECT CASE category WHEN 'Books' THEN 'Electronics' WHEN 'Electronics' THEN 'Books' ELSE category " +
		"END, sum FROM (" + revenue + ") r"
	const onlyHere = "(SELECT sum(total) = 17495 FROM orders)"
	for _, test := range []struct {
		references  []string
		sql, reason string
	}{
		{[]string{customers}, customers + " ORDER BY 1 DESC", ""},
		{[]string{customers, byRegion + "GROUP BY 1"}, byRegion + "GROUP BY 1", ""},
		{[]string{customers}, byRegion + "GROUP BY 1", "is expected"},
		{[]string{revenue}, swapped, "wrong rows"},
		{[]string{"SELECT 1"}, "SELECT 1 / " + onlyHere + "::int", "division by zero"},
		{[]string{"SELECT 1"}, "SELECT generate_series(1, CASE WHEN " + onlyHere + " THEN 1 ELSE 9999 END)", "--max-rows"},
		{[]string{"SELECT 1", "SELECT 0"}, "SELECT " + onlyHere + "::int", "0 where 1"},
	} {
		task, answer := c.task(test.references...), c.answer(c.sales, test.sql)
		if got := c.grade(task, answer); got.Outcome != pb.Success {
			t.Errorf("%s: with no twin, got %v", test.sql, got)
		}
		task.Twins = twins
		got := c.grade(task, answer).Match
		if got.Correct != (test.reason == "") ||
			!got.Correct && (got.Exact || !strings.Contains(got.Reason, "twin") || !strings.Contains(got.Reason, test.reason)) {
			t.Errorf("%s: got %v, want %q", test.sql, got, test.reason)
		}
	}
}

func TestDataAndClocksMove(t *testing.T) {
	c := newFixture(t)
	db := c.load("moving", "CREATE TABLE t AS SELECT 1 AS n")
	task := &pb.Task{Id: "T", Database: db, References: []string{"SELECT sum(n) FROM t"}}
	early, lucky := c.answer(db, "SELECT sum(t.n) FROM t"), c.answer(db, "SELECT 1")
	c.grade(task, early)
	c.change(db, "INSERT INTO t VALUES (2)")
	if got, err := c.Regrade(t.Context(), task, pb.DefaultLimits(), lucky); err != nil || got.Outcome != pb.WrongTable {
		t.Errorf("a regrade trusted old results: %v, %v", got, err)
	}
	c.change(db, "INSERT INTO t VALUES (3)")
	for _, answer := range []*pb.Candidate{c.answer(db, early.Sql), early} {
		if got := c.grade(task, answer); got.Outcome != pb.Success {
			t.Errorf("after a change of data, got %v", got)
		}
	}
	if got := c.grade(c.task("SELECT now()"), c.answer(c.sales, "SELECT current_timestamp")); got.Outcome != pb.Success {
		t.Errorf("with the clock, got %v", got)
	}
}

func TestRightAnswersShareOneRunOfTheReference(t *testing.T) {
	c := newFixture(t)
	task, answer := c.task(customers), c.answer(c.sales, customers+" ORDER BY 1 DESC")
	var group sync.WaitGroup
	for range 32 {
		group.Go(func() {
			if got, err := c.Candidate(t.Context(), task, pb.DefaultLimits(), answer); err != nil || got.Outcome != pb.Success {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	group.Wait()
	if got := c.queries.Load(); got != 1 {
		t.Errorf("%d queries ran", got)
	}
}

func TestLimitsAreNotTheReferences(t *testing.T) {
	c := newFixture(t)
	if got := c.match(c.task("SELECT generate_series(1, 2000)", "SELECT 1"), "SELECT 1"); !got.Correct {
		t.Errorf("got %v", got)
	}
}

func TestErrorsAreNotVerdicts(t *testing.T) {
	c := newFixture(t)
	match, err := c.Query(t.Context(), c.task("SELECT 2", "SELECT nothing"), pb.DefaultLimits(), "SELECT 1")
	if match != nil || !usererr.Is(err) || !strings.Contains(err.Error(), "task T: reference 2 fails") {
		t.Errorf("with a broken reference, got %v, %v", match, err)
	}
	if got := c.match(c.task("SELECT 1"), " "); got.Correct || got.Reason == "" {
		t.Errorf("with no query, got %v", got)
	}

	away := sqltool.New(sqltool.Config{OwnURL: "postgres://reader@/{db}?host=" + t.TempDir()})
	defer away.Close()
	judge, task := NewJudge(away), c.task("SELECT 1")
	_, queryErr := judge.Query(t.Context(), task, pb.DefaultLimits(), "SELECT 1")
	_, candidateErr := judge.Candidate(t.Context(), task, pb.DefaultLimits(), c.answer(c.sales, "SELECT 1"))
	_, againErr := judge.Regrade(t.Context(), task, pb.DefaultLimits(), c.answer(c.sales, "SELECT 1"))
	_, checkErr := judge.Check(t.Context(), task, pb.DefaultLimits())
	for _, err := range []error{queryErr, candidateErr, againErr, checkErr} {
		if !sqltool.Unavailable(err) {
			t.Errorf("with the database away, got %v", err)
		}
	}
}

func TestCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	r := &reference{expectation: expectation{result: newResult(&pb.Table{})}, parsed: &parsedReference{}}
	kept := newCache(2 * (r.size() + 1))
	a, b, c := referenceKey{sql: "a"}, referenceKey{sql: "b"}, referenceKey{sql: "c"}
	for _, key := range []referenceKey{a, a, b} {
		kept.put(key, r)
	}
	kept.peek(a)
	kept.put(c, r)
	if kept.peek(a) == nil || kept.peek(b) != nil || kept.peek(c) == nil {
		t.Errorf("the cache holds %v", kept.entries)
	}
}

func TestCacheOutlivesACancelledCaller(t *testing.T) {
	r := &reference{expectation: expectation{result: newResult(&pb.Table{})}, parsed: &parsedReference{}}
	kept, key := newCache(cacheBytes), referenceKey{}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var waiter sync.WaitGroup
	_, err := kept.get(t.Context(), key, func() (*reference, error) {
		if _, err := kept.get(cancelled, key, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled waiter got %v", err)
		}
		waiter.Go(func() {
			if got, err := kept.get(t.Context(), key, func() (*reference, error) { return r, nil }); got != r {
				t.Errorf("the next caller got %v, %v", got, err)
			}
		})
		return nil, context.Canceled
	})
	waiter.Wait()
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the first caller got %v", err)
	}
}

func BenchmarkCandidate(b *testing.B) {
	c := newFixture(b)
	task, twinned := c.task(revenue), c.task(revenue)
	twinned.Twins = []*pb.Database{c.load("twin", salesScript(b, "twin.sql"))}
	right := c.answer(c.sales, "SELECT sum::float8, upper(category) FROM ("+revenue+") r ORDER BY 2 DESC")
	for _, bench := range []struct {
		name, want string
		task       *pb.Task
		answer     *pb.Candidate
	}{
		{"right", pb.Success, task, right},
		{"right with a twin", pb.Success, twinned, right},
		{"wrong", pb.WrongTable, task, c.answer(c.sales, customers)},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				if got := c.grade(bench.task, bench.answer); got.Outcome != bench.want {
					b.Fatal(got)
				}
			}
		})
	}
}

func TestAsManyAreGradedAtOnceAsTheToolRuns(t *testing.T) {
	for parallel, want := range map[int]int{0: 4, 1: 1, 9: 9} {
		if got := NewJudge(sqltool.New(sqltool.Config{Parallel: parallel})).Parallel(); got != want {
			t.Errorf("with %d set, it is %d", parallel, got)
		}
	}
}

func TestAResultKeptFromDataThatHadMovedPassesNoAnswerLater(t *testing.T) {
	c := newFixture(t)
	db := c.load("moving", "CREATE TABLE t AS SELECT n FROM generate_series(1, 4) n")
	task := &pb.Task{Id: "T", Database: db, References: []string{"SELECT sum(n) FROM t"}}
	checked, err := c.Check(t.Context(), task, pb.DefaultLimits())
	must(t, err)
	task.Expected = checked.Expected

	c.change(db, "DELETE FROM t WHERE n > 1")
	if got := c.grade(task, c.answer(db, "SELECT sum(n) FROM t")); got.GetOutcome() != pb.Success {
		t.Errorf("on the moved data a right answer is %v", got)
	}
	c.change(db, "INSERT INTO t VALUES (2), (3), (4)")
	if got := c.grade(task, c.answer(db, "SELECT min(n) FROM t")); got.GetOutcome() != pb.WrongTable {
		t.Errorf("on the restored data a wrong answer is %v", got)
	}
}
