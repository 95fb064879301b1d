package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// RunInfo is a run's row: where it stands, without its set-up.
type RunInfo struct {
	ID, Kind, Suite           string
	Scripted                  bool
	Created                   time.Time
	Status, Cause             string
	Generation                int32
	Planned, Stored, InFlight int32
	ChargedTokens             int64
	ChargedUSD                float64
	// Scheduler is empty once no scheduler drives the run.
	Scheduler string
	ReportDir string
	// Revision rises when the run's set-up or its stored trials change. A new trial only raises Stored.
	Revision int32
	// TablesOnly says that every trial is scored on its table alone.
	TablesOnly bool
}

// AtRest reports whether nothing more will happen to the run unless it is resumed.
func (s RunInfo) AtRest() bool {
	return s.Status != pb.StatusRunning && s.InFlight == 0 && s.Scheduler == ""
}

// Stalled reports whether the run is on a stack whose schedulers are all down. It goes on when one starts.
func (s RunInfo) Stalled() bool { return s.Status == pb.StatusRunning && s.Scheduler == "" }

const selectRunInfo = `
	SELECT id, kind, suite, scripted, created_at, status, cause, generation, planned, stored, in_flight, charged_tokens,
		charged_usd, CASE WHEN lease_until > now() THEN coalesce(scheduler, '') ELSE '' END, report_dir, revision,
		tables_only
	FROM runs `

// RunInfo reads one run's row.
func (s *Store) RunInfo(ctx context.Context, id string) (RunInfo, error) {
	rows, _ := s.pool.Query(ctx, selectRunInfo+`WHERE id = $1`, id)
	info, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[RunInfo])
	return info, named(err, id)
}

func named(err error, id string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return usererr.New("there is no run %q: `masbench runs` lists them", id)
	}
	return err
}

// Filter chooses among runs. Its zero value chooses them all.
type Filter struct {
	// Part is a part of the id.
	Part, Kind string
	// Except is an id to pass over.
	Except string
	Limit  int
}

// Runs lists runs, newest first.
func (s *Store) Runs(ctx context.Context, f Filter) ([]RunInfo, error) {
	rows, _ := s.pool.Query(ctx, selectRunInfo+
		`WHERE strpos(id, $1) > 0 AND $2 IN ('', kind) AND id <> $3 ORDER BY created_at DESC LIMIT nullif($4, 0)`,
		plain(f.Part), f.Kind, f.Except, f.Limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[RunInfo])
}

// Run reads a run's set-up, without its tasks and briefs.
func (s *Store) Run(ctx context.Context, id string) (*pb.Run, error) {
	var body []byte
	if err := s.pool.QueryRow(ctx, `SELECT body FROM runs WHERE id = $1`, id).Scan(&body); err != nil {
		return nil, named(err, id)
	}
	return unpack[pb.Run](body)
}

// Setup reads a run with its tasks and briefs.
func (s *Store) Setup(ctx context.Context, id string) (setup Setup, err error) {
	if setup.Run, err = s.Run(ctx, id); err != nil {
		return setup, err
	}
	if setup.Tasks, err = collect(bodies[pb.Task](ctx, s, `SELECT body FROM tasks WHERE run_id = $1 ORDER BY position`,
		id)); err != nil {
		return setup, err
	}
	setup.Briefs, err = collect(bodies[pb.Brief](ctx, s,
		`SELECT body FROM briefs WHERE run_id = $1 ORDER BY position`, id))
	return setup, err
}

// Trials streams a run's stored trials in their planned order. A run that has been deleted gives an error.
func (s *Store) Trials(ctx context.Context, id string) iter.Seq2[*pb.Trial, error] {
	return func(yield func(*pb.Trial, error) bool) {
		none := true
		for trial, err := range bodies[pb.Trial](ctx, s, `SELECT body FROM results WHERE run_id = $1 ORDER BY seq`, id) {
			if none = false; !yield(trial, err) {
				return
			}
		}
		if !none {
			return
		}
		if _, err := s.RunInfo(ctx, id); err != nil {
			yield(nil, err)
		}
	}
}

const selectTrial = `SELECT body FROM results WHERE run_id = $1 AND seq = $2`

// Trial reads one stored trial.
func (s *Store) Trial(ctx context.Context, id string, seq int32) (*pb.Trial, error) {
	return scanTrial(s.pool.QueryRow(ctx, selectTrial, id, seq), id, seq)
}

func scanTrial(row pgx.Row, id string, seq int32) (*pb.Trial, error) {
	var body []byte
	if err := row.Scan(&body); errors.Is(err, pgx.ErrNoRows) {
		return nil, usererr.New("run %s has no stored trial %d", id, seq)
	} else if err != nil {
		return nil, err
	}
	return unpack[pb.Trial](body)
}

// Recent reads the newest runs of a kind, as Run does. A limit of 0 reads them all, and so does an empty kind.
func (s *Store) Recent(ctx context.Context, kind string, limit int) ([]*pb.Run, error) {
	return collect(bodies[pb.Run](ctx, s,
		`SELECT body FROM runs WHERE $1 IN ('', kind) ORDER BY created_at DESC LIMIT nullif($2, 0)`, kind, limit))
}

