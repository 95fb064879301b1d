package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// experimentFlags describe an experiment, to run it or to check it.
type experimentFlags struct {
	Suite        string     `default:"sales" placeholder:"NAME|FILE" help:"A built-in suite (sales, sales-full), or a YAML, CSV, TSV, xlsx or JSON file."`
	Variant      []string   `default:"workflow,single,mas" placeholder:"NAME" help:"Designs to compare: ${variants}, or all (default ${default})."`
	Task         []string   `placeholder:"ID" help:"Only these tasks: ids, ranges such as 1-60, or tag:NAME."`
	Repeat       smallCount `default:"1" help:"Times that each task is run."`
	Seed         int64      `default:"42" help:"Fixes the order of trials, not the model's replies."`
	NoParaphrase bool       `help:"Ask each task in its own words only."`
	outsideFlag
	stateFlag
	paceFlags
	agentFlags
}

func (f *experimentFlags) draft(ctx context.Context, a *app) (*draft, error) {
	backend, err := f.backend(backendDemo)
	if err != nil {
		return nil, err
	}
	s, err := f.load(f.Suite, f.Rules...)
	if err != nil {
		return nil, err
	}
	if err := s.Select(f.Task); err != nil {
		return nil, err
	}
	if f.NoParaphrase {
		for _, task := range s.Tasks {
			task.Paraphrases = nil
		}
	}
	run := newRun(pb.KindExperiment, backend)
	run.Seed, run.Repeats = f.Seed, int32(f.Repeat)
	run.SuiteSource, run.SetupSources = f.Suite, f.setupSources()
	if !s.BuiltIn {
		run.SuiteSource = absolute(f.Suite)
	}
	f.apply(run)
	if backend == backendDemo && f.Backend == "" && (f.Endpoint != "" || len(f.Provider) > 0) {
		run.Notes = append(run.Notes, "No model was named, so --endpoint and --provider are not used. Add --model NAME.")
	}
	chosen, err := a.chooseWithAgents(ctx, f.outsideFlag, f.Variant)
	if err != nil {
		return nil, err
	}
	return newDraft(run, f.agentFlags, s, chosen)
}

type runCmd struct {
	experimentFlags
	outputFlags `group:"Report"`
}

func (c *runCmd) Run(ctx context.Context, a *app) error {
	d, err := c.draft(ctx, a)
	if err != nil {
		return err
	}
	if err := d.enterModels(a); err != nil {
		return err
	}
	if err := c.checkGates(d.Run); err != nil {
		return err
	}
	out, err := reserveOut(c.Out, d.Run)
	if err != nil {
		return err
	}
	defer out.release()
	h, err := a.openRuntime(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	h.rememberTyped(c.databaseFlag, c.endpointFlag)
	if err := c.findBaseline(ctx, h, d.Run); err != nil {
		return err
	}
	if err := d.ground(ctx, h); err != nil {
		return err
	}
	a.sayAll("warning", d.warnings)
	for _, note := range d.Run.GetNotes() {
		a.say("note: %s", note)
	}
	d.Run.Notes = append(d.Run.Notes, abridge(d.warnings, 10)...)
	if err := h.submit(ctx, d.Setup, c.providers(a), d.fitModels); err != nil {
		return err
	}
	a.sayAll("note", d.raised)
	a.say("Run %s: %s", d.Run.GetId(), describePlan(d.Run, d.Tasks))
	return h.attendExperiment(ctx, d.Run, out, c.outputFlags)
}

// attendExperiment follows a run to its end or its pause, and reports on it either way.
func (h *host) attendExperiment(ctx context.Context, run *pb.Run, out *outDir, flags outputFlags) error {
	// If this fails, following the run tells why. Writing the report records the folder again.
	_ = h.db.SetReportDir(h.app.forced, run.GetId(), absolute(out.path))
	stopped := h.follow(ctx, run)
	var analysis *report.Analysis
	err := h.outlast(ctx, func() (err error) {
		// Even a second interrupt leaves a report.
		analysis, err = h.writeReport(context.WithoutCancel(ctx), run.GetId(), out)
		return err
	})
	if err == nil {
		err = h.app.showReport(ctx, analysis, out, flags.Open)
	}
	if err != nil && stopped == nil {
		return err
	} else if err != nil {
		h.app.say("warning: %v", err)
	}
	if stopped != nil {
		return stopped
	}
	return flags.gate(ctx, h, analysis)
}

// describePlan says how many trials a run has, and the most that they can spend.
func describePlan(run *pb.Run, tasks []*pb.Task) string {
	var trials, paid int64
	each, most := plan.TrialsPerVariant(run, tasks), &pb.Amount{}
	var names []string
	for _, variant := range run.GetVariants() {
		names, trials = slices.Compact(append(names, variant.GetBaseName())), trials+each
		if own := plan.MostPerTrial(run, variant); variant.GetCallsModel() {
			paid, most = paid+each, &pb.Amount{Tokens: own.GetTokens(), Usd: max(most.GetUsd(), own.GetUsd())}
		}
	}
	text := fmt.Sprintf("%s of %s on %s of %s.",
		counted(trials, "trial"), strings.Join(names, ", "), counted(int64(len(tasks)), "task"), run.GetSuite())
	spending := fmt.Sprintf(" They can spend at most %s and %s",
		counted(paid*int64(run.GetVariants()[0].GetLimits().GetMaxCalls()), "call"), counted(paid*most.GetTokens(), "token"))
	switch {
	case paid == 0:
		return text + " They call no model."
	case run.GetScripted():
		return text + spending + ", but the model is scripted: it costs nothing and measures no model."
	case plan.Unpriced(run) == nil:
		return text + spending + fmt.Sprintf(", or $%.2f.", float64(paid)*most.GetUsd())
	}
	return text + spending + "."
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
