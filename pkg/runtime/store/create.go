package store

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// Setup is everything that is fixed before a run's first trial.
type Setup struct {
	Run    *pb.Run
	Tasks  []*pb.Task
	Briefs []*pb.Brief
}

// Planned is a trial's place in a run. Task and Variant are indexes.
type Planned struct{ Task, Paraphrase, Variant, Repeat int32 }

// Create stores a run with its trials in the order of admission, ready for a scheduler to take up.
func (s *Store) Create(ctx context.Context, setup Setup, trials iter.Seq[Planned]) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := insertSetup(ctx, tx, setup); err != nil {
			return err
		}
		return addTrials(ctx, tx, setup.Run.GetId(), 0, trials)
	})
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
