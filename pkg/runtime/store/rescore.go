package store

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// TrialsOf is Trials for some of a run's tasks, given by their positions.
func (s *Store) TrialsOf(ctx context.Context, id string, tasks []int) iter.Seq2[*pb.Trial, error] {
	return bodies[pb.Trial](ctx, s, `
		SELECT body FROM results
		WHERE run_id = $1 AND seq IN (SELECT seq FROM trials WHERE run_id = $1 AND task = ANY ($2)) ORDER BY seq`, id, tasks)
}

const updateResults = `
	UPDATE results SET outcome = given.outcome, first_success = given.first_success,
		final_success = given.final_success, body = given.body, digest = given.digest
	FROM ` + givenResults + ` WHERE run_id = $1 AND results.seq = ANY ($2) AND results.seq = given.seq`

// Rescore replaces some of a run's tasks, by their positions, and the grades of some of its trials: all or none.
// commit is called last, and its error undoes the change. It refuses a run that is going, or that is no longer at
// the revision that the caller read.
func (s *Store) Rescore(
	ctx context.Context, id string, revision int32, tasks map[int]*pb.Task, results iter.Seq2[*Result, error],
	commit func() error,
) error {
	positions := slices.Collect(maps.Keys(tasks))
	packed := make([][]byte, len(positions))
	for i, position := range positions {
		var err error
		if packed[i], err = pack(tasks[position]); err != nil {
			return err
		}
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, selectRunInfo+`WHERE id = $1 FOR UPDATE`, id)
		info, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[RunInfo])
		switch {
		case err != nil:
			return named(err, id)
		case info.Status == pb.StatusRunning || info.Scheduler != "":
			return usererr.New("run %s is going: let it finish, or pause it, before deciding about its tasks", id)
		case info.Revision != revision:
			return usererr.New("run %s has just been changed by someone else: decide again", id)
		}
		if err := inBatches(ctx, tx, id, results, updateResults); err != nil {
			return err
		}
		if _, err = tx.Exec(ctx, `
			UPDATE tasks SET body = given.body FROM unnest($2::int[], $3::bytea[]) AS given (position, body)
			WHERE run_id = $1 AND tasks.position = given.position`, id, positions, packed); err != nil {
			return err
		}
		if err := raiseRevision(ctx, tx, id); err != nil {
			return err
		}
		return commit()
	})
}

// ChangeTrial stores what change makes of a stored trial, unless it returns false. task is the id of the trial's task.
func (s *Store) ChangeTrial(ctx context.Context, id string, seq int32, task string, change func(*pb.Trial) bool) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// The lock waits out a Rescore, which would write back the trial as it had read it.
		if _, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 FOR UPDATE`, id); err != nil {
			return err
		}
		trial, err := scanTrial(tx.QueryRow(ctx, selectTrial, id, seq), id, seq)
		if err != nil || !change(trial) {
			return err
		}
		result, err := NewResult(trial, task)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, updateResults, arguments(id, slices.Values([]*Result{result}))...); err != nil {
			return err
		}
		return raiseRevision(ctx, tx, id)
	})
}

// raiseRevision is called by whatever changes a stored run's figures, in the same transaction.
func raiseRevision(ctx context.Context, tx pgx.Tx, id string) error {
	_, err := tx.Exec(ctx, `UPDATE runs SET revision = revision + 1 WHERE id = $1`, id)
	return err
}
