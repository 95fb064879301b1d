package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/demomodel"
)

// agentFlags are the flags of every command that puts variants to work on a database.
type agentFlags struct {
	dataFlags  `group:"Questions and data"`
	briefFlags `group:"Questions and data"`
	modelFlags `group:"Model"`
	promptFlag `group:"Model"`
	limitFlags `group:"Budget of one trial. On your own suite, a limit that is not given is raised to fit it"`
}

// draft is a run in the making. Nothing is spent on it until it is submitted.
type draft struct {
	store.Setup
	flags    agentFlags
	suite    *suite.Suite
	variants []*agent.Design
	// warnings are about the suite's tasks.
	warnings []string
	// demand is what the limits must fit, and raised says which of them it raised.
	demand plan.Demand
	raised []string
}

func newRun(kind, backend string) *pb.Run {
	now := time.Now()
	return &pb.Run{
		Id: plan.NewID(now), Kind: kind, CreatedUnixNanos: now.UnixNano(), Backend: backend,
		Repeats: 1, MasbenchVersion: versionText(),
	}
}

// newDraft settles a run's variants and prompts.
func newDraft(run *pb.Run, f agentFlags, s *suite.Suite, chosen []*agent.Design) (*draft, error) {
	d := &draft{Setup: store.Setup{Run: run}, flags: f, suite: s, warnings: s.Warnings}
	run.Suite, run.Templates = s.Name, s.Templates
	if err := d.enterVariants(chosen); err != nil {
		return nil, err
	}
	return d, f.record(run, rolesOf(d.variants))
}

// enterModels settles which models the variants call, if they call any.
func (d *draft) enterModels(a *app) (err error) {
	run := d.Run
	if !slices.ContainsFunc(run.GetVariants(), (*pb.Variant).GetCallsModel) {
		return nil
	}
	if run.Scripted = run.GetBackend() == backendDemo; run.GetScripted() && !demoKnows(d.suite) {
		return usererr.New("the demo backend has a script only for the questions of the built-in sales suite: " +
			"add --backend live, or --model NAME")
	}
	if run.Models, err = d.flags.models(a, run.GetBackend()); err != nil {
		return err
	}
	crossModels(run)
	return a.resolveProviders(run, d.flags.providers(a))
}

// crossModels gives each variant that calls a model each of the run's models in turn.
func crossModels(run *pb.Run) {
	var crossed []*pb.Variant
	for _, base := range run.GetVariants() {
		if !base.GetCallsModel() {
			crossed = append(crossed, base)
			continue
		}
		for i, model := range run.GetModels() {
			variant := proto.CloneOf(base)
			variant.ModelName, variant.Models = model.GetName(), map[string]int32{}
			for _, role := range variant.GetRoles() {
				variant.Models[role] = int32(i)
			}
			if len(run.GetModels()) > 1 {
				variant.Name += "@" + model.GetName()
			}
			crossed = append(crossed, variant)
		}
	}
	run.Variants = crossed
}

func (d *draft) enterVariants(chosen []*agent.Design) error {
	var why string
	for _, variant := range chosen {
		if variant.Unfit != nil {
			if why = variant.Unfit(d.Run); why != "" {
				d.Run.Notes = append(d.Run.Notes, fmt.Sprintf("The variant %s is left out: %s.", variant.Name, why))
				continue
			}
		}
		d.variants, d.Run.Variants = append(d.variants, variant), append(d.Run.Variants, variant.Describe())
	}
	if len(d.variants) == 0 {
		return usererr.New("--variant %s cannot run: %s", chosen[len(chosen)-1].Name, why)
	}
	return nil
}

func demoKnows(s *suite.Suite) bool {
	known := demomodel.Questions()
	return s.BuiltIn && s.Name == "sales" && !slices.ContainsFunc(s.Tasks, func(task suite.Task) bool {
		return !slices.Contains(known, task.GetQuestion())
	})
}

// ground ties the draft to its databases: it reads their schemas, checks the references and fits the limits.
func (d *draft) ground(ctx context.Context, h *host) (err error) {
	if err := h.openDatabases(ctx, d.flags.url(h.app), len(d.suite.Setup) > 0); err != nil {
		return err
	}
	if d.Tasks, err = h.databases.Bind(ctx, d.suite); err != nil {
		return err
	}
	if err := plan.CheckSize(d.Run, d.Tasks); err != nil {
		return err
	}
	if d.Briefs, err = h.databases.Briefs(ctx, d.Tasks, d.suite.Rules, d.flags.schemaOptions(d.suite)); err != nil {
		return err
	}
	if err := h.databases.RecordBaselines(ctx, d.Briefs, d.Tasks); err != nil {
		return err
	}
	needs, err := plan.CheckReferences(ctx, grade.NewJudge(h.databases.SQL), d.suite, d.Tasks, d.flags.typed())
	if err != nil {
		return err
	}
	d.warnings = slices.Concat(d.warnings, d.suite.SetupWarnings, needs.Warnings)

	run := d.Run
	d.demand = plan.Demand{Needs: needs, Variants: everyDesign(), Briefs: d.Briefs, Tasks: d.Tasks}
	d.fitLimits()
	run.SuiteHash, run.DatabaseFingerprint = d.suite.Hash(), h.fingerprintFor(d.Tasks)
	run.PostgresVersion, err = h.databases.SQL.ServerVersion(ctx, d.Tasks[0].GetDatabase())
	return err
}

// fingerprintFor identifies the user's database if any of the tasks reads it.
func (h *host) fingerprintFor(tasks []*pb.Task) string {
	for _, task := range tasks {
		for _, database := range append([]*pb.Database{task.GetDatabase()}, task.GetTwins()...) {
			if !database.GetOwn() {
				return sqltool.Fingerprint(h.databases.UserURL)
			}
		}
	}
	return ""
}

// submit checks the workers and the models, stores the run with its plan, and wakes a scheduler.
func (h *host) submit(ctx context.Context, setup store.Setup, providers endpoints.Settings, fit fitter) error {
	run := setup.Run
	if err := h.startWorkers(run, providers); err != nil {
		return err
	}
	if err := h.greetWorkers(ctx, run, providers); err != nil {
		return err
	}
	if err := h.app.settleModels(ctx, run, h.probeByWorker(run), fit); err != nil {
		return err
	}
	if err := h.listen(run.GetId()); err != nil {
		return err
	}
	// An interrupt during the commit must not leave a run going that nobody was told of.
	if err := h.db.Create(h.app.forced, setup, plan.Trials(run, setup.Tasks, 1)); err != nil {
		return fmt.Errorf("store the run: %w", err)
	}
	if own := h.databases.Own; own != nil {
		// The stored run keeps its databases from here on.
		own.Release()
	}
	h.bus.Signal(bus.WakeSubject, &pb.Progress{})
	return nil
}
