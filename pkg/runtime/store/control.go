package store

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/proto/pb"
)

// Pause stops a running run's admissions, and records why.
func (s *Store) Pause(ctx context.Context, id, cause string) error {
	_, err := s.pool.Exec(ctx, pauseRun, id, plain(cause))
	return err
}

const pauseRun = `UPDATE runs SET status = 'paused', cause = $2 WHERE id = $1 AND status = 'running'`

// Abandon frees a run of its scheduler, and pauses it if it is running. It is for a run whose only process has died.
func (s *Store) Abandon(ctx context.Context, id, cause string) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE runs SET scheduler = NULL, lease_until = NULL,
			cause = CASE status WHEN 'running' THEN $1 ELSE cause END,
			status = CASE status WHEN 'running' THEN 'paused' ELSE status END
		WHERE id = $2 AND (status = 'running' OR lease_until IS NOT NULL)`, plain(cause), id)
	return err
}

// Cancel stops a run, and reports false if it had finished.
func (s *Store) Cancel(ctx context.Context, id string) (bool, error) {
	tag, err := s.pool.Exec(ctx,
		`UPDATE runs SET status = 'cancelled', cause = '' WHERE id = $1 AND status <> 'finished'`, id)
	return tag.RowsAffected() > 0, err
}

// Resumption is what changes when a run is taken up again.
type Resumption struct {
	// Run replaces the stored set-up.
	Run *pb.Run
	// Redo lists the outcomes whose trials are run again. Their records are kept aside.
	Redo []string
	// More are trials to add at the end.
	More iter.Seq[Planned]
}

// Resume sets a run going again, unless it has no trial left.
func (s *Store) Resume(ctx context.Context, r Resumption) error {
	id := r.Run.GetId()
	body, err := pack(r.Run)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var planned int32
		if err := tx.QueryRow(ctx, `SELECT planned FROM runs WHERE id = $1 FOR UPDATE`, id).Scan(&planned); err != nil {
			return named(err, id)
		}
		redone, err := tx.Exec(ctx, `
			WITH removed AS (
				DELETE FROM results WHERE run_id = $1 AND outcome = ANY ($2) RETURNING seq, body
			), kept AS (
				INSERT INTO replaced SELECT $1, seq, body FROM removed
			)
			UPDATE trials SET state = 'pending', lost = false WHERE run_id = $1 AND seq IN (SELECT seq FROM removed)`, id,
			r.Redo)
		if err != nil {
			return err
		}
		if r.More != nil {
			if err := addTrials(ctx, tx, id, planned, r.More); err != nil {
				return err
			}
		}
		_, err = tx.Exec(ctx, `
			UPDATE runs SET body = $2, stored = stored - $3, generation = generation + 1, revision = revision + 1,
				cause = '', status = CASE WHEN stored - $3 = planned THEN 'finished' ELSE 'running' END
			WHERE id = $1`, id, body, redone.RowsAffected())
		return err
	})
}

// Amend replaces a parked trial's blackboard, as when the user has replied to its questions.
func (s *Store) Amend(ctx context.Context, board *pb.Blackboard) error {
	body, err := pack(board)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `UPDATE trials SET body = $3 WHERE run_id = $1 AND seq = $2 AND state = 'pending'`,
		board.GetKey().GetRun(), board.GetKey().GetSeq(), body)
	return err
}

// SetReportDir records where a run's report goes.
func (s *Store) SetReportDir(ctx context.Context, id, dir string) error {
	_, err := s.pool.Exec(ctx, `UPDATE runs SET report_dir = $2 WHERE id = $1`, id, dir)
	return err
}
