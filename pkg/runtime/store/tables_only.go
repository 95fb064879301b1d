package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/eval/score"
	"github.com/masbench/masbench/proto/pb"
)

// All the results of a run are scored on the same parts. Once one has no chart or claim, those that are stored are
// scored on their tables, and so is each that follows. Readers therefore need no rule of their own.

// resultWriter writes a run's results in a transaction that holds the run's lock.
type resultWriter struct {
	tx         pgx.Tx
	id         string
	tablesOnly bool
}

func lockResults(ctx context.Context, tx pgx.Tx, id string) (*resultWriter, error) {
	w := &resultWriter{tx: tx, id: id}
	return w, tx.QueryRow(ctx, `SELECT tables_only FROM runs WHERE id = $1 FOR UPDATE`, id).Scan(&w.tablesOnly)
}

// scored returns results as the run scores them.
func (w *resultWriter) scored(results []*Result) (_ []*Result, err error) {
	if !w.tablesOnly {
		return results, nil
	}
	results = slices.Clone(results)
	for i, result := range results {
		if trial := score.OnTables(result.Trial); trial != result.Trial {
			if results[i], err = NewResult(trial, result.task); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// write runs a statement over givenResults.
func (w *resultWriter) write(ctx context.Context, statement string, results []*Result) (err error) {
	if slices.ContainsFunc(results, func(r *Result) bool { return score.TableOnly(r.Trial) }) {
		err = w.switchToTables(ctx)
	}
	if err == nil {
		results, err = w.scored(results)
	}
	if err == nil {
		_, err = w.tx.Exec(ctx, statement, arguments(w.id, slices.Values(results))...)
	}
	return err
}

// switchToTables scores the stored results on their tables, unless they already are.
func (w *resultWriter) switchToTables(ctx context.Context) error {
	if w.tablesOnly {
		return nil
	}
	w.tablesOnly = true
	for seq, read := int32(-1), int64(resultsBatch); read == resultsBatch; {
		var task string
		var body []byte
		var changed []*Result
		rows, _ := w.tx.Query(ctx, `SELECT seq, task, body FROM results WHERE run_id = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
			w.id, seq, resultsBatch)
		tag, err := pgx.ForEachRow(rows, []any{&seq, &task, &body}, func() error {
			trial, err := unpack[pb.Trial](body)
			if err == nil && dependsOnReport(trial) {
				changed = append(changed, &Result{Trial: trial, task: task})
			}
			return err
		})
		if read = tag.RowsAffected(); err == nil && len(changed) > 0 {
			err = w.write(ctx, updateResults, changed)
		}
		if err != nil {
			return err
		}
	}
	if _, err := w.tx.Exec(ctx, `UPDATE runs SET tables_only = true WHERE id = $1`, w.id); err != nil {
		return err
	}
	return raiseRevision(ctx, w.tx, w.id)
}

func dependsOnReport(trial *pb.Trial) bool { return score.OnTables(trial) != trial }
