package gateway

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/input/reported"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/gateway/modelapi"
)

// trial is one trial of an outside agent. It is a single step, however many attempts it takes.
type trial struct {
	*agent.Turn
	gateway *gateway
	// name, url or command, and queue are the agent's. Several variants may share them.
	name    string
	url     *url.URL
	command *outside.Command
	queue   *queue
	secrets secrets
	// knowsContract is set once a reply has shown that the agent was written for masbench.
	knowsContract bool
	memory        modelapi.Memory
	// reported adds up the usage that the agent's replies gave.
	reported pb.Usage
	// reached is set once the agent has had the trial.
	reached bool
	// gaveUp says that during the last post the agent hung up on a request while masbench was waiting out a fault.
	gaveUp bool
	// uncertain is charged time that may have been spent in the agent's own queue.
	uncertain time.Duration
	// firstSignTook is how long the last post took to its first sign of life, if it is to be sent again alone to compare.
	firstSignTook time.Duration

	// mu guards what follows and the board's attempts, while a session is open.
	mu sync.Mutex
	// halted is why the trial cannot go on, whatever the agent answers.
	halted error
	// stoppedAtMeter says that it was halted over a model call.
	stoppedAtMeter bool
	// callError is the error of the agent's last model call, if that was not the agent's fault.
	callError error
	// calling counts calls at the provider, and overlapped says that there have been two at once.
	calling    int
	overlapped bool
	// hungUp says that the agent has dropped a request before its reply.
	hungUp bool
	// leftReply says that the provider answered a call after the agent had dropped it.
	leftReply bool
	// brokenStream says that callError is of a call that was lost after the agent had received part of it.
	brokenStream bool
	lastSQL      string
	lastResult   *pb.Table
}

func (g *gateway) act(ctx context.Context, turn *agent.Turn) (string, error) {
	name := turn.Variant.GetDesign()
	a := g.Agents[name]
	if a == nil || a.URL == nil && a.Command == nil {
		return "", agent.Pause("a gateway worker has no agent %s", name)
	}
	t := &trial{Turn: turn, gateway: g, name: name, url: a.URL, command: a.Command, queue: g.queues[name]}
	if t.secrets = g.commandSecrets[name]; t.url != nil {
		in := t.Input()
		t.secrets = secretsOf(t.url, in.Question, in.Hints, in.Schema, in.Rules, t.Model().GetName())
	}
	next, err := t.run(ctx)
	if next == outside.Gateway {
		return next, err
	}
	if fault, ok := errors.AsType[*agent.Fault](err); ok && fault.Flag == pb.LimitSeconds &&
		t.uncertain > t.Limits().MaxWorking()/20 {
		err = t.Redo(agent.Again("the time of agent %s may have run out in its own queue", t.name), err)
	}
	if spending := t.Board.GetSpending(); t.reached && spending.GetCalls() == 0 && !t.stoppedAtMeter {
		// The agent made no metered call, so all that is known of its usage is what it says, in this turn.
		spending.Usage.Add(&t.reported)
		spending.Usage.Incomplete = spending.Usage.GetIncomplete() || len(t.Board.GetHistory()) > 0
	}
	t.Board.UnseenQueries = t.reached && t.Board.GetSpending().GetLooks()+t.Board.GetSpending().GetFreeStatements() == 0
	return next, err
}

// run gives the agent the trial until it has answered, or may not try again. It names the gateway as the next role if
// a person must first reply to the agent's question.
func (t *trial) run(ctx context.Context) (string, error) {
	deliver := t.deliver
	if t.command != nil {
		deliver = t.runCommand
	}
	for {
		r, err := deliver(ctx)
		if t.reported.Add(reported.InReply(r.answer.members).Usage()); err != nil {
			return "", err
		}
		t.knowsContract = t.knowsContract || r.answer.knowsContract
		target, err := t.useAnswer(ctx, r)
		switch {
		case err == nil && r.answer.ask == "":
			t.queue.noteAnswer(t.Model())
			return t.Finish()
		case err == nil && t.Board.Unanswered() != nil:
			return outside.Gateway, nil
		case err == nil:
			continue
		case !t.usesErrors() && agent.Repairable(err) != nil:
			t.Board.Attempts++
			return "", err
		}
		if _, err := t.Retry(err, target, outside.Gateway); err != nil {
			return "", err
		}
	}
}

// usesErrors reports whether the agent can learn from a failed attempt. For one that cannot, another attempt would be
// a second roll of the dice.
func (t *trial) usesErrors() bool {
	if said, ok := t.gateway.Agents[t.name].UsesErrorsIn(t.Variant); ok {
		return said
	}
	return t.knowsContract && t.url != nil
}

// useAnswer acts on the agent's reply. On an error, target says which part is at fault.
func (t *trial) useAnswer(ctx context.Context, r reply) (target string, err error) {
	t.Board.Answer = nil
	a := r.answer
	switch {
	case a.prose && (t.gaveUp || t.callError != nil && t.brokenStream):
		// It may only be the agent's apology for a fault that was not its own.
		return pb.TargetSQL, t.attribute(agent.Fail(pb.BadFormat, "the agent gave no query"))
	case r.unreadable != nil && a.prose && r.failedLook != nil:
		// The agent's query decides the outcome, as it would if the agent had replied with it.
		failure := r.failedLook.GetFailure()
		t.Board.Answer = &pb.Candidate{Sql: r.failedLook.GetSql()}
		return pb.TargetSQL, t.attribute(&agent.Fault{
			Outcome: failure.GetOutcome(), Reason: failure.GetReason(), Flag: pb.Limit(failure.GetFlag()),
		})
	case r.unreadable != nil:
		return pb.TargetSQL, t.attribute(r.unreadable)
	case a.ask != "":
		return pb.TargetSQL, t.AskUser(a.ask)
	case a.decline != "":
		t.Decline(a.decline)
		return "", nil
	default:
		if err := t.propose(ctx, a.sql); err != nil {
			return pb.TargetSQL, err
		}
	}
	if a.full {
		return pb.TargetReport, t.Report(a.report)
	}
	if t.Board.Answer.TableOnly = true; a.report.Summary != "" {
		t.Board.Answer.Report = &pb.Report{Summary: blackboard.Clip(a.report.Summary)}
		t.Note("report", a.report.Summary)
	}
	return "", nil
}

// attribute decides whose fault it is that the agent did not answer. If a fault of the provider or the database came
// just before, the trial is restarted or ends with that fault. Otherwise it returns err.
func (t *trial) attribute(err error) error {
	switch {
	case agent.Repairable(err) == nil:
		return err
	case t.gaveUp:
		return t.afterGivingUp()
	case t.callError != nil && t.brokenStream:
		return t.Redo(agent.Again("%v", t.callError), t.callError)
	case t.callError != nil:
		return t.callError
	}
	return err
}

// afterGivingUp has the trial done again for as long as an outage may last, or a few times where each try is paid for.
func (t *trial) afterGivingUp() error {
	const cause = "agent %s gave up on a request that was waiting for the provider or the database"
	switch leftOut := agent.Fail(pb.HarnessError, cause, t.name); {
	case t.queue.noteGivingUp(t.Model()) > t.Env().Patience:
		return t.Redo(agent.Pause(cause, t.name), leftOut)
	case t.leftReply:
		return t.Redo(agent.Again(cause, t.name), leftOut)
	}
	return agent.Again(cause, t.name)
}
