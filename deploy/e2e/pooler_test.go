//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

func TestAStackWorksThroughPgBouncer(t *testing.T) {
	t.Parallel()
	s := harness.NewStack(t)
	s.Env = append(s.Env, "RESULTS_URL="+harness.StartPgBouncer(t, s.Postgres))

	// Started together, they all meet an empty results database, no reader role and a suite that is not loaded.
	services := s.Start("serve", "all", "--listen", "127.0.0.1:0")
	together := []*harness.Process{s.Start("runs"), s.Start("check"), s.Start("check"), s.Start("check"), s.Start("check")}
	for _, command := range together {
		if status := command.Wait(); status != 0 {
			t.Fatalf("exit status %d", status)
		}
	}
	services.AwaitOutput(`"serving"`)

	s.Run(strings.Fields("run --out out" + longLimits)...)
	equalMaps(t, "the table", tallies(readTrials(t, s.Dir, "out")), demoTable)
	s.Run("resume", "--repeat", "2")
	s.Run("regrade", "latest", "--out", "again")
	if got := len(readTrials(t, s.Dir, "again")); got != 36 {
		t.Errorf("the regraded run has %d trials, want 36", got)
	}
	s.Run("research", "--backend", "demo")

	conn, err := pgx.Connect(t.Context(), s.Postgres.URL)
	check(t, err)
	defer conn.Close(t.Context())
	var locks int
	check(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").Scan(&locks))
	if locks > 0 || strings.Contains(services.Stderr(), `"level":"warn"`) {
		t.Errorf("%d locks are left in the pooler's sessions, or a service has warned", locks)
	}
}