// RunsByID reads some runs as Run does, in no order. It passes over an id that no run has.
func (s *Store) RunsByID(ctx context.Context, ids []string) ([]*pb.Run, error) {
	return collect(bodies[pb.Run](ctx, s, `SELECT body FROM runs WHERE id = ANY ($1)`, ids))
}

// Planned lists a run's trials in their order: all, or only those that are stored and were not cut short from outside.
func (s *Store) Planned(ctx context.Context, id string, onlyFinished bool) ([]Placed, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT task, paraphrase, variant, repeat, seq FROM trials
		WHERE run_id = $1 AND (NOT $2 OR state = 'stored' AND seq NOT IN (
			SELECT seq FROM results WHERE run_id = $1 AND outcome IN ($3, $4)))
		ORDER BY seq`, id, onlyFinished, pb.Cancelled, pb.HarnessError)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Placed])
}

// Score counts the finished trials of one variant of a run, which Variant and Model name as a pb.Trial does.
type Score struct {
	Run, Variant, Model string
	Right, Trials       int
}

// Scores counts the trials of some runs, but for those that were cancelled, excluded or left out. A variant may have
// several scores, which add up.
func (s *Store) Scores(ctx context.Context, ids []string) ([]Score, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT run_id, variant, model, count(*) FILTER (WHERE final_success), count(*) FROM results
		WHERE run_id = ANY ($1) AND outcome NOT IN ($2, $3, $4, $5) GROUP BY 1, 2, 3`,
		ids, pb.Cancelled, pb.Excluded, pb.HarnessError, pb.ProviderError)
	scores, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Score])
	if err != nil {
		return nil, err
	}
	// Only its body says whether such a trial was the variant's fault.
	var run string
	var body []byte
	rows, _ = s.pool.Query(ctx, `SELECT run_id, body FROM results WHERE run_id = ANY ($1) AND outcome = $2`,
		ids, pb.ProviderError)
	_, err = pgx.ForEachRow(rows, []any{&run, &body}, func() error {
		trial, err := unpack[pb.Trial](body)
		if err == nil && !trial.LeftOut() {
			scores = append(scores, Score{run, trial.GetVariant(), trial.GetModel(), 0, 1})
		}
		return err
	})
	return scores, err
}

// HasOutcome reports whether any stored trial of a run ended in one of the outcomes.
func (s *Store) HasOutcome(ctx context.Context, id string, outcomes []string) (found bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM results WHERE run_id = $1 AND outcome = ANY ($2))`, id,
		outcomes).Scan(&found)
	return found, err
}

// Parked returns the blackboards of trials that stopped part-way and wait to go on.
func (s *Store) Parked(ctx context.Context, id string) ([]*pb.Blackboard, error) {
	return collect(bodies[pb.Blackboard](ctx, s,
		`SELECT body FROM trials WHERE run_id = $1 AND state = 'pending' AND body IS NOT NULL ORDER BY seq`, id))
}

// State returns where a run stands, with the spending that none of its stored trials shows.
func (s *Store) State(ctx context.Context, id string) (*pb.RunState, error) {
	info, err := s.RunInfo(ctx, id)
	if err != nil {
		return nil, err
	}
	outside, err := s.unstoredUsage(ctx, id)
	if err != nil {
		return nil, err
	}
	for trial, err := range bodies[pb.Trial](ctx, s, `SELECT body FROM replaced WHERE run_id = $1`, id) {
		if err != nil {
			return nil, err
		}
		outside.Add(trial.GetBoard().GetSpending().GetUsage())
		outside.Add(trial.GetBoard().GetSpending().GetProbes())
	}
	return &pb.RunState{
		Status: info.Status, Cause: info.Cause, TablesOnly: info.TablesOnly,
		Planned: info.Planned, Stored: info.Stored, InFlight: info.InFlight, Replaced: outside,
	}, nil
}

// unstoredUsage returns what a run's unfinished trials have spent. That is known only of those that are parked.
func (s *Store) unstoredUsage(ctx context.Context, id string) (*pb.Usage, error) {
	usage := &pb.Usage{}
	parked, err := s.Parked(ctx, id)
	if err != nil {
		return nil, err
	}
	err = s.pool.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM trials WHERE run_id = $1 AND state <> 'stored' AND (state = 'admitted' OR lost))`,
		id).Scan(&usage.Incomplete)
	for _, board := range parked {
		usage.Add(board.GetSpending().GetUsage())
		usage.Add(board.GetSpending().GetProbes())
	}
	return usage, err
}

func bodies[T any, M message[T]](ctx context.Context, s *Store, query string, args ...any) iter.Seq2[M, error] {
	return func(yield func(M, error) bool) {
		rows, _ := s.pool.Query(ctx, query, args...)
		defer rows.Close()
		for rows.Next() {
			// pgx reads bytea in binary, so the raw value is the body.
			if decoded, err := unpack[T, M](rows.RawValues()[0]); !yield(decoded, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

func collect[M any](all iter.Seq2[M, error]) (list []M, err error) {
	for one, err := range all {
		if err != nil {
			return nil, err
		}
		list = append(list, one)
	}
	return list, nil
}
