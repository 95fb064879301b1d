package store

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

const resultsBatch = 500

// Setup is everything that is fixed before a run's first trial.
type Setup struct {
	Run    *pb.Run
	Tasks  []*pb.Task
	Briefs []*pb.Brief
}

// Planned is a trial's place in a run. Task and Variant are indexes.
type Planned struct{ Task, Paraphrase, Variant, Repeat int32 }

// Placed is a planned trial with its place in the order of admission.
type Placed struct {
	Planned
	Seq int32
}

// Create stores a run with its trials in the order of admission, ready for a scheduler to take up. results, if set,
// has the trials that need not be run. The run is stored whole or not at all.
func (s *Store) Create(
	ctx context.Context, setup Setup, trials iter.Seq[Planned], results iter.Seq2[*Result, error],
) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return create(ctx, tx, setup, trials, results) })
}

// Copy is Create for a run that takes another's place. It gets the other's status and spending, and is not set going.
func (s *Store) Copy(
	ctx context.Context, from string, setup Setup, trials iter.Seq[Planned], results iter.Seq2[*Result, error],
) error {
	// The copy's unfinished trials start afresh, so what they have spent is kept with the replaced attempts.
	usage, err := s.unstoredUsage(ctx, from)
	if err != nil {
		return err
	}
	unfinished, err := pack(&pb.Trial{Board: &pb.Blackboard{Spending: &pb.Spending{Usage: usage}}})
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := create(ctx, tx, setup, trials, results); err != nil {
			return err
		}
		// The original keeps the databases from being dropped, so it must last until the copy is committed.
		var tablesOnly bool
		err := tx.QueryRow(ctx, `SELECT tables_only FROM runs WHERE id = $1 FOR KEY SHARE`, from).Scan(&tablesOnly)
		if err != nil {
			return named(err, from)
		}
		// The trials that gave no chart or claim may not be among those that were copied.
		if copied, err := lockResults(ctx, tx, setup.Run.GetId()); err != nil {
			return err
		} else if tablesOnly {
			if err := copied.switchToTables(ctx); err != nil {
				return err
			}
		}
		_, err = tx.Exec(ctx, `
			WITH kept AS (
				INSERT INTO replaced SELECT $1, seq, body FROM replaced WHERE run_id = $2 UNION ALL SELECT $1, -1, $3
			)
			UPDATE runs SET charged_tokens = old.charged_tokens, charged_usd = old.charged_usd,
				cause = CASE WHEN runs.status = 'finished' THEN '' ELSE old.cause END,
				status = CASE WHEN old.status = 'cancelled' THEN 'cancelled' ELSE replace(runs.status, 'running', 'paused') END
			FROM runs old WHERE runs.id = $1 AND old.id = $2`, setup.Run.GetId(), from, unfinished)
		return err
	})
}

func create(
	ctx context.Context, tx pgx.Tx, setup Setup, trials iter.Seq[Planned], results iter.Seq2[*Result, error],
) error {
	id := setup.Run.GetId()
	if err := insertSetup(ctx, tx, setup); err != nil {
		return err
	}
	if results == nil {
		return addTrials(ctx, tx, id, 0, trials)
	}
	// Results may be slow to come, so they go before addTrials, whose ANALYZE makes other new runs wait.
	if err := inBatches(ctx, tx, id, results, insertResults); err != nil {
		return err
	}
	if err := addTrials(ctx, tx, id, 0, trials); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		WITH done AS (
			UPDATE trials SET state = 'stored'
			WHERE run_id = $1 AND seq = ANY (ARRAY(SELECT seq FROM results WHERE run_id = $1)) RETURNING seq
		)
		UPDATE runs SET stored = n, status = CASE WHEN n = planned THEN 'finished' ELSE status END
		FROM (SELECT count(*) AS n FROM done) AS total WHERE id = $1`, id)
	return err
}

// inBatches runs a statement over givenResults for all the results, however slowly they come.
func inBatches(ctx context.Context, tx pgx.Tx, id string, results iter.Seq2[*Result, error], statement string) error {
	if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
		return err
	}
	writer, err := lockResults(ctx, tx, id)
	if err != nil {
		return err
	}
	var batch []*Result
	flush := func() error {
		err := writer.write(ctx, statement, batch)
		batch = batch[:0]
		return err
	}
	for result, err := range results {
		if batch = append(batch, result); err == nil && len(batch) == resultsBatch {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

func insertSetup(ctx context.Context, tx pgx.Tx, setup Setup) error {
	run := setup.Run
	body, err := pack(run)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx,
		`INSERT INTO runs (id, kind, suite, scripted, created_at, status, body) VALUES ($1, $2, $3, $4, $5, 'running', $6)`,
		run.GetId(), run.GetKind(), plain(run.GetSuite()), run.GetScripted(), time.Unix(0, run.GetCreatedUnixNanos()), body)
	if err != nil {
		return err
	}
	if err := insertBodies(ctx, tx, "tasks", run.GetId(), setup.Tasks); err != nil {
		return err
	}
	return insertBodies(ctx, tx, "briefs", run.GetId(), setup.Briefs)
}

func insertBodies[M proto.Message](ctx context.Context, tx pgx.Tx, table, run string, messages []M) (err error) {
	bodies := make([][]byte, len(messages))
	for i, message := range messages {
		if bodies[i], err = pack(message); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `INSERT INTO `+table+
		` SELECT $1, n - 1, body FROM unnest($2::bytea[]) WITH ORDINALITY AS given (body, n)`, run, bodies)
	return err
}

func addTrials(ctx context.Context, tx pgx.Tx, run string, seq int32, trials iter.Seq[Planned]) error {
	next, stop := iter.Pull(trials)
	defer stop()
	added, err := tx.CopyFrom(ctx, pgx.Identifier{"trials"},
		[]string{"run_id", "seq", "task", "paraphrase", "variant", "repeat"},
		pgx.CopyFromFunc(func() ([]any, error) {
			trial, ok := next()
			if !ok {
				return nil, nil
			}
			seq++
			return []any{run, seq - 1, trial.Task, trial.Paraphrase, trial.Variant, trial.Repeat}, nil
		}))
	if err != nil {
		return err
	}
	if added > 500 {
		// Plans that were made for a small table would scan a large one at every admission.
		if _, err := tx.Exec(ctx, `ANALYZE trials (run_id, seq, state)`); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `UPDATE runs SET planned = planned + $2 WHERE id = $1`, run, added)
	return err
}
