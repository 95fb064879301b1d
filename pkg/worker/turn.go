package worker

import (
	"strings"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/bus"
	"github.com/masbench/masbench/pkg/service"
	"github.com/masbench/masbench/pkg/table"
	"github.com/masbench/masbench/proto/pb"
)

// Turn is one role's turn at one blackboard.
type Turn struct {
	// Board is the role's to change. The rest is shared, and only read.
	Board   *pb.Blackboard
	Run     *pb.Run
	Variant *pb.Variant
	Brief   *pb.Brief

	runtime   *Runtime
	scope     *scope
	briefText string

	// mu guards the board's spending and log, and what follows, for a role whose calls run in parallel.
	mu    sync.Mutex
	entry *pb.Entry
	// held is the reserves of calls in flight.
	held      reserve
	heldCalls int32
	// settled, if a call waits for it, is closed when one in flight ends.
	settled chan struct{}
	// clock is set during Timed.
	clock *clock
	// firstExchange is where this turn's exchanges start in the log.
	firstExchange int
}

// Env returns the surroundings of the process, for a role that has settings of its own.
func (t *Turn) Env() *service.Env { return t.runtime.Env }

// Limits returns the trial's budget.
func (t *Turn) Limits() *pb.Limits { return t.Run.GetLimits() }

// Note adds a line to the blackboard's history. Someone who watches the run sees it at once.
func (t *Turn) Note(kind, text string) {
	note := &pb.Note{Kind: kind, Text: clip(text)}
	t.mu.Lock()
	if len(t.entry.Notes) < mostNotes {
		t.entry.Notes = append(t.entry.Notes, note)
	}
	t.mu.Unlock()
	if t.Run.GetKind() != pb.KindExperiment {
		t.runtime.Bus.Signal(bus.ProgressSubject(t.Run.GetId()), &pb.Progress{Notes: []*pb.Note{note}})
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

// Task returns the question with its hints, in the same words for every role of every variant.
func (t *Turn) Task() string {
	return Sections("Question", t.Board.GetQuestion(), "Hints", t.Board.GetHints())
}

// ShownRows is how many rows of a result a role is shown. The statistics cover them all.
const ShownRows = 20

// Result returns the head of the answer's table, and its statistics where there is more than one row to sum up.
func (t *Turn) Result() string { return t.result(1) }

// Evidence is Result for a role that checks a report. It needs the statistics only when rows are left out.
func (t *Turn) Evidence() string { return t.result(ShownRows) }

func (t *Turn) result(statisticsAbove int64) string {
	answer := t.Board.GetAnswer()
	shown := Sections("Rows", table.Text(answer.GetTable(), ShownRows))
	if table.Count(answer.GetTable()) > statisticsAbove {
		shown += Sections("Statistics", table.StatisticsText(answer.GetStatistics()))
	}
	return shown
}

// Sections writes pairs of a title and a text as part of a prompt, leaving out each pair whose text is empty.
func Sections(pairs ...string) string {
	var out strings.Builder
	for i := 0; i+1 < len(pairs); i += 2 {
		text := strings.TrimSpace(pairs[i+1])
		if text == "" {
			continue
		}
		separator := ": "
		if strings.Contains(text, "\n") {
			separator = ":\n"
		}
		out.WriteString(pairs[i] + separator + text + "\n")
	}
	return out.String()
}

// These bound what a blackboard carries from turn to turn. The log keeps whole replies.
const (
	mostNotes     = 50
	mostNoteBytes = 2000
)

func clip(text string) string {
	if len(text) > mostNoteBytes {
		text = text[:mostNoteBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
