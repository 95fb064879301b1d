package store

import (
	"context"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"
)

const copyBatch = 500

// Copy stores a new run that has another's plan and standing, and the given results. It is stored whole or not at all.
func (s *Store) Copy(ctx context.Context, from string, setup Setup, results iter.Seq2[*Result, error]) error {
	id := setup.Run.GetId()
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// Results may be slow to come.
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return err
		}
		if err := insertSetup(ctx, tx, setup); err != nil {
			return err
		}
		var batch []*Result
		flush := func() error {
			_, err := tx.Exec(ctx, insertResults, arguments(id, slices.Values(batch))...)
			batch = batch[:0]
			return err
		}
		for result, err := range results {
			if batch = append(batch, result); err == nil && len(batch) == copyBatch {
				err = flush()
			}
			if err != nil {
				return err
			}
		}
		if err := flush(); err != nil {
			return err
		}
		// The original keeps the databases from being dropped, so it must last until the copy is committed.
		if err := tx.QueryRow(ctx, `SELECT FROM runs WHERE id = $1 FOR KEY SHARE`, from).Scan(); err != nil {
			return named(err, from)
		}
		_, err := tx.Exec(ctx, `
			WITH copied AS (
				INSERT INTO trials (run_id, seq, task, paraphrase, variant, repeat, state, epoch)
				SELECT $1, seq, task, paraphrase, variant, repeat,
					CASE WHEN EXISTS (SELECT FROM results r WHERE r.run_id = $1 AND r.seq = t.seq) THEN 'stored' ELSE 'pending' END, epoch
				FROM trials t WHERE run_id = $2
				RETURNING state
			), kept AS (
				INSERT INTO replaced SELECT $1, seq, body FROM replaced WHERE run_id = $2
			)
			UPDATE runs SET planned = n.planned, stored = n.stored, charged_tokens = old.charged_tokens, charged_usd = old.charged_usd,
				cause = old.cause,
				status = CASE WHEN old.status = 'cancelled' THEN 'cancelled' WHEN n.stored = n.planned THEN 'finished' ELSE 'paused' END
			FROM runs old, (SELECT count(*) AS planned, count(*) FILTER (WHERE state = 'stored') AS stored FROM copied) n
			WHERE runs.id = $1 AND old.id = $2`, id, from)
		return err
	})
}
