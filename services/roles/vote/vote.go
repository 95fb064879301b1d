// Package vote is one agent that samples several queries and keeps the most common result. It shows whether a team
// beats simply spending more. The samples are one attempt, and the winner is that attempt's candidate.
package vote

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

const (
	name = "vote"

	maxSamples  = 5
	temperature = 0.7
	// rowsBytes allows for the rows in the report's prompt, before any are known.
	rowsBytes = 1000
)

// Design is the voting agent.
var Design = &agent.Design{
	Name:  name,
	Roles: []*agent.Role{{Name: name, Prompts: []*agent.Prompt{queryPrompt, reportPrompt}, Act: act}},
	PerAttempt: agent.CostEstimate{
		Calls: maxSamples + 1, CallsWithSchema: maxSamples, Queries: maxSamples, CallsToAsk: maxSamples,
	},
}

var (
	queryPrompt  = &agent.Prompt{Name: name, Text: agent.QueryPrompt}
	reportPrompt = &agent.Prompt{Name: name + "-report", Text: `You are a data analyst. ` + agent.ReportAdvice}
)

func act(ctx context.Context, t *agent.Turn) (next string, err error) {
	if t.Board.GetAnswer().GetTable() != nil {
		return report(ctx, t)
	}
	var b ballot
	if scratch := t.Board.GetScratch(); len(scratch) > 0 {
		if err := json.Unmarshal(scratch, &b); err != nil {
			return "", err
		}
	}
	shown := t.AttemptsLeft() + t.Task()
	b.Samples++
	reply, err := t.GenerateQuery(ctx,
		agent.Question{Prompt: queryPrompt, Dialogue: []string{shown}, Temperature: temperature, Sample: true})
	if err == nil && reply.SQL == "" {
		err = b.castNoAnswer(t, reply.NoAnswer)
	} else if err == nil {
		err = b.cast(ctx, t, reply.SQL)
	}
	if fault := agent.Repairable(err); fault != nil {
		t.Note("no vote", fault.Reason)
		b.noteFailure(reply.SQL, fault)
	} else if err != nil {
		return "", err
	}

	// Another sample needs budget for itself and for the report.
	if !b.decided() && t.CallsLeft(len(queryPrompt.In(t.Variant))+len(shown)+max(rowsBytes, b.shownBytes())) >= 2 {
		t.Board.Scratch, err = json.Marshal(b)
		return name, err
	}
	t.Board.Scratch = nil
	if err := adoptWinner(ctx, t, &b); err != nil {
		return t.Retry(err, pb.TargetSQL, name)
	} else if t.Declined() {
		return t.Finish()
	}
	return name, nil
}

// adoptWinner makes the winner the answer, or puts its question to the user. If no sample has a vote, the attempt fails
// as the first of them did.
func adoptWinner(ctx context.Context, t *agent.Turn, b *ballot) error {
	winner, _ := b.leader()
	if winner == nil {
		t.Board.Answer = &pb.Candidate{Sql: b.Failed.SQL}
		return b.Failed.Fault
	}
	t.Note("vote", fmt.Sprintf("%d of %d samples agree", len(winner.Queries), b.Samples))
	if winner.NoAnswer.Given() {
		return t.AskOrDecline(winner.NoAnswer)
	}
	t.Board.Answer = &pb.Candidate{Sql: winner.Queries[0]}
	result, err := winner.result(ctx, t)
	if err == nil {
		t.Adopt(winner.Queries[0], result)
	}
	return err
}

func report(ctx context.Context, t *agent.Turn) (string, error) {
	q := agent.Question{Prompt: reportPrompt, Dialogue: []string{t.Task() + t.Result()}}
	if err := t.AskReport(ctx, q); err != nil {
		return t.Retry(err, pb.TargetReport, name)
	}
	return t.Finish()
}
