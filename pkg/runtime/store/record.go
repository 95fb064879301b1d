package store

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/eval/score"
	"github.com/masbench/masbench/proto/pb"
)

// Result is a graded trial, encoded for storing.
type Result struct {
	Trial *pb.Trial

	task                string
	roles, body, digest []byte
}

// NewResult encodes a trial of the task with the given id.
func NewResult(trial *pb.Trial, task string) (*Result, error) {
	body, err := pack(trial)
	if err != nil {
		return nil, err
	}
	digest, err := packDigest(trial)
	if err != nil {
		return nil, err
	}
	roles, err := json.Marshal(sharesByRole(trial.GetBoard()))
	return &Result{Trial: trial, task: plain(task), roles: roles, body: body, digest: digest}, err
}

type share struct {
	Seconds      float64 `json:"seconds"`
	QueueSeconds float64 `json:"queue_seconds"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
}

func sharesByRole(board *pb.Blackboard) map[string]share {
	shares := map[string]share{}
	for _, entry := range board.GetHistory() {
		s := shares[entry.GetRole()]
		s.Seconds += seconds(entry.GetWorkingNanos())
		s.QueueSeconds += seconds(entry.GetWaitingNanos())
		shares[entry.GetRole()] = s
	}
	for _, exchange := range board.GetLog().GetExchanges() {
		s := shares[exchange.GetRole()]
		s.InputTokens += exchange.GetUsage().GetInputTokens()
		s.OutputTokens += exchange.GetUsage().GetOutputTokens()
		shares[exchange.GetRole()] = s
	}
	return shares
}

func seconds(nanos int64) float64 { return time.Duration(nanos).Seconds() }

// refund returns the part of a trial's allowance that it did not use. It is negative in a run with no caps.
func refund(board *pb.Blackboard) (tokens int64, usd float64) {
	allowed, used, abandoned := board.GetAllowance().GetAmount(), board.GetSpending().Charge(),
		board.GetSuspension().GetSpending().Charge()
	return allowed.GetTokens() - used.GetTokens() - abandoned.GetTokens(),
		allowed.GetUsd() - used.GetUsd() - abandoned.GetUsd()
}

// columns holds results as one array for each column, which unnest turns back into rows.
type columns struct {
	seq, epoch, repeat, calls      []int32
	task, variant, model, outcome  []string
	first, final, complete, reused []bool
	queueSeconds, refundedCost     []float64
	tokens, refundedTokens         []int64
	seconds, cost                  []*float64
	roles                          []string
	body, digest                   [][]byte
}

func (c *columns) add(result *Result) {
	trial, board := result.Trial, result.Trial.GetBoard()
	spending := board.GetSpending()
	usage := spending.GetUsage()
	var cost, took *float64
	if !spending.GetUntimed() {
		took = new(seconds(spending.GetWorkingNanos()))
	}
	if usage.CostKnown() {
		cost = new(usage.GetCostUsd())
	}
	tokens, usd := refund(board)
	c.seq, c.epoch = append(c.seq, trial.GetSeq()), append(c.epoch, board.GetKey().GetEpoch())
	c.refundedTokens, c.refundedCost = append(c.refundedTokens, tokens), append(c.refundedCost, usd)
	c.task, c.variant, c.model = append(c.task, result.task), append(c.variant, trial.GetVariant()), append(c.model,
		plain(trial.GetModel()))
	c.repeat, c.outcome = append(c.repeat, trial.GetRepeat()), append(c.outcome, trial.GetOutcome())
	c.first, c.final = append(c.first, trial.GetFirstSuccess()), append(c.final, trial.GetFinalSuccess())
	c.seconds, c.queueSeconds = append(c.seconds, took), append(c.queueSeconds, seconds(spending.GetWaitingNanos()))
	c.calls, c.tokens = append(c.calls, spending.GetCalls()), append(c.tokens, usage.Tokens())
	c.complete, c.cost = append(c.complete, usage.TokensKnown()), append(c.cost, cost)
	c.reused, c.digest = append(c.reused, trial.GetReused() != nil), append(c.digest, result.digest)
	c.roles, c.body = append(c.roles, string(result.roles)), append(c.body, result.body)
}

func arguments(id string, results iter.Seq[*Result]) []any {
	var c columns
	for result := range results {
		c.add(result)
	}
	return []any{
		id, c.seq, c.epoch, c.refundedTokens, c.refundedCost, c.task, c.variant, c.model, c.repeat, c.outcome,
		c.first, c.final, c.seconds, c.queueSeconds, c.calls, c.tokens, c.complete, c.cost, c.roles, c.body, c.reused,
		c.digest,
	}
}

const (
	givenResults = `unnest(
		$2::int[], $3::int[], $4::bigint[], $5::float8[], $6::text[], $7::text[], $8::text[], $9::int[], $10::text[],
		$11::bool[], $12::bool[], $13::float8[], $14::float8[], $15::int[], $16::bigint[], $17::bool[], $18::float8[],
		$19::text[], $20::bytea[], $21::bool[], $22::bytea[])
		AS given (seq, epoch, refunded_tokens, refunded_usd, task, variant, model, repeat, outcome, first_success,
		final_success, seconds, queue_seconds, calls, known_tokens, usage_complete, cost_usd, roles, body, reused, digest)`
	insertResults = `INSERT INTO results SELECT $1, seq, now(), task, variant, model, repeat, outcome,
		first_success, final_success, seconds, queue_seconds, calls, known_tokens, usage_complete, cost_usd,
		roles::json, body, reused, digest FROM ` + givenResults
)

// Record stores results of one run, and returns the trials that were new.
// A result that is stored already, or that comes from an earlier epoch, is passed over.
func (s *Store) Record(ctx context.Context, id string, results []*Result) (fresh []*pb.Trial, err error) {
	needsLock := func(r *Result) bool { return score.TableOnly(r.Trial) || dependsOnReport(r.Trial) }
	if !slices.ContainsFunc(results, needsLock) {
		return record(ctx, s.pool, id, results)
	}
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		writer, err := lockResults(ctx, tx, id)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil // The run has been deleted.
		}
		if err == nil {
			results, err = writer.scored(results)
		}
		if err == nil {
			fresh, err = record(ctx, tx, id, results)
		}
		if err != nil || !slices.ContainsFunc(fresh, score.TableOnly) {
			return err
		}
		for i, trial := range fresh {
			fresh[i] = score.OnTables(trial)
		}
		return writer.switchToTables(ctx)
	})
	if err != nil {
		return nil, err
	}
	return fresh, nil
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// record compares the state as an expression, so that the planner looks trials up by their key.
func record(ctx context.Context, db querier, id string, results []*Result) ([]*pb.Trial, error) {
	byKey := make(map[[2]int32]*Result, len(results))
	for _, result := range results {
		byKey[[2]int32{result.Trial.GetSeq(), result.Trial.GetBoard().GetKey().GetEpoch()}] = result
	}
	rows, _ := db.Query(ctx, `
		WITH run AS (
			SELECT FROM runs WHERE id = $1 FOR UPDATE
		), current AS (
			UPDATE trials SET state = 'stored', body = NULL
			WHERE run_id = $1 AND EXISTS (SELECT FROM run) AND seq = ANY ($2) AND state || '' = 'admitted'
				AND (seq, epoch) IN (SELECT * FROM unnest($2::int[], $3::int[]))
			RETURNING seq, epoch
		), inserted AS (
			`+insertResults+` WHERE (seq, epoch) IN (SELECT * FROM current)
		), counted AS (
			UPDATE runs SET stored = stored + n, in_flight = in_flight - n,
				charged_tokens = charged_tokens - tokens, charged_usd = charged_usd - usd,
				status = CASE WHEN stored + n = planned AND status <> 'cancelled' THEN 'finished' ELSE status END,
				cause = CASE WHEN stored + n = planned THEN '' ELSE cause END
			FROM (
				SELECT count(*) AS n, sum(tokens) AS tokens, sum(usd) AS usd
				FROM unnest($2::int[], $3::int[], $4::bigint[], $5::float8[]) AS refunds (seq, epoch, tokens, usd)
				WHERE (seq, epoch) IN (SELECT * FROM current)
			) AS total WHERE id = $1 AND n > 0
		)
		SELECT seq, epoch FROM current`, arguments(id, maps.Values(byKey))...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*pb.Trial, error) {
		var key [2]int32
		if err := row.Scan(&key[0], &key[1]); err != nil {
			return nil, err
		}
		return byKey[key].Trial, nil
	})
}

// Park puts a trial that cannot go on now back in line, with its blackboard. A cause pauses the run as well.
func (s *Store) Park(ctx context.Context, board *pb.Blackboard, cause string) error {
	key := board.GetKey()
	tokens, usd := refund(board)
	body, err := pack(board)
	if err != nil {
		return err
	}
	abandoned, err := pack(&pb.Trial{Seq: key.GetSeq(), Reason: board.GetSuspension().GetCause(), Board: &pb.Blackboard{
		Key: key, Spending: board.GetSuspension().GetSpending(),
		Log: &pb.Log{Exchanges: board.GetSuspension().GetExchanges()},
	}})
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `
		WITH run AS (
			SELECT FROM runs WHERE id = $1 FOR UPDATE
		), parked AS (
			UPDATE trials SET state = 'pending', lost = false, body = $4
			WHERE run_id = $1 AND EXISTS (SELECT FROM run) AND seq = $2 AND epoch = $3 AND state = 'admitted'
			RETURNING seq
		), kept AS (
			INSERT INTO replaced SELECT $1, seq, $5 FROM parked WHERE $6
		)
		UPDATE runs SET in_flight = in_flight - 1, charged_tokens = charged_tokens - $7, charged_usd = charged_usd - $8,
			status = CASE WHEN status = 'running' AND $9 <> '' AND generation = $10 THEN 'paused' ELSE status END,
			cause = CASE WHEN status = 'running' AND generation = $10 THEN $9 ELSE cause END
		FROM parked WHERE id = $1`,
		key.GetRun(), key.GetSeq(), key.GetEpoch(), body, abandoned, len(board.GetSuspension().GetExchanges()) > 0,
		tokens, usd, plain(cause), board.GetGeneration())
	return err
}
