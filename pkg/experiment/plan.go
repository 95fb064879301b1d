package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/search/docs"
	"github.com/masbench/masbench/proto/pb"
)

const longestLabel = 200

// Plan is a run that has not been submitted. Nothing is spent on it before Submit or Check.
type Plan struct {
	// Setup has the run's variants and models at once, its tasks and briefs after Prepare, and its final limits after
	// Submit or Check.
	store.Setup
	// Warnings are about the suite's tasks. Raised has a sentence for each limit that was raised.
	Warnings, Raised []string
	// With FindWeak set, Prepare fills Weak with a warning for each task whose data lets a wrong query pass.
	FindWeak bool
	Weak     []string

	spec  Spec
	suite *suite.Suite
	// rules has each variant's own rules, by its base name.
	rules map[string]string
	// files has the answers of the variants that were made elsewhere, by their designs.
	files map[string]*answerFile
	// lasting has the warnings that become the run's notes. Suspicions stay with their tasks, until a review settles them.
	lasting []string
	// demand is what the limits must fit.
	demand plan.Demand
	// docs is the folder that a research run searches.
	docs     *docs.Folder
	prepared bool
	// workers is set once they have been checked.
	workers roleSettings
	// reused counts each variant's trials that come from an earlier run.
	reused []int64
}

// Plan reads a spec's files and resolves its variants and models. It opens no database of the suite's.
func (c *Client) Plan(ctx context.Context, spec Spec) (*Plan, error) {
	s, err := loadSuite(spec.Suite, spec.suiteOptions(), c.config.DatabaseURL != "")
	var files map[string]*answerFile
	if err == nil {
		files, err = c.readAnswerFiles(s, spec.Variants)
	}
	if err == nil {
		err = s.Select(spec.Tasks)
	}
	if err != nil {
		return nil, err
	}
	dropped := s.RemoveDropped()
	if len(s.Tasks) == 0 {
		return nil, usererr.New("%s drops every task that was chosen", s.ReviewPath())
	}
	if spec.NoParaphrase {
		for _, task := range s.Tasks {
			task.Paraphrases = nil
		}
	}
	p := c.newPlan(pb.KindExperiment, spec, s)
	run := p.Run
	run.Seed, run.Repeats, run.SuiteSource = spec.Seed, max(spec.Repeats, 1), cmp.Or(spec.Suite, s.Name)
	if !s.BuiltIn {
		run.SuiteSource = Absolute(spec.Suite)
	}
	for _, path := range spec.Setup {
		run.SetupSources = append(run.SetupSources, Absolute(path))
	}
	if len(dropped) > 0 {
		run.Notes = append(run.Notes, "Dropped in a review, and not run: "+figure.Tasks(dropped...)+".")
	}
	spec.apply(run)
	p.files = files
	if err := c.addVariants(ctx, p); err != nil {
		return nil, err
	}
	if err := p.fitToAnswerFiles(); err != nil {
		return nil, err
	}
	if run.Label = textfmt.OneLine(textfmt.Valid(spec.Label)); utf8.RuneCountInString(run.GetLabel()) > longestLabel {
		return nil, usererr.New("--label must have at most %d characters", longestLabel)
	}
	if spec.Reuse != "" {
		if run.ReuseOf, err = c.findReusable(ctx, spec.Reuse, run.GetBackend()); err != nil {
			return nil, fmt.Errorf("--reuse: %w", err)
		}
	}
	c.noteUnused(p.spec, run)
	return p, nil
}

func (c *Client) newPlan(kind string, spec Spec, s *suite.Suite) *Plan {
	now := time.Now()
	run := &pb.Run{
		Id: plan.NewID(now), Kind: kind, CreatedUnixNanos: now.UnixNano(), Backend: spec.backend(), Repeats: 1,
		MasbenchVersion: c.config.Version, Suite: s.Name, Templates: s.Templates,
	}
	return &Plan{
		Setup: store.Setup{Run: run}, Warnings: slices.Concat(s.ReviewWarnings, s.Warnings),
		spec: spec, suite: s, rules: map[string]string{},
	}
}

// Prepare opens each task's database, reads its schema, runs its references and fits the limits. It spends no tokens.
// Submit and Check call it if the caller has not.
func (c *Client) Prepare(ctx context.Context, p *Plan) (err error) {
	switch {
	case p.prepared:
	case p.Run.GetKind() == pb.KindResearch:
		err = c.prepareResearch(ctx, p)
	default:
		err = c.prepareSuite(ctx, p)
	}
	p.prepared = err == nil
	return err
}

