package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// migrateVariants makes schema 2. In schema 1 a run had one set of limits and prompts, and crossed each variant with
// each of its models. Each such pair becomes a variant. Results gain a column that marks reused trials.
func migrateVariants(ctx context.Context, tx *sql.Tx) error {
	for id := ""; ; {
		var body []byte
		err := tx.QueryRowContext(ctx, `SELECT id, body FROM runs WHERE id > $1 ORDER BY id LIMIT 1`, id).Scan(&id, &body)
		if errors.Is(err, sql.ErrNoRows) {
			break
		} else if err != nil {
			return err
		}
		if err := migrateRun(ctx, tx, id, body); err != nil {
			return fmt.Errorf("run %s: %w", id, err)
		}
	}
	_, err := tx.ExecContext(ctx, `
		ALTER TABLE trials DROP model;
		ALTER TABLE results ADD reused boolean NOT NULL DEFAULT false`)
	return err
}

func migrateRun(ctx context.Context, tx *sql.Tx, id string, body []byte) error {
	run, err := unpack[pb.Run](body)
	if err != nil {
		return err
	}
	shared := &pb.RunSchema1{}
	if err := proto.Unmarshal(run.ProtoReflect().GetUnknown(), shared); err != nil {
		return err
	}
	run.ProtoReflect().SetUnknown(nil)
	first := crossVariants(run, shared)
	if body, err = pack(run); err != nil {
		return err
	}
	if _, err = tx.ExecContext(ctx, `UPDATE runs SET body = $2 WHERE id = $1`, id, body); err != nil {
		return err
	}
	if len(run.GetModels()) < 2 {
		return nil // Its variants keep their indexes.
	}
	// A blackboard in NATS cannot be renumbered from here, so trials in flight start again, in a new generation.
	_, err = tx.ExecContext(ctx, `
		WITH restarted AS (UPDATE runs SET in_flight = 0, generation = generation + 1 WHERE id = $1)
		UPDATE trials SET variant = ($2::int[])[variant + 1] + greatest(model, 0),
			lost = lost OR state = 'admitted', state = replace(state, 'admitted', 'pending')
		WHERE run_id = $1`, id, first)
	if err != nil {
		return err
	}
	if err := renumberBoards(ctx, tx, "trials", id, func(board *pb.Blackboard) *pb.Blackboard {
		return board
	}); err != nil {
		return err
	}
	return renumberBoards(ctx, tx, "results", id, (*pb.Trial).GetBoard)
}

// crossVariants gives each variant what the run shared, once for each model. It returns the new index of each old
// variant's first copy.
func crossVariants(run *pb.Run, shared *pb.RunSchema1) (first []int32) {
	var crossed []*pb.Variant
	for _, old := range run.GetVariants() {
		first = append(first, int32(len(crossed)))
		old.BaseName, old.Design, old.Limits = old.GetName(), old.GetName(), shared.GetLimits()
		old.Prompts, old.PromptHashes = maps.Clone(shared.GetPrompts()), maps.Clone(shared.GetPromptHashes())
		ofOthers := func(prompt, _ string) bool {
			return !slices.Contains(old.GetRoles(), strings.TrimSuffix(prompt, "-report"))
		}
		maps.DeleteFunc(old.Prompts, ofOthers)
		maps.DeleteFunc(old.PromptHashes, ofOthers)
		if !old.GetCallsModel() {
			crossed = append(crossed, old)
			continue
		}
		for i, model := range run.GetModels() {
			variant := proto.CloneOf(old)
			variant.ModelName, variant.Models = model.GetName(), map[string]int32{}
			for _, role := range variant.GetRoles() {
				variant.Models[role] = int32(i)
			}
			if len(run.GetModels()) > 1 {
				variant.Name += "@" + model.GetName()
			}
			crossed = append(crossed, variant)
		}
	}
	run.Variants = crossed
	return first
}

// renumberBoards points the blackboards in a table's bodies at their trials' variants, a few at a time.
func renumberBoards[T any, M message[T]](
	ctx context.Context, tx *sql.Tx, table, id string, boardOf func(M) *pb.Blackboard,
) error {
	for after := int32(-1); ; {
		rows, err := tx.QueryContext(ctx, `
			SELECT seq, t.variant, b.body FROM `+table+` b JOIN trials t USING (run_id, seq)
			WHERE run_id = $1 AND b.seq > $2 AND t.seq > $2 AND b.body IS NOT NULL ORDER BY seq LIMIT 200`, id, after)
		if err != nil {
			return err
		}
		var seqs []int32
		var bodies [][]byte
		for err == nil && rows.Next() {
			var variant int32
			var body []byte
			var record M
			if err = rows.Scan(&after, &variant, &body); err == nil {
				record, err = unpack[T, M](body)
			}
			if err == nil {
				boardOf(record).Variant = variant
				body, err = pack(record)
			}
			seqs, bodies = append(seqs, after), append(bodies, body)
		}
		if err := errors.Join(err, rows.Err(), rows.Close()); err != nil || len(seqs) == 0 {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			UPDATE `+table+` b SET body = given.body FROM unnest($2::int[], $3::bytea[]) AS given (seq, body)
			WHERE run_id = $1 AND b.seq = given.seq AND b.seq = ANY ($2)`, id, seqs, bodies)
		if err != nil {
			return err
		}
	}
}
