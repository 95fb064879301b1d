package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

type askCmd struct {
	Question []string `arg:"" help:"The question."`
	Variant  string   `default:"single" help:"${ask_variant}"`
	Suite    string   `placeholder:"NAME|FILE" help:"${ask_suite}"`
	DB       string   `name:"db" placeholder:"NAME" help:"Which database, where there are several."`
	JSON     bool     `help:"Print the answer as JSON."`
	outsideFlag
	stateFlag
	agentFlags
}

func (c *askCmd) Run(ctx context.Context, a *app) error {
	config := experiment.Config{State: c.State, DatabaseURL: c.Database, Endpoint: c.Endpoint}
	if err := a.connect(c.with(config)); err != nil {
		return err
	}
	spec, err := c.spec(a, experiment.BackendLive)
	if err != nil {
		return err
	}
	names := []string{c.Variant}
	if len(c.Agent)+len(c.Command)+len(c.Answers) > 0 && typedValue(a.parsed, "variant") == "" {
		names = nil // The typed agent answers, and not the default one.
	}
	if spec.Variants, err = a.client.Variants(ctx, names...); err != nil {
		return err
	}
	noURL := spec.Backend == experiment.BackendDemo || a.settings.Get("DATABASE_URL") == ""
	if spec.Suite = c.Suite; c.Suite == "" && len(c.Setup) == 0 && c.Database == "" && noURL {
		a.say("note: no database is given, so the question goes to the built-in sales sample.")
		spec.Suite = "sales"
	}
	return c.askInTurn(ctx, a, experiment.Question{
		Spec: spec, Text: strings.Join(c.Question, " "), DB: c.DB, Interactive: a.interactive(),
	})
}

// errNoAnswer is a trial that failed or declined, as against a run that could not finish.
var errNoAnswer = errors.New("no answer")

// askInTurn asks a question and, for a person at a terminal, each follow-up. It returns what came of the last.
func (c *askCmd) askInTurn(ctx context.Context, a *app, q experiment.Question) error {
	for {
		plan, err := a.client.PlanQuestion(ctx, q)
		if err != nil {
			return err
		}
		run, err := a.client.Submit(ctx, plan)
		if err != nil {
			return err
		}
		trial, outcome := a.followAsk(ctx, run, c.JSON)
		if c.JSON || !a.interactive() || !isTerminal(a.stdout) || outcome != nil && !errors.Is(outcome, errNoAnswer) {
			return outcome
		} else if outcome != nil {
			a.say("masbench: %v", outcome)
			outcome = errors.New("the last question got no answer")
		}
		text, err := a.readLine(ctx, "Follow-up (or Enter to finish): ")
		switch {
		case err != nil || text == "":
			return cmp.Or(err, outcome)
		case trial.GetOutcome() == pb.Success:
			q = q.FollowedBy(text, trial)
		default:
			q.Text = text
		}
	}
}

// followAsk follows a question's run and prints its answer. The trial is set if the error is nil or errNoAnswer.
func (a *app) followAsk(ctx context.Context, run *experiment.Run, asJSON bool) (*pb.Trial, error) {
	trial, err := a.followQuestion(ctx, run)
	if err != nil {
		return nil, err
	}
	defer a.say("%s", describeSpending(run.Run, trial.GetBoard().GetSpending()))
	if trial.GetOutcome() != pb.Success {
		return trial, fmt.Errorf("%w (%s): %s", errNoAnswer, trial.GetOutcome(), trial.GetReason())
	}
	candidates := trial.GetBoard().GetLog().GetCandidates()
	answer := candidates[len(candidates)-1]
	if asJSON {
		err = a.encodeAnswer(run.Run, answer)
	} else {
		err = a.showAnswer(answer)
	}
	if err == nil && answer.Decline != nil {
		err = fmt.Errorf("%w: the agent declined", errNoAnswer)
	}
	return trial, err
}

func (a *app) showAnswer(answer *pb.Candidate) error {
	if answer.Decline != nil {
		_, err := fmt.Fprintf(a.stdout, "%s %s\n", terminal.Bold.If(a.color()).Paint("Declined:"),
			textfmt.Clean(cmp.Or(answer.GetDecline(), "the data cannot answer this.")))
		return err
	}
	if summary := answer.GetReport().GetSummary(); summary != "" {
		fmt.Fprintf(a.stdout, "%s\n\n", terminal.Bold.If(a.color()).Paint(textfmt.Clean(summary)))
	}
	if err := terminal.WriteResult(a.stdout, answer.GetTable(), a.color()); err != nil {
		return err
	}
	if drawn := chart.Text(answer.GetReport().GetChart(), answer.GetTable()); drawn != "" {
		fmt.Fprintf(a.stdout, "\n%s\n", strings.TrimRight(drawn, "\n"))
	}
	_, err := fmt.Fprintf(a.stdout, "\n%s\n", textfmt.Clean(answer.GetSql()))
	return err
}

// askAnswer is the contract of `ask --json`. A null cell is SQL's NULL.
type askAnswer struct {
	Summary   string      `json:"summary"`
	Claim     string      `json:"claim"`
	Chart     string      `json:"chart"`
	SQL       string      `json:"sql"`
	Columns   []string    `json:"columns"`
	Rows      [][]*string `json:"rows"`
	TotalRows int64       `json:"total_rows"`
	Scripted  bool        `json:"scripted"`
}

func (a *app) encodeAnswer(run *pb.Run, answer *pb.Candidate) error {
	if answer.Decline != nil {
		return json.NewEncoder(a.stdout).Encode(map[string]any{"decline": answer.GetDecline(), "scripted": run.GetScripted()})
	}
	report, result := answer.GetReport(), table.JSON(answer.GetTable())
	out := askAnswer{
		Summary: report.GetSummary(), Claim: report.GetClaim(), Chart: report.GetChart(), SQL: answer.GetSql(),
		Rows: result.Rows, TotalRows: table.Count(answer.GetTable()), Scripted: run.GetScripted(),
	}
	for _, column := range result.Columns {
		out.Columns = append(out.Columns, column.Name)
	}
	return json.NewEncoder(a.stdout).Encode(out)
}
