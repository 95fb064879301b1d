package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// claimPatience is longer than a scheduler takes to claim a run, or to renew its lease.
	claimPatience = 1500 * time.Millisecond
	// stopPatience is longer than a stopped run's trials are given to end.
	stopPatience = 30 * time.Second
)

// Delete removes runs with all their trials, or none of them if one is going.
// It waits for a run that is stopping, and for the lease of a scheduler that has died.
func (s *Store) Delete(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if err := s.awaitIdle(ctx, id); err != nil {
			return err
		}
	}
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		for _, id := range ids {
			var driven bool
			err := tx.QueryRow(ctx, `DELETE FROM runs WHERE id = $1 RETURNING coalesce(lease_until > now(), false)`,
				id).Scan(&driven)
			if err != nil {
				return named(err, id)
			} else if driven {
				return goingError(id)
			}
			// The other tables follow the run by their foreign keys.
			_, err = tx.Exec(ctx, `WITH plan AS (DELETE FROM trials WHERE run_id = $1)
				DELETE FROM results WHERE run_id = $1`, id)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		// A private server seldom runs long enough for autovacuum. If this fails, a later vacuum frees the space.
		_, _ = s.pool.Exec(ctx, `VACUUM (SKIP_LOCKED) runs, tasks, briefs, trials, results, replaced`)
	}
	return err
}

func goingError(id string) error {
	return usererr.New("run %s is going, so nothing was deleted: "+
		"wait for its end, or stop it with `masbench cancel %[1]s`", id)
}

// awaitIdle returns once no scheduler has the run. A running run is going if its lease changes meanwhile.
func (s *Store) awaitIdle(ctx context.Context, id string) error {
	type lease struct {
		status string
		until  float64
	}
	var first lease
	for began := time.Now(); ; retry.Sleep(ctx, 50*time.Millisecond) {
		var now lease
		var live bool
		err := s.pool.QueryRow(ctx, `SELECT status, coalesce(extract(epoch FROM lease_until), 0)::float8,
			coalesce(lease_until > now(), false) FROM runs WHERE id = $1`, id).Scan(&now.status, &now.until, &live)
		if first.status == "" {
			first = now
		}
		switch running := first.status == pb.StatusRunning || now.status == pb.StatusRunning; {
		case err != nil:
			return named(err, id)
		case running && now != first, time.Since(began) > stopPatience:
			return goingError(id)
		case !live && (!running || time.Since(began) > claimPatience):
			return nil
		}
	}
}

// NeededDatabases returns the names of the databases in masbench's own PostgreSQL that a stored run may read again.
// An experiment can always be extended or regraded. A single question is done with its database once it has an outcome
// that `resume` would not run again.
func (s *Store) NeededDatabases(ctx context.Context) (map[string]bool, error) {
	const ofOpenRuns = ` WHERE run_id IN (SELECT id FROM runs WHERE kind = $1 OR status <> 'finished'
		OR EXISTS (SELECT FROM results WHERE run_id = runs.id COLLATE "C" AND outcome = ANY ($2)))`
	args := []any{pb.KindExperiment, []string{pb.Cancelled, pb.ProviderError, pb.HarnessError}}
	needed := map[string]bool{}
	add := func(databases ...*pb.Database) {
		for _, database := range databases {
			if database.GetOwn() {
				needed[database.GetName()] = true
			}
		}
	}
	for task, err := range bodies[pb.Task](ctx, s, `SELECT DISTINCT body FROM tasks`+ofOpenRuns, args...) {
		if err != nil {
			return nil, err
		}
		add(append(task.GetTwins(), task.GetDatabase())...)
	}
	// After a regrade on other data, briefs name other databases than tasks do.
	for brief, err := range bodies[pb.Brief](ctx, s, `SELECT DISTINCT body FROM briefs`+ofOpenRuns, args...) {
		if err != nil {
			return nil, err
		}
		add(brief.GetDatabase())
	}
	return needed, nil
}
