// Package blackboard keeps trials' shared state in JetStream KV, and hands each trial from role to role.
package blackboard

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

// Collector is the role that takes a trial when it has ended or cannot go on.
const Collector = "collector"

// A read that is still behind after this many tries, some 600 ms, is taken as it is.
const maxStaleReads = 6

var (
	// ErrGone is returned when a key is absent: its trial is stored, or NATS lost it.
	ErrGone = errors.New("the blackboard is gone")
	// ErrSuperseded is returned when another worker wrote the blackboard first.
	ErrSuperseded = errors.New("another worker has taken over the trial")
	// ErrTooLarge is returned for a value beyond NATS's max_payload.
	ErrTooLarge = errors.New("the blackboard is too large for NATS")

	errStale = errors.New("a replica returned an old blackboard")
)

// MaxNoteBytes bounds each note and reason that a blackboard carries from turn to turn. The log keeps whole replies.
const MaxNoteBytes = 2000

// Clip cuts a text to MaxNoteBytes of valid UTF-8.
func Clip(text string) string {
	return strings.ToValidUTF8(textfmt.ClipBytes(text, MaxNoteBytes, "…"), "")
}

// New returns a trial's blackboard before its first turn. task and variant are indexes into tasks and the run's
// variants. The caller sets the key, the generation and the allowance.
func New(run *pb.Run, tasks []*pb.Task, task, paraphrase, repeat, variant int32) *pb.Blackboard {
	t, v := tasks[task], run.GetVariants()[variant]
	first := Collector
	if !v.FromFile() {
		first = v.GetRoles()[0]
	}
	return &pb.Blackboard{
		Task: task, Paraphrase: paraphrase, Repeat: repeat, Variant: variant,
		Brief: v.GetFirstBrief() + t.GetBrief(), Question: t.Wording(paraphrase), Hints: t.GetHints(),
		Conversation: t.GetConversation(), ScriptedReply: t.GetClarification(),
		Next: first, Log: &pb.Log{}, Spending: &pb.Spending{Usage: &pb.Usage{}},
	}
}

// Board is a blackboard as of one revision.
type Board struct {
	*pb.Blackboard
	revision uint64
}

// StepNumber returns the number of the next step, which is how many have been taken.
func (b *Board) StepNumber() int32 { return int32(len(b.GetHistory())) }

// Queued returns how long the blackboard had waited for its role at a moment.
// Clocks may differ, so it is never negative.
func (b *Board) Queued(until time.Time) time.Duration {
	return max(0, time.Duration(until.UnixNano()-b.GetQueuedUnixNanos()))
}

// Store reads and writes blackboards. Its methods wait out an outage of NATS until their context ends.
type Store struct {
	bus   *bus.Bus
	cache cache
}

// NewStore returns a Store. A blackboard that is handed to one of localRoles is also kept in
// memory for a moment, which saves that role a read.
func NewStore(b *bus.Bus, localRoles ...string) *Store {
	return &Store{bus: b, cache: cache{roles: localRoles}}
}

// Start writes a trial's first blackboard and queues its turn.
func (s *Store) Start(ctx context.Context, board *pb.Blackboard) error {
	return s.HandOff(ctx, &Board{Blackboard: board})
}

// Load reads the blackboard that a step names.
func (s *Store) Load(ctx context.Context, step bus.Delivery) (*Board, error) {
	name := bus.TrialName(step.GetKey())
	if board := s.cache.take(name); board != nil && !step.Again && board.revision == step.GetRevision() {
		return board, nil
	}
	return s.read(ctx, name, step.GetRevision(), maxStaleReads)
}

func (s *Store) read(ctx context.Context, name string, revision uint64, tries int) (*Board, error) {
	board := &Board{Blackboard: &pb.Blackboard{}}
	err := s.retrying(ctx, func() error {
		entry, err := s.bus.KV.Get(ctx, name)
		if err == nil {
			board.revision = entry.Revision()
		}
		// A cluster's replica can lag behind the write that the step names.
		behind := errors.Is(err, jetstream.ErrKeyNotFound) || err == nil && board.revision < revision
		if tries--; behind && tries > 0 {
			return errStale
		} else if err != nil {
			return err
		}
		return proto.Unmarshal(entry.Value(), board.Blackboard)
	})
	return board, err
}

