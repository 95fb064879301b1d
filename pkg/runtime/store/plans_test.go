package store

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

// rowsRead returns how many rows and index entries of trials and results the server has read, once every other
// session has ended and so handed in its counts.
func rowsRead(ctx context.Context, url string) (rows int64) {
	conn := must(pgx.Connect(ctx, url))
	defer conn.Close(ctx)
	for others := true; others && retry.Sleep(ctx, 20*time.Millisecond); {
		_ = conn.QueryRow(ctx, `SELECT count(*) > 1 FROM pg_stat_activity WHERE datname = current_database()`).
			Scan(&others)
	}
	return must(pgx.CollectOneRow(must(conn.Query(ctx, `
		SELECT ((SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE relname IN ('trials', 'results'))
			+ (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname IN ('trials', 'results')))::bigint`)),
		pgx.RowTo[int64]))
}

// Each statement is planned with whatever statistics the server has, and none may scan the run.
func TestALargeRunReadsOnlyTheTrialsThatItWorksOn(t *testing.T) {
	const planned, window = 6000, 20
	for name, statistics := range map[string]string{
		"from the start": "SELECT",
		"none":           "DELETE FROM pg_statistic WHERE starelid = 'trials'::regclass",
		"among finished runs": `INSERT INTO trials SELECT 'old' || n / 100, n % 100, 0, 0, 0, 0, 'stored'
			FROM generate_series(1, 20000) n; ANALYZE trials`,
		"from mid-run": "UPDATE trials SET state = 'stored' WHERE seq < 2000; ANALYZE trials",
	} {
		t.Run(name, func(t *testing.T) {
			ctx, url := t.Context(), testenv.Postgres(t)
			f := fixture{must(Open(ctx, url)), t}
			must(f.pool.Exec(ctx, "ALTER TABLE trials SET (autovacuum_enabled = false)"))
			f.do(f.Create(ctx, Setup{Run: &pb.Run{Id: "r"}}, slices.Values(make([]Planned, planned)), nil))
			must(f.pool.Exec(ctx, statistics))
			must(f.pool.Exec(ctx, fmt.Sprint("UPDATE trials SET state = 'stored' WHERE seq < ", planned/2)))
			f.Close()
			before := rowsRead(ctx, url)

			f.Store = must(Open(ctx, url))
			must(f.Claim(ctx, "a", time.Hour))
			const rounds = 50
			for range rounds {
				var boards []*pb.Blackboard
				for _, trial := range f.admit(window) {
					boards = append(boards, board(trial.Seq, trial.Epoch))
				}
				must(f.InFlight(ctx, "r"))
				f.do(f.Park(ctx, boards[0], ""))
				must(f.Lose(ctx, boards[1].GetKey()))
				if stored := f.record(pb.Success, boards[2:]...); stored != window-2 {
					t.Fatalf("stored %d", stored)
				}
			}
			f.Close()
			// One scan in each round would be 150 rows or more for each trial.
			each := (rowsRead(ctx, url) - before) / (rounds * window)
			if t.Logf("%d rows read for each trial", each); each == 0 || each > 40 {
				t.Error("want a few")
			}
		})
	}
}
