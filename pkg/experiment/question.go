package experiment

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

const longestQuestion = 32 << 10

// Question is a run of one trial that is not graded. Its Spec has one variant and one model.
type Question struct {
	Spec
	Text string
	// DB chooses a database where the suite has several.
	DB string
	// Interactive says that someone can reply when the agent asks what is meant.
	Interactive bool
	// Conversation has the questions that it follows, oldest first.
	Conversation []*pb.EarlierQuestion
}

// FollowedBy returns the next question of a conversation, given the trial that answered or declined this one.
func (q Question) FollowedBy(text string, trial *pb.Trial) Question {
	asked := &pb.Task{Question: q.Text}
	for _, c := range trial.GetBoard().GetClarifications() {
		if c.GetReply() != agent.NeutralReply {
			asked.Clarification = c.GetReply()
		}
	}
	candidates := trial.GetBoard().GetLog().GetCandidates()
	q.Text, q.Conversation = text, suite.Continue(q.Conversation, asked)
	q.Conversation[len(q.Conversation)-1].Answer = plan.EarlierAnswer(candidates[len(candidates)-1].GetTable())
	return q
}

// PlanQuestion is Plan for a question to a database. With no suite, the data is the user's database or Setup.
func (c *Client) PlanQuestion(ctx context.Context, q Question) (*Plan, error) {
	text, err := cleanQuestion(q.Text)
	if err != nil {
		return nil, err
	}
	s, err := suite.ForQuestion(q.Suite, q.DB, text, q.suiteOptions())
	if err == nil && c.config.DatabaseURL != "" {
		err = dropSetup(s, q.suiteOptions())
	}
	if err != nil {
		return nil, err
	}
	s.Tasks[0].Conversation = q.Conversation
	// No reference tells what a query needs here, so it gets room.
	limits := &pb.Limits{SqlTimeoutNanos: int64(30 * time.Second), MaxRows: 10_000, MaxResultBytes: 16 << 20}
	proto.Merge(limits, q.Limits)
	q.Limits = limits
	p := c.newPlan(pb.KindAsk, q.Spec, s)
	p.Run.Interactive = q.Interactive
	if err := c.findAnswerTo(p, text); err != nil {
		return nil, err
	}
	if err := c.addVariants(ctx, p); err != nil {
		return nil, err
	}
	if len(p.Run.GetVariants()) > 1 {
		return nil, usererr.New("ask takes one variant and one model; `masbench run` compares several")
	}
	return p, nil
}

func cleanQuestion(text string) (string, error) {
	if text = textfmt.Valid(strings.TrimSpace(text)); text == "" || len(text) > longestQuestion {
		return "", usererr.New("the question must have from 1 to %d bytes, not %d", longestQuestion, len(text))
	}
	return text, nil
}

// Answer returns the trial of a question whose run has finished.
func (r *Run) Answer() (*pb.Trial, error) {
	for trial, err := range r.client.db.Trials(r.client.config.Abort, r.GetId()) {
		return trial, err
	}
	return nil, errors.New("the run finished with no trial stored")
}

// Clarify resumes a run that is paused on an agent's questions, with the reply that ask gives. An empty reply leaves
// the agent to its assumptions. It reports false, without calling ask, if the run is paused for another cause.
func (r *Run) Clarify(ctx context.Context, ask func(*pb.Clarification) (string, error)) (bool, error) {
	db := r.client.db
	parked, err := db.Parked(ctx, r.GetId())
	if err != nil || len(parked) == 0 || parked[0].Unanswered() == nil {
		return false, err
	}
	open := parked[0].Unanswered()
	reply, err := ask(open)
	if reply == "" && len(open.GetAssumptions()) == 0 {
		reply = agent.NeutralReply
	}
	if open.Reply = &reply; err == nil {
		err = db.Amend(ctx, parked[0])
	}
	if err == nil {
		err = r.resume(store.Resumption{Run: r.Run})
	}
	return true, err
}