// Latest reads a trial's blackboard as it was last saved.
func (s *Store) Latest(ctx context.Context, key *pb.TrialKey) (*Board, error) {
	return s.read(ctx, bus.TrialName(key), 0, 1)
}

// Undo drops the changes that were made to a blackboard since it was last saved.
func (s *Store) Undo(ctx context.Context, board *Board) error {
	saved, err := s.read(ctx, bus.TrialName(board.GetKey()), board.revision, maxStaleReads)
	if err != nil {
		return err
	}
	if saved.revision != board.revision {
		return ErrSuperseded
	}
	*board = *saved
	return nil
}

// Save writes a blackboard, unless someone else has written it since it was read.
func (s *Store) Save(ctx context.Context, board *Board) error {
	if err := s.pageLog(ctx, board.Blackboard); err != nil {
		return err
	}
	body, err := proto.Marshal(board.Blackboard)
	if err != nil {
		return err
	}
	name, tries := bus.TrialName(board.GetKey()), 0
	return s.retrying(ctx, func() error {
		revision, err := s.bus.KV.Update(ctx, name, body, board.revision)
		if tries++; tries > 1 && errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			// An earlier try may have been stored, and only its acknowledgement lost.
			if entry, readErr := s.bus.KV.Get(ctx, name); readErr == nil && bytes.Equal(entry.Value(), body) {
				revision, err = entry.Revision(), nil
			}
		}
		if err == nil {
			board.revision = revision
		}
		return err
	})
}

// HandOff saves a blackboard and queues the next role's turn. The caller must not use it afterwards.
func (s *Store) HandOff(ctx context.Context, board *Board) error {
	board.QueuedUnixNanos = time.Now().UnixNano()
	if err := s.Save(ctx, board); err != nil {
		return err
	}
	role, step := board.step()
	s.cache.keep(role, board)
	return s.retrying(ctx, func() error { return s.bus.Enqueue(ctx, role, step) })
}

// Requeue queues a blackboard's present turn, in case the worker that saved it did not live to.
// Set lost when the turn's step was queued once and has vanished.
func (s *Store) Requeue(ctx context.Context, board *Board, lost bool) error {
	role, step := board.step()
	step.Resent = lost
	return s.retrying(ctx, func() error { return s.bus.Enqueue(ctx, role, step) })
}

// NextRole returns the role that takes the blackboard next.
func (b *Board) NextRole() string {
	if b.GetSuspension() != nil || b.Unanswered() != nil {
		return Collector
	}
	return b.GetNext()
}

func (b *Board) step() (string, *pb.Step) {
	return b.NextRole(), &pb.Step{Key: b.GetKey(), Number: b.StepNumber(), Revision: b.revision}
}

// Delete removes a blackboard and its pages, leaving markers that soon expire.
// It does not wait: whatever is missed goes when the run is cleared.
func (s *Store) Delete(key *pb.TrialKey, pages []string) {
	header := nats.Header{"KV-Operation": {"PURGE"}, jetstream.MsgTTLHeader: {bus.MarkerTTL.String()}}
	for _, name := range append([]string{bus.TrialName(key)}, pages...) {
		_ = s.bus.Conn.PublishMsg(&nats.Msg{Subject: bus.KeySubject(name), Header: header})
	}
}

// retrying repeats an operation until NATS gives a definite answer.
func (s *Store) retrying(ctx context.Context, operation func() error) error {
	return retry.While(ctx, transient, func() error {
		err := operation()
		switch {
		case errors.Is(err, jetstream.ErrKeyNotFound):
			return ErrGone
		case errors.Is(err, jetstream.ErrKeyRevisionMismatch):
			return ErrSuperseded
		case errors.Is(err, nats.ErrMaxPayload):
			return ErrTooLarge
		case errors.Is(err, jetstream.ErrNoStreamResponse), errors.Is(err, nats.ErrNoResponders):
			return errors.Join(err, s.bus.Restore(ctx))
		}
		return err
	})
}

func transient(err error) bool {
	for _, definite := range []error{
		ErrGone, ErrSuperseded, ErrTooLarge, proto.Error, nats.ErrConnectionClosed, jetstream.ErrInvalidKey,
	} {
		if errors.Is(err, definite) {
			return false
		}
	}
	return true
}
