package main

import (
	"context"
	"encoding/json"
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
	stateFlag
	agentFlags
}

func (c *askCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State, DatabaseURL: c.Database, Endpoint: c.Endpoint}); err != nil {
		return err
	}
	spec, err := c.spec(a, experiment.BackendLive)
	if err != nil {
		return err
	}
	if spec.Variants, err = a.client.Variants(ctx, c.Variant); err != nil {
		return err
	}
	noURL := spec.Backend == experiment.BackendDemo || a.settings.Get("DATABASE_URL") == ""
	if spec.Suite = c.Suite; c.Suite == "" && len(c.Setup) == 0 && c.Database == "" && noURL {
		a.say("note: no database is given, so the question goes to the built-in sales sample.")
		spec.Suite = "sales"
	}
	plan, err := a.client.PlanQuestion(ctx, experiment.Question{
		Spec: spec, Text: strings.Join(c.Question, " "), DB: c.DB, Interactive: a.interactive(),
	})
	if err != nil {
		return err
	}
	run, err := a.client.Submit(ctx, plan)
	if err != nil {
		return err
	}
	return a.followAsk(ctx, run, c.JSON)
}

func (a *app) followAsk(ctx context.Context, run *experiment.Run, asJSON bool) error {
	trial, err := a.followQuestion(ctx, run)
	if err != nil {
		return err
	}
	if trial.GetOutcome() == pb.Success {
		candidates := trial.GetBoard().GetLog().GetCandidates()
		show := a.showAnswer
		if asJSON {
			show = func(answer *pb.Candidate) error { return a.encodeAnswer(run.Run, answer) }
		}
		err = show(candidates[len(candidates)-1])
	} else {
		err = fmt.Errorf("no answer (%s): %s", trial.GetOutcome(), trial.GetReason())
	}
	a.say("%s", describeSpending(run.Run, trial.GetBoard().GetSpending()))
	return err
}

func (a *app) showAnswer(answer *pb.Candidate) error {
	fmt.Fprintf(a.stdout, "%s\n\n", terminal.Bold.If(a.color()).Paint(textfmt.Clean(answer.GetReport().GetSummary())))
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
