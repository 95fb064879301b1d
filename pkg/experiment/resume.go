package experiment

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Changes is what Resume may change of a run. Its zero value changes nothing.
type Changes struct {
	// RetryErrors runs again the trials that ended in provider_error or harness_error.
	RetryErrors bool
	// Repeats extends the run to so many repeats.
	Repeats int32
	Pace
	// Models, if set, must be the names of the run's own.
	Models []string
}

// FindResumable returns the newest run that has stopped short, or else the latest. Changes that give a finished run
// work to do look back past regrades alone.
func (c *Client) FindResumable(ctx context.Context, changes Changes) (Status, error) {
	if err := c.attach(ctx); err != nil {
		return Status{}, err
	}
	runs, err := c.db.Runs(ctx, store.Filter{})
	if err != nil {
		return Status{}, err
	}
	// A regrade of all a run's trials takes its place. last holds while only regrades are newer.
	copied, last := map[string]int32{}, true
	for _, status := range runs {
		stopped := status.Status == pb.StatusPaused || status.Stalled()
		if copied[status.ID] < status.Planned && (stopped || last && status.Status != pb.StatusFinished) {
			return status, nil
		}
		run, err := c.db.Run(ctx, status.ID)
		if err != nil {
			return status, err
		}
		original := run.GetRegradeOf()
		copied[original], last = max(copied[original], status.Planned), last && original != ""
		if !last && (changes.Repeats != 0 || changes.RetryErrors) {
			break
		}
	}
	return c.Find(ctx, Latest)
}

// Resume sets a stored run going again, once its database and endpoints prove to be those that it began with.
// resumed is false for a run with nothing left to do, whose Wait returns at once.
func (c *Client) Resume(ctx context.Context, id string, changes Changes) (_ *Run, resumed bool, err error) {
	if _, err := c.agents(); err != nil {
		return nil, false, err
	}
	if err := c.Connect(ctx); err != nil {
		return nil, false, err
	}
	status, err := c.db.RunInfo(ctx, id)
	if err != nil {
		return nil, false, err
	}
	setup, err := c.db.Setup(ctx, id)
	if err != nil {
		return nil, false, err
	}
	resumption, err := changes.applyTo(setup)
	if err != nil {
		return nil, false, err
	}
	redo, err := c.db.HasOutcome(ctx, id, resumption.Redo)
	if err != nil || status.Status == pb.StatusFinished && !redo && resumption.More == nil {
		return c.newRun(setup.Run), false, err
	}
	if err := c.reopenDatabases(ctx, setup); err != nil {
		return nil, false, err
	}
	r := c.newRun(setup.Run)
	defer r.closeOn(&err)
	if err := r.reconnect(ctx); err != nil {
		return nil, false, err
	}
	return r, true, r.resume(resumption)
}

func (changes Changes) applyTo(setup store.Setup) (store.Resumption, error) {
	run := setup.Run
	resumption := store.Resumption{Run: run, Redo: []string{pb.Cancelled}}
	if changes.RetryErrors {
		resumption.Redo = append(resumption.Redo, pb.ProviderError, pb.HarnessError)
	}
	models := run.ModelNames()
	if slices.ContainsFunc(changes.Models, func(name string) bool { return !slices.Contains(models, name) }) {
		return resumption, usererr.New("--model: run %s uses %s, and its trials must all use the same; start a new run",
			run.GetId(), strings.Join(models, ","))
	}
	switch repeats, had := changes.Repeats, run.GetRepeats(); {
	case repeats != 0 && run.GetKind() != pb.KindExperiment:
		return resumption, usererr.New("--repeat: run %s is not an experiment", run.GetId())
	case repeats != 0 && repeats < had:
		return resumption, usererr.New("--repeat: run %s has %d repeats, and can only be extended", run.GetId(), had)
	case repeats > had:
		run.Repeats = repeats
		resumption.More = plan.Trials(run, setup.Tasks, had+1)
	}
	changes.apply(run)
	return resumption, cmp.Or(plan.CheckSize(run, setup.Tasks), checkCostCap(run))
}

// reconnect starts the workers, and checks that their endpoints and prompts are those that the run began with.
func (r *Run) reconnect(ctx context.Context) error {
	c := r.client
	prompts := c.config.Services.Prompts()
	for _, variant := range r.GetVariants() {
		now := promptHashes(variant, prompts)
		for name, hash := range variant.GetPromptHashes() {
			if now[name] != hash {
				r.Notes = appendNew(r.Notes,
					"It was resumed by masbench "+c.config.Version+", whose built-in prompts differ from those it began with.")
			}
		}
	}
	for _, model := range r.GetModels() {
		// Another host is refused before it is sent anything, and before its key is missed.
		if here, err := endpoints.Locate(model.GetProvider(), c.endpoints()); err == nil && !c.OnStack() {
			if err := r.checkHost(model, here.Host()); err != nil {
				return err
			}
		}
	}
	if err := r.startWorkers(); err != nil {
		return err
	}
	if _, err := c.checkWorkers(ctx, r.bus, r.Run); err != nil {
		return err
	}
	for _, model := range r.GetModels() {
		if err := r.probeAgain(ctx, model); err != nil {
			return err
		}
	}
	return nil
}

// probeAgain finds a bad key before trials meet it. The run keeps its own wire settings, and the probe's spending.
func (r *Run) probeAgain(ctx context.Context, model *pb.Model) error {
	var outputCap int32
	for _, variant := range r.GetVariants() {
		if slices.Contains(r.ModelsOf(variant), model) {
			outputCap = max(outputCap, variant.GetLimits().GetMaxOutputTokens())
		}
	}
	wire, err := probeByWorker(r.bus, r.Run).wire(ctx, r.Run, model, outputCap)
	if err != nil {
		return err
	}
	model.Wire.Probe = append(model.Wire.Probe, wire.GetProbe()...)
	// The user may have restarted the server with a larger context or more slots.
	model.Wire.ContextTokens, model.Wire.ParallelCalls = wire.GetContextTokens(), wire.GetParallelCalls()
	return r.checkHost(model, wire.GetEndpointHost())
}

func (r *Run) checkHost(model *pb.Model, host string) error {
	if was := model.GetWire().GetEndpointHost(); r.GetBackend() == BackendLive && host != was {
		return usererr.New("run %s called %s at %s, and the endpoint is now at %s: "+
			"give the same --endpoint, or start a new run", r.GetId(), model.GetName(), was, host)
	}
	return nil
}

// reopenDatabases connects to the databases of a stored run.
func (c *Client) reopenDatabases(ctx context.Context, setup store.Setup) error {
	own := slices.ContainsFunc(setup.Briefs, func(brief *pb.Brief) bool { return brief.GetDatabase().GetOwn() })
	if err := c.openDatabases(ctx, own); err != nil {
		return err
	}
	if was := setup.Run.GetDatabaseFingerprint(); was != "" && was != sqltool.Fingerprint(c.databaseURL()) {
		return usererr.New("run %s needs the database that it began with: set the same DATABASE_URL (or --database)",
			setup.Run.GetId())
	}
	for _, brief := range setup.Briefs {
		if brief.GetDatabase() == nil {
			continue
		}
		if err := c.databases.SQL.Verify(ctx, brief.GetDatabase()); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) resume(resumption store.Resumption) error {
	if r.bus == nil {
		return usererr.New("run %s has finished", r.GetId())
	}
	if err := r.client.db.Resume(r.client.config.Abort, resumption); err != nil {
		return err
	}
	r.bus.Signal(bus.WakeSubject, &pb.Progress{})
	return nil
}
