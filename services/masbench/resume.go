package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

type resumeCmd struct {
	ID          *string    `arg:"" name:"run" optional:"" help:"The run's id, its report's folder, or latest. By default, the newest that is paused."`
	RetryErrors bool       `help:"Run again the trials that ended in provider_error or harness_error. What they spent stays on record."`
	Repeat      smallCount `placeholder:"N" help:"Extend the run to this many repeats."`
	paceFlags
	Model []string `placeholder:"NAME" help:"Refused unless it is the run's own."`
	outsideFlag
	endpointFlag
	databaseFlag
	stateFlag
	outputFlags `group:"Report"`
}

func (c *resumeCmd) Run(ctx context.Context, a *app) error {
	if err := c.readAgents(a); err != nil {
		return err
	}
	h, err := a.openRuntime(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	h.rememberTyped(c.databaseFlag, c.endpointFlag)
	info, err := c.findRun(ctx, h)
	if err != nil {
		return err
	}
	setup, err := h.db.Setup(ctx, info.ID)
	if err != nil {
		return err
	}
	resumption, err := c.amend(setup)
	if err != nil {
		return err
	}
	attend, release, err := c.attendant(ctx, h, info, setup)
	if err != nil {
		return err
	}
	defer release()
	redo, err := h.db.HasOutcome(ctx, info.ID, resumption.Redo)
	if err != nil {
		return err
	}
	if info.Status != pb.StatusFinished || redo || resumption.More != nil {
		if err := c.reconnect(ctx, h, setup); err != nil {
			return err
		}
		if err := h.resume(resumption); err != nil {
			return err
		}
		a.say("Resuming run %s, with %d of its trials stored.", info.ID, info.Stored)
	} else {
		a.say("Run %s has finished already.", info.ID)
	}
	return attend()
}

// attendant returns what sees a run of this kind through.
func (c *resumeCmd) attendant(
	ctx context.Context, h *host, info store.RunInfo, setup store.Setup,
) (attend func() error, release func(), err error) {
	run := setup.Run
	switch run.GetKind() {
	case pb.KindAsk:
		return func() error { return h.attendAsk(ctx, run, false) }, func() {}, nil
	case pb.KindResearch:
		dir := cmp.Or(c.Out, info.ReportDir, h.app.reportsDir())
		return func() error { return h.attendResearch(ctx, run, dir) }, func() {}, checkReportsDir(dir)
	}
	if err := c.checkGates(run); err != nil {
		return nil, nil, err
	}
	if err := c.findBaseline(ctx, h, run); err != nil {
		return nil, nil, err
	}
	out, err := reportAgainIn(c.Out, info.ReportDir, run)
	if err != nil {
		return nil, nil, err
	}
	return func() error { return h.attendExperiment(ctx, run, out, c.outputFlags) }, out.release, nil
}

// amend applies the flags to the stored run.
func (c *resumeCmd) amend(setup store.Setup) (store.Resumption, error) {
	run := setup.Run
	resumption := store.Resumption{Run: run, Redo: []string{pb.Cancelled}}
	if c.RetryErrors {
		resumption.Redo = append(resumption.Redo, pb.ProviderError, pb.HarnessError)
	}
	var models []string
	for _, model := range run.GetModels() {
		models = append(models, model.GetName())
	}
	if len(c.Model) > 0 && !slices.Equal(slices.Sorted(slices.Values(c.Model)), slices.Sorted(slices.Values(models))) {
		return resumption, usererr.New("--model: run %s uses %s, and its trials must all use the same; start a new run",
			run.GetId(), strings.Join(models, ","))
	}
	switch repeats, had := int32(c.Repeat), run.GetRepeats(); {
	case repeats != 0 && run.GetKind() != pb.KindExperiment:
		return resumption, usererr.New("--repeat: run %s is not an experiment", run.GetId())
	case repeats != 0 && repeats < had:
		return resumption, usererr.New("--repeat: run %s has %d repeats, and can only be extended", run.GetId(), had)
	case repeats > had:
		run.Repeats = repeats
		resumption.More = plan.Trials(run, setup.Tasks, had+1)
	}
	c.apply(run)
	if err := plan.CheckSize(run, setup.Tasks); err != nil {
		return resumption, err
	}
	return resumption, checkCostCap(run)
}

// reconnect starts the workers, and checks that their database, endpoint and prompts are the ones that the run began
// with.
func (c *resumeCmd) reconnect(ctx context.Context, h *host, setup store.Setup) error {
	run, providers := setup.Run, c.providers(h.app)
	if err := h.reopenDatabases(ctx, setup, c.url(h.app)); err != nil {
		return err
	}
	if slices.ContainsFunc(run.GetVariants(), func(v *pb.Variant) bool {
		return !maps.Equal(promptHashes(v), v.GetPromptHashes())
	}) {
		run.Notes = appendOnce(run.GetNotes(),
			"It was resumed by masbench "+versionText()+", whose built-in prompts differ from those it began with.")
	}
	for _, model := range run.GetModels() {
		// Another host is refused before it is sent anything, and before its key is missed.
		if here, err := endpoints.Locate(model.GetProvider(), providers); err == nil && !h.onStack() {
			if err := sameHost(run, model, here.Host()); err != nil {
				return err
			}
		}
	}
	if err := h.startWorkers(run, providers); err != nil {
		return err
	}
	if err := h.greetWorkers(ctx, run, providers); err != nil {
		return err
	}
	for _, model := range run.GetModels() {
		if err := h.reprobe(ctx, run, model); err != nil {
			return err
		}
	}
	return nil
}

// reprobe finds a bad key before trials meet it. The run keeps its own wire settings, and the probe's spending.
func (h *host) reprobe(ctx context.Context, run *pb.Run, model *pb.Model) error {
	wire, err := h.probeByWorker(run).wire(ctx, run, model, run.GetVariants()[0].GetLimits().GetMaxOutputTokens())
	if err != nil {
		return err
	}
	model.Wire.Probe = append(model.Wire.Probe, wire.GetProbe()...)
	// The user may have restarted the server with more room.
	model.Wire.ContextTokens, model.Wire.ParallelCalls = wire.GetContextTokens(), wire.GetParallelCalls()
	return sameHost(run, model, wire.GetEndpointHost())
}

func sameHost(run *pb.Run, model *pb.Model, host string) error {
	if was := model.GetWire().GetEndpointHost(); run.GetBackend() == backendLive && host != was {
		return usererr.New("run %s called %s at %s, and the endpoint is now at %s: give the same --endpoint, "+
			"or start a new run",
			run.GetId(), model.GetName(), was, host)
	}
	return nil
}

// reopenDatabases connects to the databases of a stored run.
func (h *host) reopenDatabases(ctx context.Context, setup store.Setup, userURL string) error {
	own := slices.ContainsFunc(setup.Briefs, func(brief *pb.Brief) bool { return brief.GetDatabase().GetOwn() })
	if err := h.openDatabases(ctx, userURL, own); err != nil {
		return err
	}
	if was := setup.Run.GetDatabaseFingerprint(); was != "" && was != h.fingerprintFor(setup.Tasks) {
		return usererr.New("run %s needs the database that it began with: set the same DATABASE_URL (or --database)",
			setup.Run.GetId())
	}
	for _, brief := range setup.Briefs {
		if brief.GetDatabase() == nil {
			continue
		}
		if err := h.databases.SQL.Verify(ctx, brief.GetDatabase()); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) resume(resumption store.Resumption) error {
	if err := h.listen(resumption.Run.GetId()); err != nil {
		return err
	}
	if err := h.db.Resume(h.app.forced, resumption); err != nil {
		return err
	}
	h.bus.Signal(bus.WakeSubject, &pb.Progress{})
	return nil
}

func appendOnce(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}
