package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

const longestQuestion = 32 << 10

type askCmd struct {
	Question []string `arg:"" help:"The question."`
	Variant  string   `default:"single" help:"The design that answers: ${variants}."`
	Suite    string   `placeholder:"NAME|FILE" help:"Take the database and the rules from this suite. With no database at all, sales is used."`
	DB       string   `name:"db" placeholder:"NAME" help:"Which database, where there are several."`
	JSON     bool     `help:"Print the answer as JSON."`
	stateFlag
	agentFlags
}

func (c *askCmd) Run(ctx context.Context, a *app) error {
	d, err := c.draft(a)
	if err != nil {
		return err
	}
	h, err := a.openRuntime(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	h.rememberTyped(c.databaseFlag, c.endpointFlag)
	if err := d.ground(ctx, h); err != nil {
		return err
	}
	if err := h.submit(ctx, d.Setup, c.providers(a), d.fitModels); err != nil {
		return err
	}
	return h.attendAsk(ctx, d.Run, c.JSON)
}

func checkQuestion(words []string) (string, error) {
	question := strings.ToValidUTF8(strings.TrimSpace(strings.Join(words, " ")), "\uFFFD")
	if question == "" || len(question) > longestQuestion {
		return "", usererr.New("the question must have from 1 to %d bytes, not %d", longestQuestion, len(question))
	}
	return question, nil
}

func (c *askCmd) draft(a *app) (*draft, error) {
	question, err := checkQuestion(c.Question)
	if err != nil {
		return nil, err
	}
	backend, err := c.backend(backendLive)
	if err != nil {
		return nil, err
	}
	s, err := c.suiteOfOne(a, backend, question)
	if err != nil {
		return nil, err
	}
	// No reference tells what a query needs here, so it gets room.
	c.SQLTimeout, c.MaxRows = cmp.Or(c.SQLTimeout, span(30*time.Second)), cmp.Or(c.MaxRows, 10_000)
	c.MaxResultBytes = cmp.Or(c.MaxResultBytes, 16<<20)
	run := newRun(pb.KindAsk, backend)
	run.Interactive = a.interactive()
	chosen, err := chooseVariants([]string{c.Variant})
	if err != nil {
		return nil, err
	}
	d, err := newDraft(run, c.agentFlags, s, chosen)
	if err == nil {
		err = d.enterModels(a)
	}
	if err == nil && (len(run.GetVariants()) > 1 || len(run.GetModels()) > 1) {
		err = usererr.New("ask takes one variant and one model; `masbench run` compares several")
	}
	return d, err
}

// suiteOfOne returns the suite that the flags describe, with the question as its only task.
func (c *askCmd) suiteOfOne(a *app, backend, question string) (*suite.Suite, error) {
	if c.Suite == "" && len(c.Setup) == 0 && c.Database == "" && (backend == backendDemo || c.url(a) == "") {
		a.say("note: no database is given, so the question goes to the built-in sales sample.")
		c.Suite = "sales"
	}
	s, err := suite.ForQuestion(c.Suite, c.DB, question, suite.Options{Rules: c.Rules, Setup: c.Setup})
	if err != nil {
		return nil, err
	}
	return s, c.preferTyped(s)
}

func (h *host) attendAsk(ctx context.Context, run *pb.Run, asJSON bool) error {
	trial, err := h.converse(ctx, run)
	if err != nil {
		return err
	}
	if trial.GetOutcome() == pb.Success {
		candidates := trial.GetBoard().GetLog().GetCandidates()
		show := h.app.showAnswer
		if asJSON {
			show = func(answer *pb.Candidate) error { return h.app.encodeAnswer(run, answer) }
		}
		err = show(candidates[len(candidates)-1])
	} else {
		err = fmt.Errorf("no answer (%s): %s", trial.GetOutcome(), trial.GetReason())
	}
	h.app.say("%s", describeSpending(run, trial.GetBoard().GetSpending()))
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
	report, result := answer.GetReport(), answer.GetTable()
	out := askAnswer{report.GetSummary(), report.GetClaim(), report.GetChart(), answer.GetSql(), nil, [][]*string{},
		table.Count(result), run.GetScripted()}
	for _, column := range result.GetColumns() {
		out.Columns = append(out.Columns, column.GetName())
	}
	for _, row := range result.GetRows() {
		cells := make([]*string, len(row.GetCells()))
		for i, cell := range row.GetCells() {
			if !cell.GetNull() {
				cells[i] = &cell.Text
			}
		}
		out.Rows = append(out.Rows, cells)
	}
	return json.NewEncoder(a.stdout).Encode(out)
}