func (c *Client) prepareSuite(ctx context.Context, p *Plan) (err error) {
	run := p.Run
	if p.Tasks, err = c.bind(ctx, p.suite); err != nil {
		return err
	}
	if err := plan.CheckSize(run, p.Tasks); err != nil {
		return err
	}
	if p.Briefs, err = c.databases.Briefs(ctx, p.Tasks, p.suite.Rules, p.spec.schemaOptions(p.suite)); err != nil {
		return err
	}
	if readsSchema(run) {
		if err := plan.CheckReadable(p.Briefs); err != nil {
			return err
		}
	}
	if err := c.databases.RecordBaselines(ctx, p.Briefs, p.Tasks); err != nil {
		return err
	}
	judge := grade.NewJudge(c.databases.SQL)
	needs, err := plan.CheckReferences(ctx, judge, p.suite, p.Tasks, tightestChosen(run))
	if err != nil {
		return usererr.Join(err, p.tightVariants(needs))
	}
	if err := plan.AnswerConversations(ctx, judge, p.suite, p.Tasks); err != nil {
		return err
	}
	audit := plan.NewAudit(judge, c.databases.SQL, p.suite, p.Tasks, needs)
	suspicions, err := audit.Suspicions(ctx)
	if err == nil && p.FindWeak {
		p.Weak, err = audit.WeakTasks(ctx)
	}
	if err != nil {
		return err
	}
	c.notifyAll(Note, audit.Notes())
	p.lasting = slices.Concat(p.Warnings, p.suite.SetupWarnings, needs.Notes)
	p.Warnings = slices.Concat(p.Warnings, p.suite.SetupWarnings, suspicions, needs.Warnings)
	designs := append(slices.Clip(c.config.Services.Designs), outside.Design(""))
	p.demand = plan.Demand{Needs: needs, Designs: designs, Briefs: p.Briefs, Tasks: p.Tasks}
	if err := p.addOwnRules(); err != nil {
		return err
	}
	if _, err := p.fitLimits(ctx, nil); err != nil {
		return err
	}
	run.SuiteHash, run.DatabaseFingerprint = p.suite.Hash(), c.databaseFingerprint(p.Tasks)
	run.PostgresVersion, err = c.databases.SQL.ServerVersion(ctx, p.Tasks[0].GetDatabase())
	return err
}

// bind opens or loads a suite's databases, and returns its tasks with their databases set.
func (c *Client) bind(ctx context.Context, s *suite.Suite) ([]*pb.Task, error) {
	if err := c.openDatabases(ctx, len(s.Setup) > 0); err != nil {
		return nil, err
	}
	return c.databases.Bind(ctx, s)
}

// databaseFingerprint identifies the user's database if any of the tasks reads it.
func (c *Client) databaseFingerprint(tasks []*pb.Task) string {
	for _, task := range tasks {
		for _, database := range append([]*pb.Database{task.GetDatabase()}, task.GetTwins()...) {
			if !database.GetOwn() {
				return sqltool.Fingerprint(c.databaseURL())
			}
		}
	}
	return ""
}

// Ceiling is the most that a run's trials can spend.
type Ceiling struct {
	// WithModel counts the trials that call a model, and Paid those of them that are not reused.
	Trials, WithModel, Paid int64
	Calls, Tokens           int64
	// USD is nil if some model has no prices.
	USD *float64
}

// Ceiling returns what the trials of a prepared plan would spend if each used its whole budget.
func (p *Plan) Ceiling() (most Ceiling) {
	var usd float64
	most.Trials = plan.CountTrials(p.Run, p.Tasks) + int64(len(p.fileTrials()))
	for i, variant := range p.Run.GetVariants() {
		trials := plan.TrialsPerVariant(p.Run, p.Tasks)
		if len(variant.GetModels()) > 0 {
			if most.WithModel += trials; p.reused != nil {
				trials -= p.reused[i]
			}
			most.Paid += trials
			each := plan.MostPerTrial(p.Run, variant)
			most.Calls += trials * int64(variant.GetLimits().GetMaxCalls())
			most.Tokens += trials * each.GetTokens()
			usd += float64(trials) * each.GetUsd()
		}
	}
	if plan.Unpriced(p.Run) == nil {
		most.USD = &usd
	}
	return most
}
