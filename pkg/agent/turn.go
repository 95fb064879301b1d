package agent

import (
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

// Turn is one role's turn at one blackboard.
type Turn struct {
	// Board is the role's to change. The rest is shared, and only read.
	Board   *pb.Blackboard
	Run     *pb.Run
	Variant *pb.Variant
	Brief   *pb.Brief

	env       *service.Env
	cache     *RunCache
	briefText string
	sql       *baseline.Tool

	// mu guards the board's spending and log, and what follows, for a role whose calls run in parallel.
	mu    sync.Mutex
	entry *pb.Entry
	// held is the reserves of calls in flight.
	held      reserve
	heldCalls int32
	// released is closed when a call in flight releases its reserve. It is nil while no call waits for that.
	released chan struct{}
	// clock is set during Timed.
	clock *clock
	// probes is what this turn's control calls spent.
	probes pb.Usage
	// freeText is the bytes that this turn has recorded of statements that are not the agent's own queries.
	freeText int
}

// Env returns what the process's services share, for a role that has settings of its own.
func (t *Turn) Env() *service.Env { return t.env }

// Limits returns the trial's budget.
func (t *Turn) Limits() *pb.Limits { return t.Variant.GetLimits() }

// NoteOutput adds what a program printed to the history, however many notes that has. The caller bounds the text.
func (t *Turn) NoteOutput(kind, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text != "" {
		t.entry.Notes = append(t.entry.Notes, &pb.Note{Kind: kind, Text: text})
	}
}

// Note adds a line to the blackboard's history. Someone who watches the run sees it at once.
func (t *Turn) Note(kind, text string) {
	note := &pb.Note{Kind: kind, Text: blackboard.Clip(text)}
	t.mu.Lock()
	if len(t.entry.Notes) < maxNotes {
		t.entry.Notes = append(t.entry.Notes, note)
	}
	t.mu.Unlock()
	t.announce(kind, text)
}

// announce shows a line to whoever watches a single question being answered.
func (t *Turn) announce(kind, text string) {
	if t.Run.GetKind() != pb.KindExperiment {
		note := &pb.Note{Kind: kind, Text: blackboard.Clip(text)}
		t.env.Bus.Signal(bus.ProgressSubject(t.Run.GetId()), &pb.Progress{Notes: []*pb.Note{note}})
	}
}

// Spend books time that the turn worked, and time that it waited on something other than its own work.
// Ask, Call and Query book their own.
func (t *Turn) Spend(working, waiting time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entry.WorkingNanos += int64(working)
	t.entry.WaitingNanos += int64(waiting)
	t.Board.Spending.WorkingNanos += int64(working)
	t.Board.Spending.WaitingNanos += int64(waiting)
}

const maxNotes = 50
