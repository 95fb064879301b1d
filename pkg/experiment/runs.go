package experiment

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Latest stands for the newest run, wherever a run is named.
const Latest = "latest"

// Listing is a stored run, as a list of runs shows it.
type Listing struct {
	Status
	Label  string
	Models []string
	// Scores has each variant of an experiment, in the run's order.
	Scores []Score
}

// Score counts a variant's stored trials, but for those that were cancelled or left out.
type Score struct {
	Variant string `json:"variant"`
	Right   int    `json:"right"`
	Trials  int    `json:"trials"`
}

// Runs lists the stored runs, newest first.
func (c *Client) Runs(ctx context.Context) ([]Listing, error) {
	statuses, err := c.Statuses(ctx)
	if err != nil {
		return nil, err
	}
	return c.Listings(ctx, statuses)
}

// Statuses says where each stored run stands, newest first. It reads no trial, so it may be called often.
func (c *Client) Statuses(ctx context.Context) ([]Status, error) {
	if err := c.attach(ctx); errors.Is(err, embedded.ErrNoData) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	statuses, err := c.db.Runs(ctx, store.Filter{})
	if err != nil || c.postgres == nil || !slices.ContainsFunc(statuses, Status.Stalled) {
		return statuses, err
	}
	if err := c.pauseAbandoned(ctx); err != nil {
		return nil, err
	}
	return c.db.Runs(ctx, store.Filter{})
}

// Status says where the run with this very id stands. It reads no trial, so it may be called often.
func (c *Client) Status(ctx context.Context, id string) (Status, error) {
	if err := c.attach(ctx); err != nil {
		return Status{}, err
	}
	status, err := c.db.RunInfo(ctx, id)
	if err != nil || c.postgres == nil || !status.Stalled() {
		return status, err
	}
	if err := c.pauseAbandoned(ctx); err != nil {
		return status, err
	}
	return c.db.RunInfo(ctx, id)
}

// Listings adds their labels, models and scores to runs that Statuses returned.
func (c *Client) Listings(ctx context.Context, statuses []Status) (listings []Listing, err error) {
	var ids []string
	for _, status := range statuses {
		ids = append(ids, status.ID)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	stored, noRuns := c.db.RunsByID(ctx, ids)
	counts, noCounts := c.db.Scores(ctx, ids)
	runs, scores := map[string]*pb.Run{}, map[[3]string]Score{}
	for _, run := range stored {
		runs[run.GetId()] = run
	}
	for _, count := range counts {
		key := [3]string{count.Run, count.Variant, count.Model}
		scores[key] = Score{Right: scores[key].Right + count.Right, Trials: scores[key].Trials + count.Trials}
	}
	for _, status := range statuses {
		run := runs[status.ID]
		listing := Listing{status, run.GetLabel(), append([]string{}, run.ModelNames()...), []Score{}}
		for _, variant := range run.GetVariants() {
			score := scores[[3]string{status.ID, variant.GetBaseName(), variant.GetModelName()}]
			if score.Variant = variant.GetName(); status.Kind == pb.KindExperiment {
				listing.Scores = append(listing.Scores, score)
			}
		}
		listings = append(listings, listing)
	}
	return listings, cmp.Or(noRuns, noCounts)
}

// Find returns the run that a user means by an id, a part that only one id has, a report's folder, a label that only
// it has, or Latest.
func (c *Client) Find(ctx context.Context, name string) (Status, error) {
	return c.find(ctx, name, store.Filter{})
}

// FindExperiment is Find for an experiment. If judged is set, it is the id of a run for which a baseline is sought.
func (c *Client) FindExperiment(ctx context.Context, name, judged string) (Status, error) {
	found, err := c.find(ctx, name, store.Filter{Kind: pb.KindExperiment, Except: judged})
	switch {
	case err != nil:
	case found.Kind != pb.KindExperiment:
		err = usererr.New("run %s is not an experiment but one question: `masbench resume %[1]s` shows its answer", found.ID)
	case found.ID == judged:
		err = usererr.New("run %s cannot be its own baseline", found.ID)
	}
	return found, err
}

// find takes Latest for the newest of the runs that among chooses.
func (c *Client) find(ctx context.Context, name string, among store.Filter) (Status, error) {
	if err := c.attach(ctx); err != nil {
		return Status{}, err
	}
	if strings.TrimSpace(name) == "" {
		return Status{}, usererr.New("the run's id is empty: `masbench runs` lists them")
	}
	among.Limit = 1
	if id, err := report.RunIn(name); err == nil && id != "" {
		among = store.Filter{Part: id}
	} else if name != Latest {
		among = store.Filter{Part: name, Limit: 2}
	}
	runs, err := c.db.Runs(ctx, among)
	if err == nil && len(runs) == 0 && among.Part == name {
		runs, err = c.labelled(ctx, name)
	}
	switch {
	case err != nil:
		return Status{}, err
	case len(runs) == 0 && among.Part == "":
		return Status{}, usererr.New("no such run is stored yet")
	case len(runs) == 0:
		return Status{}, usererr.New("there is no run %q: `masbench runs` lists them", among.Part)
	case len(runs) > 1:
		return Status{}, usererr.New("%q fits more than one run, such as %s and %s", name, runs[0].ID, runs[1].ID)
	}
	return runs[0], nil
}

// labelled returns the runs that have a label.
func (c *Client) labelled(ctx context.Context, label string) (found []Status, err error) {
	runs, err := c.db.Recent(ctx, pb.KindExperiment, 0)
	for _, run := range runs {
		if err == nil && run.GetLabel() == label {
			var status Status
			status, err = c.db.RunInfo(ctx, run.GetId())
			found = append(found, status)
		}
	}
	return found, err
}

// Stored returns a stored run's variants, models and other settings.
func (c *Client) Stored(ctx context.Context, id string) (*pb.Run, error) {
	if err := c.attach(ctx); err != nil {
		return nil, err
	}
	return c.db.Run(ctx, id)
}

// Cancel stops a run and keeps its stored trials. It can be resumed.
func (c *Client) Cancel(ctx context.Context, name string) (Status, error) {
	run, err := c.Find(ctx, name)
	if err != nil {
		return run, err
	}
	cancelled, err := c.db.Cancel(ctx, run.ID)
	if err == nil && !cancelled {
		err = usererr.New("run %s has finished, so there is nothing to cancel", run.ID)
	}
	return run, err
}

// Delete removes all the named runs or none, and then the databases that nothing else needs. It returns the ids and
// the names of what it removed, even with an error. Reports' files stay.
func (c *Client) Delete(ctx context.Context, names ...string) (ids, databases []string, err error) {
	for _, name := range names {
		run, err := c.Find(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		ids = appendNew(ids, run.ID)
	}
	if c.OnStack() {
		err = c.connectStack(ctx, "masbench")
	}
	if err != nil || len(ids) == 0 {
		return nil, nil, err
	}
	if err := c.db.Delete(ctx, ids); err != nil {
		return nil, nil, err
	}
	for _, id := range ids {
		if c.OnStack() {
			err = errors.Join(err, c.stack.Clear(c.config.Abort, id))
		}
	}
	databases, dropErr := c.dropUnneeded(c.config.Abort)
	return ids, databases, errors.Join(err, dropErr, c.removeIdleNATS(c.config.Abort))
}
