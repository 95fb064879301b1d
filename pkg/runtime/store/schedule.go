package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/proto/pb"
)

// Claim renews a scheduler's leases, takes every run that needs a scheduler and has none, and returns them all.
func (s *Store) Claim(ctx context.Context, scheduler string, lease time.Duration) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `
		UPDATE runs SET scheduler = $1, lease_until = now() + $2
		WHERE (scheduler = $1 OR lease_until < now() OR scheduler IS NULL AND status = 'running') AND $3 IN ('', id)
		RETURNING id`, scheduler, lease, s.only)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Release gives up a run. One with trials in flight is left for the next scheduler to claim at once.
func (s *Store) Release(ctx context.Context, id, scheduler string) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE runs SET scheduler = NULL, lease_until = CASE WHEN in_flight > 0 THEN now() END
		WHERE id = $1 AND scheduler = $2`, id, scheduler)
	return err
}

// Admitted is a trial that has just been given a new epoch.
type Admitted struct {
	Planned
	Seq, Epoch int32
	// Lost is set when an earlier start vanished along with its usage.
	Lost bool
	// Parked is the blackboard to go on from, if there is one.
	Parked *pb.Blackboard
}

// A Lane is some of a run's variants, by their indexes, which may have only so many trials in flight.
type Lane struct {
	Variants []int32
	Most     int32
}

// nextInLanes returns the first pending trials that fit their lanes, at most count of them.
func (s *Store) nextInLanes(ctx context.Context, id string, count int, lanes []Lane) ([]int32, error) {
	next := []int32{}
	for _, lane := range lanes {
		rows, _ := s.pool.Query(ctx, `
			SELECT seq FROM trials WHERE run_id = $1 AND state = 'pending' AND variant = ANY ($2) ORDER BY seq
			LIMIT greatest(0, least($3::bigint, $4::bigint -
				(SELECT count(*) FROM trials WHERE run_id = $1 AND state = 'admitted' AND variant = ANY ($2))))`,
			id, lane.Variants, count, lane.Most)
		var err error
		if next, err = pgx.AppendRows(next, rows, pgx.RowTo[int32]); err != nil {
			return nil, err
		}
	}
	slices.Sort(next)
	return next[:min(len(next), count)], nil
}

// Admit marks a run's next trials as in flight, at most count of them, and charges the run each one's allowance.
// It admits none if the run has changed hands, status or generation since info was read.
// Lanes, if given, hold every variant once. A trial whose lane is full is passed over.
func (s *Store) Admit(
	ctx context.Context, info RunInfo, count int, allowance *pb.Amount, lanes ...Lane,
) (_ []Admitted, err error) {
	var chosen []int32
	if len(lanes) > 0 {
		if chosen, err = s.nextInLanes(ctx, info.ID, count, lanes); err != nil || len(chosen) == 0 {
			return nil, err
		}
	}
	rows, _ := s.pool.Query(ctx, `
		WITH run AS (
			SELECT FROM runs WHERE id = $1 AND scheduler = $2 AND generation = $3 AND status = 'running' FOR UPDATE
		), admitted AS (
			UPDATE trials SET state = 'admitted', epoch = epoch + 1
			WHERE run_id = $1 AND EXISTS (SELECT FROM run) AND seq = ANY (coalesce($7::int[], ARRAY(
				SELECT seq FROM trials WHERE run_id = $1 AND state = 'pending' ORDER BY seq LIMIT $4)))
			RETURNING *
		), counted AS (
			UPDATE runs SET in_flight = in_flight + n, charged_tokens = charged_tokens + n * $5::bigint,
				charged_usd = charged_usd + n * $6::float8
			FROM (SELECT count(*) AS n FROM admitted) AS total WHERE id = $1 AND n > 0
		)
		SELECT task, paraphrase, variant, repeat, seq, epoch, lost, body FROM admitted ORDER BY seq`,
		info.ID, info.Scheduler, info.Generation, count, allowance.GetTokens(), allowance.GetUsd(), chosen)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (a Admitted, err error) {
		var parked []byte
		err = row.Scan(&a.Task, &a.Paraphrase, &a.Variant, &a.Repeat, &a.Seq, &a.Epoch, &a.Lost, &parked)
		if err == nil && parked != nil {
			a.Parked, err = unpack[pb.Blackboard](parked)
		}
		return a, err
	})
}

// InFlight returns the keys of a run's admitted trials.
func (s *Store) InFlight(ctx context.Context, id string) ([]*pb.TrialKey, error) {
	rows, _ := s.pool.Query(ctx, `SELECT seq, epoch FROM trials WHERE run_id = $1 AND state = 'admitted'`, id)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*pb.TrialKey, error) {
		key := &pb.TrialKey{Run: id}
		return key, row.Scan(&key.Seq, &key.Epoch)
	})
}

// Lose puts a trial whose blackboard has vanished back in line, and reports whether it was still in flight.
// Its allowance stays charged, since nobody knows how much of it was spent.
func (s *Store) Lose(ctx context.Context, key *pb.TrialKey) (bool, error) {
	tag, err := s.pool.Exec(ctx, `
		WITH run AS (
			SELECT FROM runs WHERE id = $1 FOR UPDATE
		), lost AS (
			UPDATE trials SET state = 'pending', lost = true
			WHERE run_id = $1 AND EXISTS (SELECT FROM run) AND seq = $2 AND epoch = $3 AND state = 'admitted'
			RETURNING seq
		)
		UPDATE runs SET in_flight = in_flight - 1 FROM lost WHERE id = $1`, key.GetRun(), key.GetSeq(), key.GetEpoch())
	return tag.RowsAffected() > 0, err
}
