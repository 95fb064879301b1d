//go:build unix

package fair

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var outage = flag.Duration("outage", 700*time.Millisecond,
	"how long a brief fault of the database lasts; the provider's lasts three times as long")

// asView puts a materialized view in the place of the table.
const asView = `ALTER TABLE orders RENAME TO stored; CREATE MATERIALIZED VIEW orders AS TABLE stored; ` +
	`GRANT SELECT ON orders TO reader`

// throughFunction makes the table a view whose rows no check of tables can see the loss of.
const throughFunction = `ALTER TABLE orders RENAME TO stored;
	CREATE TABLE switch AS SELECT true AS works;
	CREATE FUNCTION works() RETURNS bool SECURITY DEFINER LANGUAGE sql AS 'SELECT 1 / works::int = 1 FROM switch';
	CREATE VIEW orders AS SELECT * FROM stored WHERE works(); GRANT SELECT ON orders TO reader`

var databaseFaults = map[string]struct {
	before, fault, repair string
	// cause is in the message of a run that it pauses.
	cause string
	// allWrong has every answer wrong, so that any success is false.
	allWrong bool
}{
	"renamed": {
		"", "ALTER TABLE orders RENAME TO old", "ALTER TABLE old RENAME TO orders", "orders cannot be read", false,
	},
	"revoked": {
		"", "REVOKE ALL ON orders FROM reader", "GRANT SELECT ON orders TO reader", "permission denied", false,
	},
	"unpopulated": {asView, "REFRESH MATERIALIZED VIEW orders WITH NO DATA", "REFRESH MATERIALIZED VIEW orders",
		"not been populated", false},
	"truncated": {
		"CREATE TABLE copy AS TABLE orders", "TRUNCATE orders", "INSERT INTO orders TABLE copy", "orders has no rows", true,
	},
	"secured": {"", "ALTER TABLE orders ENABLE ROW LEVEL SECURITY", "ALTER TABLE orders DISABLE ROW LEVEL SECURITY",
		"orders has no rows", true},
	"failing": {
		throughFunction, "UPDATE switch SET works = false", "UPDATE switch SET works = true", "division by zero", false,
	},
}

func TestAFaultOfTheDatabaseIsWaitedOutOrPausesTheRun(t *testing.T) {
	t.Parallel()
	for name, c := range databaseFaults {
		for _, lasting := range []bool{false, true} {
			t.Run(name+map[bool]string{false: " briefly", true: " for long"}[lasting], func(t *testing.T) {
				t.Parallel()
				e := onDatabase(t)
				e.exec(c.before)
				if c.allWrong {
					e.model.wrong = func(int) bool { return true }
				}
				if lasting {
					e.setPatience(time.Second)
				}
				run := e.startToMidRun()
				e.exec(c.fault)
				e.model.release()
				if lasting {
					e.wantPaused(run, c.cause)
					e.exec(c.repair)
					e.wantFinished(e.resume())
					return
				}
				time.Sleep(*outage)
				e.exec(c.repair)
				e.wantFinished(run)
				if name != "failing" {
					e.wantNoCallRepeated()
				}
			})
		}
	}
}

func TestADatabaseThatIsSlowForAWhileCostsNoQueryOrLook(t *testing.T) {
	t.Parallel()
	e := onDatabase(t)
	e.sqlTimeout = time.Second
	e.exec(`ALTER TABLE orders RENAME TO stored; CREATE TABLE delay AS SELECT 0 AS seconds;
		CREATE VIEW orders AS SELECT * FROM stored WHERE (SELECT pg_sleep(seconds) FROM delay) IS NOT NULL;
		GRANT SELECT ON orders TO reader`)
	// This agent takes its claim from its look.
	e.agentURL = serve(t, func(w http.ResponseWriter, r *http.Request) { answerAsAgent(w, r, true) })
	run := e.startToMidRun()
	e.exec("UPDATE delay SET seconds = 2")
	e.model.release()
	time.Sleep(3*time.Second + *outage)
	e.exec("UPDATE delay SET seconds = 0")
	e.wantFinished(run)
}

func TestATableThatIsHalfReloadedPassesNoWrongAnswer(t *testing.T) {
	t.Parallel()
	e := onDatabase(t)
	e.model.wrong = func(int) bool { return true }
	run := e.startToMidRun()
	// With no cancelled order, a query that forgets them agrees with its reference.
	e.exec("CREATE TABLE copy AS TABLE orders; TRUNCATE orders; INSERT INTO orders SELECT * FROM copy WHERE id % 3 = 1")
	e.model.release()
	time.Sleep(*outage)
	e.exec("INSERT INTO orders SELECT * FROM copy WHERE id % 3 <> 1")
	if status := e.wait(run); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	for _, trial := range e.trials() {
		if trial["final_success"] != "false" {
			t.Errorf("a wrong query passed: %v", trial)
		}
	}
}

func TestRowsThatAreHiddenOrMissingAreNamedBeforeAnythingIsSpent(t *testing.T) {
	t.Parallel()
	e := onDatabase(t)
	e.exec("ALTER TABLE orders ENABLE ROW LEVEL SECURITY")
	refused := e.start()
	if status := e.wait(refused); status != 2 || e.model.callCount() > 0 {
		t.Fatalf("exit status %d after %d calls, want 2 after none", status, e.model.callCount())
	}
	must(t, os.WriteFile(filepath.Join(e.Dir, "answers.csv"), []byte("task,sql\n1,SELECT NULL::int\n"), 0o600))
	graded := e.Start("grade", "--suite", "suite.csv", "--answers", "answers.csv", "--database", e.readerURL)
	if status := e.wait(graded); status != 2 || !strings.Contains(graded.Stderr(), "row-level security") {
		t.Errorf("grade exits with %d, want it to refuse too: %s", status, graded.Stderr())
	}
	_, remedy, _ := strings.Cut(refused.Stderr(), "run: ")
	e.exec(remedy + "; DELETE FROM orders WHERE store = 2")
	check := e.Start("check", "--suite", "suite.csv", "--database", e.readerURL)
	if status := e.wait(check); status != 0 || strings.Count(check.Stderr(), "only NULLs and zeros") != 1 ||
		!strings.Contains(check.Stderr(), "task 2:") {
		t.Errorf("exit status %d, want 0 and a warning of task 2 alone: %s", status, check.Stderr())
	}
}
