package viewer

import (
	"fmt"
	"net/http"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// progress is where a run stands. It is live.js's Progress.
type progress struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Cause   string `json:"cause"`
	Stored  int32  `json:"stored"`
	Planned int32  `json:"planned"`
	Text    string `json:"text"`
}

func progressOf(run experiment.Status) progress {
	p := progress{ID: run.ID, Status: run.Status, Cause: run.Cause, Stored: run.Stored, Planned: run.Planned}
	if run.Stalled() {
		p.Status = "waiting"
	}
	if p.Text = textfmt.Plural(run.Planned, "trial"); run.Stored < run.Planned {
		p.Text = textfmt.Count(run.Stored) + " of " + p.Text
	}
	return p
}

// news is what a page asks for twice a second. It is live.js's News.
type news struct {
	// Version changes when the page is worth fetching again.
	Version string     `json:"version"`
	Runs    []progress `json:"runs"`
}

// run returns the run that the route's {run} names.
func (s *Server) run(r *http.Request) (experiment.Status, error) {
	return s.runNamed(r, r.PathValue("run"))
}

func (s *Server) runNamed(r *http.Request, id string) (experiment.Status, error) {
	run, err := s.client.Status(r.Context(), textfmt.Line(id))
	if usererr.Is(err) {
		err = notFound{err}
	}
	return run, err
}

// versionOf changes whenever a run's figures may have.
func versionOf(run experiment.Status) string {
	return fmt.Sprint(run.ID, ".", run.Revision, ".", run.Stored, ".", run.Status, ".", run.AtRest())
}

const (
	// shortestRest is the least time between two refreshes of a going run's figures.
	shortestRest = 2 * time.Second
	// restFactor is how many times as long as a refresh took it is until the next, which so takes 1/restFactor of a core.
	restFactor = 40
)

// freshness tells when what was worked out from a run is to be worked out again. While the run is going that is put
// off, so that watching does not slow it.
type freshness struct {
	of  experiment.Status
	due time.Time
}

func (f freshness) stale(now experiment.Status) bool {
	return versionOf(now) != versionOf(f.of) &&
		(now.AtRest() || now.Revision != f.of.Revision || now.Status != f.of.Status || !time.Now().Before(f.due))
}

// freshAfter returns the freshness of work on a run that took some time, and has just ended.
func freshAfter(run experiment.Status, took time.Duration) freshness {
	return freshness{run, time.Now().Add(max(shortestRest, restFactor*took))}
}
