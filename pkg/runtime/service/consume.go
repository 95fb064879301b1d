package service

import (
	"context"
	"errors"
	"time"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
)

// Consume gives each of a role's turns to step. A delivery whose turn is over never reaches it.
func (e *Env) Consume(ctx context.Context, role string, step Step) {
	m := e.Metrics
	m.Slots.WithLabelValues(role).Set(float64(e.Slots))
	defer m.Slots.WithLabelValues(role).Set(0)
	busy, redeliveries := m.BusySlots.WithLabelValues(role), m.Redeliveries.WithLabelValues(role)
	held, queued := m.RoleSeconds.WithLabelValues(role), m.QueueSeconds.WithLabelValues(role)

	handle := func(ctx context.Context, delivery bus.Delivery) error {
		began := time.Now()
		busy.Inc()
		defer busy.Dec()
		if delivery.Again {
			redeliveries.Inc()
		}
		board, err := e.Boards.Load(ctx, delivery)
		switch {
		case err != nil:
		case board.StepNumber() != delivery.GetNumber() || board.NextRole() != role:
			// A blackboard that is behind its step lost writes to a power cut, so its turn was taken before.
			err = e.Boards.Requeue(ctx, board, board.StepNumber() < delivery.GetNumber())
		default:
			queued.Observe(board.Queued(began).Seconds())
			err = step(ctx, board, delivery)
			held.Observe(time.Since(began).Seconds())
		}
		if errors.Is(err, blackboard.ErrGone) {
			// The trial is stored, or else its scheduler will see that it has no step and start it again.
			return nil
		}
		return err
	}
	e.Bus.Consume(ctx, bus.Queue{Role: role, Slots: e.Slots, Drain: e.Drain, Handle: handle})
}
