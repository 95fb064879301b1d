package agent

import (
	"errors"
	"fmt"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

// Fault is a way for an attempt or a trial to fail that has an outcome of its own.
type Fault struct {
	Outcome string
	// Reason is worded for the agent, which may be shown it.
	Reason string
	// Flag names the limit that was met, if one was.
	Flag pb.Limit

	cause error
}

// Fail returns a Fault.
func Fail(outcome, format string, args ...any) *Fault {
	return &Fault{Outcome: outcome, Reason: fmt.Sprintf(format, args...)}
}

// OverBudget returns the Fault of a limit that was met.
func OverBudget(limit pb.Limit, format string, args ...any) *Fault {
	return &Fault{Outcome: pb.Budget, Reason: fmt.Sprintf(format, args...), Flag: limit}
}

func (f *Fault) Error() string { return f.Reason }

func (f *Fault) Unwrap() error { return f.cause }

// Unreadable reports whether the fault is in the form of a reply, and not in what it said.
func (f *Fault) Unreadable() bool { return f.Outcome == pb.BadFormat || f.Outcome == pb.Truncated }

// Failure returns the fault as a blackboard records it.
func (f *Fault) Failure() *pb.Failure {
	return &pb.Failure{Outcome: f.Outcome, Reason: blackboard.Clip(f.Reason), Flag: string(f.Flag)}
}

// Repairable returns the Fault in err if it is the agent's own mistake, which another try may repair, and otherwise
// nil.
func Repairable(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		switch fault.Outcome {
		case pb.SQLError, pb.BadFormat, pb.Truncated, pb.BadReport, pb.Rejected:
			return fault
		}
	}
	return nil
}

// suspension stops a trial through no fault of its variant. The turn is taken again when the trial is next admitted.
type suspension struct {
	cause     string
	pausesRun bool
	// restart is set if the trial itself may be the cause, so that the suspension counts against pb.MostRestarts.
	restart bool
}

func (s *suspension) Error() string { return s.cause }

// Pause returns an error that parks the trial and pauses its run, for a cause that only the user can remove.
func Pause(format string, args ...any) error {
	return &suspension{cause: fmt.Sprintf(format, args...), pausesRun: true}
}

// Again returns an error that undoes the turn and has it taken again.
func Again(format string, args ...any) error { return &suspension{cause: fmt.Sprintf(format, args...)} }

// Redo is for a fault that the trial itself may be causing. It returns stop, an error from Pause or Again, and counts
// one restart. Once the trial has had pb.MostRestarts of them, it returns otherwise.
func (t *Turn) Redo(stop, otherwise error) error {
	s, ok := errors.AsType[*suspension](stop)
	if !ok || t.Board.GetRestarts() >= pb.MostRestarts {
		return otherwise
	}
	return &suspension{cause: s.cause, pausesRun: s.pausesRun, restart: true}
}
