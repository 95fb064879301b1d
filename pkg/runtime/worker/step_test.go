package worker

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/testenv/bustest"
	"github.com/masbench/masbench/proto/pb"
)

var testKey = &pb.TrialKey{Run: "r", Epoch: 1}

// rig is one role's worker, with the test in the place of the scheduler and the collector.
type rig struct {
	*Runtime
	t         *testing.T
	collected chan *pb.Blackboard
}

func newRig(t *testing.T, act func(context.Context, *agent.Turn) (string, error)) *rig {
	b := bustest.Open(t)
	ready := make(chan struct{})
	r := &rig{t: t, collected: make(chan *pb.Blackboard, 10),
		Runtime: &Runtime{Providers: NewProviders(b, endpoints.Settings{}), Env: &service.Env{
			Bus: b, Boards: blackboard.NewStore(b), Metrics: metrics.New(prometheus.NewRegistry()), Log: zap.NewNop(), Slots: 4,
			Ready: func() { close(ready) },
		}}}
	run := &pb.Run{
		Id: "r", Kind: pb.KindExperiment, Variants: []*pb.Variant{{Limits: pb.DefaultLimits()}},
	}
	r.do(r.Boards.Publish(t.Context(), run, []*pb.Brief{{}}))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = r.Serve(t.Context(), &agent.Role{Name: "role", CallsModel: true, Act: act}) })
	running.Go(func() {
		r.Consume(t.Context(), agent.Done, func(_ context.Context, board *blackboard.Board, _ bus.Delivery) error {
			r.collected <- board.Blackboard
			return nil
		})
	})
	<-ready
	return r
}

func (r *rig) do(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func newBoard() *blackboard.Board {
	return &blackboard.Board{Blackboard: &pb.Blackboard{
		Key: testKey, Next: "role", Log: &pb.Log{}, Spending: &pb.Spending{Usage: &pb.Usage{}},
	}}
}

func (r *rig) run() *pb.Blackboard {
	r.do(r.Boards.HandOff(r.t.Context(), newBoard()))
	return <-r.collected
}

func TestAnErrorAPanicAndAnOverlargeStateEachEndAsAHarnessError(t *testing.T) {
	for reason, act := range map[string]func(context.Context, *agent.Turn) (string, error){
		"broke":    func(context.Context, *agent.Turn) (string, error) { return "", errors.New("broke \xff") },
		"panicked": func(context.Context, *agent.Turn) (string, error) { panic("no") },
		"max_payload": func(_ context.Context, t *agent.Turn) (string, error) {
			t.Board.Scratch = make([]byte, 2<<20)
			return t.Retry(agent.Fail(pb.SQLError, "again"), pb.TargetSQL, "role")
		},
	} {
		if failure := newRig(t, act).run().GetFailure(); failure.GetOutcome() != pb.HarnessError ||
			!strings.Contains(failure.GetReason(), reason) {
			t.Errorf("%s: the trial ended with %v", reason, failure)
		}
	}
}

func TestATakenOverTurnCountsALostCallUntilItsRetriesAreUsed(t *testing.T) {
	for _, c := range []struct {
		takeovers int32
		abandoned bool
		want      string
	}{{0, true, ""}, {1, true, ""}, {2, true, pb.HarnessError}, {2, false, ""}} {
		r := newRig(t, nil)
		s := r.newWorker(t.Context(), &agent.Role{
			Name: "role", CallsModel: true, Act: func(_ context.Context, t *agent.Turn) (string, error) { return t.Finish() },
		})
		board := newBoard()
		board.Takeovers = c.takeovers
		r.do(r.Boards.Save(t.Context(), board))
		r.do(s.step(t.Context(), board, bus.Delivery{Again: true, Abandoned: c.abandoned}))
		got := <-r.collected
		spending := got.GetSpending()
		if got.GetFailure().GetOutcome() != c.want || !spending.GetUsage().GetIncomplete() || spending.GetCalls() != 0 ||
			spending.GetLostCalls() != 1 || spending.GetUnknown().GetTokens() == 0 || spending.GetUsage().Tokens() != 0 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestAStepWhoseTurnIsOverOnlyQueuesTheNextOne(t *testing.T) {
	r := newRig(t, func(context.Context, *agent.Turn) (string, error) {
		return "", errors.New("the turn was taken twice")
	})
	// A worker died between its write and its hand-off.
	board := newBoard()
	board.History, board.Next = []*pb.Entry{{Role: "role"}}, agent.Done
	r.do(r.Boards.Save(t.Context(), board))
	r.do(r.Bus.Enqueue(t.Context(), "role", &pb.Step{Key: testKey, Resent: true}))
	if got := <-r.collected; got.GetFailure() != nil || len(got.GetHistory()) != 1 ||
		got.GetSpending().GetUsage().GetIncomplete() {
		t.Errorf("got %v", got)
	}
}

func TestATurnThatTheBlackboardLostIsTakenAgainAsALostCall(t *testing.T) {
	r := newRig(t, func(_ context.Context, t *agent.Turn) (string, error) { return t.Finish() })
	// A power cut kept the next turn's step, and lost the write before it.
	r.do(r.Boards.Save(t.Context(), newBoard()))
	r.do(r.Bus.Enqueue(t.Context(), "role", &pb.Step{Key: testKey, Number: 1, Resent: true}))
	if got := <-r.collected; got.GetFailure() != nil || len(got.GetHistory()) != 1 ||
		!got.GetSpending().GetUsage().GetIncomplete() {
		t.Errorf("got %v", got)
	}
}

func TestAPauseUndoesTheTurn(t *testing.T) {
	got := newRig(t, func(_ context.Context, t *agent.Turn) (string, error) {
		t.Board.Attempts++
		return "", agent.Pause("no credit")
	}).run()
	if !got.GetSuspension().GetPausesRun() || got.GetAttempts() != 0 || got.GetNext() != "role" ||
		got.GetFailure() != nil {
		t.Errorf("got %v", got)
	}
}
