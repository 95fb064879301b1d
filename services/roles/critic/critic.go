// Package critic is the team's Critic: it accepts an answer or a refusal, or sends it back with a reason and a target.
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
	Text: `You check a team's answer against the question, the schema and the rules. Its plan may be wrong too. ` +
		agent.CheckAdvice + ` Then check the chart and the summary.
The team was told: ` + agent.NoAnswerAdvice + `
Reject an answer where it should have declined or asked, and a refusal where the data can tell. ` +
		`Reject only a mistake that you can name and that changes the result, never a matter of style.
Reply in JSON: {"reason": up to three sentences on what you found and how to mend it, ` +
		`"verdict": "accept", "reject_sql" (also for a refusal) or "reject_report"}`}

// The reason comes first, so that the model weighs the answer before it decides.
type reply struct {
	Reason  string `json:"reason" jsonschema:"maxLength=700"`
	Verdict string `json:"verdict" jsonschema:"enum=accept,enum=reject_sql,enum=reject_report"`
	// Decline is not asked for. A model that answers a refusal with one of its own agrees with it.
	Decline structured.Text `json:"decline" jsonschema:"-"`
}

var schema = structured.SchemaOf[reply]("review")

func act(ctx context.Context, t *agent.Turn) (string, error) {
	answer := t.Board.GetAnswer()
	shown := agent.Sections("Plan", team.InstructionOf(t, team.SQL), "Goal", team.Instruction(t)) +
		t.AttemptsLeft() + t.Task()
	if t.Declined() {
		shown += agent.Sections("The team declined", cmp.Or(answer.GetDecline(), "it gave no reason"))
	} else {
		shown += t.Result() +
			agent.Sections("Chart", answer.GetReport().GetChart(), "Summary", answer.GetReport().GetSummary())
	}

	var r reply
	q := agent.Question{Prompt: prompt, WithBrief: true, Dialogue: []string{shown}, Schema: schema}
	if err := t.Ask(ctx, q, &r); err != nil {
		return team.Retry(t, err, pb.TargetReview)
	}
	switch verdict := strings.ToLower(strings.TrimSpace(r.Verdict)); {
	case verdict == "accept", verdict == "" && t.Declined() && r.Decline != "":
		answer.Review = &pb.Review{Accepted: true, Reason: r.Reason}
		t.Note("accepted", r.Reason)
		return team.PassOn(t)
	case verdict == "reject_sql", verdict == "reject_report":
		target, reason := strings.TrimPrefix(verdict, "reject_"), cmp.Or(r.Reason, "no reason given")
		if t.Declined() {
			target, reason = pb.TargetSQL, "the team should not have declined. "+reason
		}
		answer.Review = &pb.Review{Target: target, Reason: r.Reason}
		return team.Retry(t, agent.Fail(pb.Rejected, "Critic: %s", reason), target)
	}
	return team.Retry(t, agent.Fail(pb.BadFormat, "Critic's verdict %q is not one of those allowed", r.Verdict),
		pb.TargetReview)
}
