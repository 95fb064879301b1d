// Package critic is the team's Critic: it accepts an answer, or sends it back with a reason and a target.
package critic

import (
	"cmp"
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/team"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the Critic.
var Role = &agent.Role{Name: team.Critic, Prompts: []*agent.Prompt{prompt}, NoUserDatabase: true, Act: act}

var prompt = &agent.Prompt{Name: team.Critic,
	Text: `The query ran. Check its filters, joins and grouping against the question and rules, ` +
		`then the chart and summary. Reject only real mistakes.
Reply in JSON: {"reason": one sentence, "verdict": "accept", "reject_sql" or "reject_report"}`}

// The reason comes first, so that the model weighs the answer before it decides.
type reply struct {
	Reason  string `json:"reason" jsonschema:"maxLength=500"`
	Verdict string `json:"verdict" jsonschema:"enum=accept,enum=reject_sql,enum=reject_report"`
}

var schema = structured.SchemaOf[reply]("review")

func act(ctx context.Context, t *agent.Turn) (string, error) {
	answer := t.Board.GetAnswer()
	tables, others := tablesFor(t.Brief, answer.GetSql())
	shown := agent.Sections("Tables", tables, "Other tables", others) + t.Task() +
		agent.Sections("Goal", team.Instruction(t)) + t.Result() +
		agent.Sections("Chart", answer.GetReport().GetChart(), "Summary", answer.GetReport().GetSummary())

	var r reply
	q := agent.Question{Prompt: prompt, Dialogue: []string{shown}, Schema: schema}
	if err := t.Ask(ctx, q, &r); err != nil {
		return team.Retry(t, err, pb.TargetReview)
	}
	switch verdict := strings.ToLower(strings.TrimSpace(r.Verdict)); verdict {
	case "accept":
		answer.Review = &pb.Review{Accepted: true, Reason: r.Reason}
		t.Note("accepted", r.Reason)
		return team.PassOn(t)
	case "reject_sql", "reject_report":
		answer.Review = &pb.Review{Target: strings.TrimPrefix(verdict, "reject_"), Reason: r.Reason}
		return team.Retry(t, agent.Fail(pb.Rejected, "Critic: %s", cmp.Or(r.Reason, "no reason given")),
			answer.Review.GetTarget())
	}
	return team.Retry(t, agent.Fail(pb.BadFormat, "Critic's verdict %q is not one of those allowed", r.Verdict),
		pb.TargetReview)
}
