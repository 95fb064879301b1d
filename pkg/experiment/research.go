package experiment

import (
	"cmp"
	"context"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/search/docs"
	"github.com/masbench/masbench/proto/pb"
)

// Research is a question for the research agent. Of its Spec it uses the backend, one model, the prompts and the
// limits, which are not fitted.
type Research struct {
	Question
	// Design is the research agent with its options. Source names where it searches.
	Design *agent.Design
	Source string
	// Docs, if set, is indexed for it to search.
	Docs *docs.Folder
}

// PlanResearch is Plan for a research question.
func (c *Client) PlanResearch(r Research) (*Plan, error) {
	text, err := cleanQuestion(r.Text)
	if err != nil {
		return nil, err
	}
	p := c.newPlan(pb.KindResearch, r.Spec, &suite.Suite{Name: r.Source})
	p.Run.Interactive, p.docs = r.Interactive, r.Docs
	p.Tasks, p.Briefs = []*pb.Task{{Id: "question", Question: text}}, []*pb.Brief{{}}
	err = c.addVariant(p, Variant{Name: r.Design.Name}, r.Design)
	if err := cmp.Or(err, checkPromptNames(r.Prompts, r.Design.Roles)); err != nil {
		return nil, err
	}
	if len(p.Run.GetVariants()) > 1 {
		return nil, usererr.New("research takes one model")
	}
	p.Run.Variants[0].Limits = r.Limits
	return p, nil
}

func (c *Client) prepareResearch(ctx context.Context, p *Plan) error {
	if err := c.openDatabases(ctx, p.docs != nil); err != nil || p.docs == nil {
		return err
	}
	database, err := c.databases.Own.Create(ctx, "docs", p.docs.Hash(), p.docs.Fill)
	// The model cannot guess what a private folder is about, so it is told the title.
	p.Tasks[0].Database, p.Briefs[0] = database, &pb.Brief{Database: database, Outline: p.docs.Title()}
	return err
}

// checkResearchCap probes a research run's model, whose output cap is a setting and is never raised.
func checkResearchCap(ctx context.Context, run *pb.Run, probe *prober) error {
	outputCap := run.GetVariants()[0].GetLimits().GetMaxOutputTokens()
	probed, err := probe.under(ctx, run.GetModels(), outputCap)
	if err == nil && probed[0].GetWire().GetEasyQuestion().GetCutOff() {
		return usererr.New("model %s thinks, and could not answer an easy question in %d output tokens: %s",
			probed[0].GetName(), outputCap, plan.OrNoThinking("raise MAX_TOKENS", probed[0]))
	}
	return err
}
