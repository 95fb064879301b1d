package viewer

import (
	"context"
	"fmt"
	"hash/fnv"
	"net/http"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report/page"
)

// listings keeps the rows of the list of runs, whose scores take a pass over each run's trials.
type listings struct {
	mu   sync.Mutex
	byID map[string]listed
}

type listed struct {
	experiment.Listing
	fresh freshness
}

// Progress returns where the run stands.
func (l listed) Progress() progress { return progressOf(l.Status) }

// ShortNames returns the names of the variants in Scores, as the run's report shortens them.
func (l listed) ShortNames() []string {
	var names []string
	for _, score := range l.Scores {
		names = append(names, score.Variant)
	}
	return page.ShortNames(names)
}

// get returns every run, newest first, with its present status. A going run's scores may be some seconds old.
func (l *listings) get(ctx context.Context, client *experiment.Client) ([]listed, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	runs, err := client.Statuses(ctx)
	if err != nil {
		return nil, err
	}
	kept := map[string]listed{}
	var stale []experiment.Status
	for _, run := range runs {
		if kept[run.ID] = l.byID[run.ID]; kept[run.ID].fresh.stale(run) {
			stale = append(stale, run)
		}
	}
	began := time.Now()
	read, err := client.Listings(ctx, stale)
	if err != nil {
		return nil, err
	}
	for _, listing := range read {
		// The first reading is mostly of other runs, so it says nothing of what this one costs.
		kept[listing.ID] = listed{listing, freshAfter(listing.Status, time.Since(began)/time.Duration(len(read)))}
	}
	l.byID = kept
	rows := make([]listed, len(runs))
	for i, run := range runs {
		rows[i] = kept[run.ID]
		rows[i].Status = run
	}
	return rows, nil
}

func listVersion(rows []listed) string {
	sum := fnv.New64a()
	for _, row := range rows {
		fmt.Fprintln(sum, versionOf(row.fresh.of))
	}
	return fmt.Sprint(sum.Sum64())
}

func (s *Server) runsScreen(r *http.Request) (screen, error) {
	rows, err := s.listings.get(r.Context(), s.client)
	return screen{Name: "runs", Title: "Runs", Data: struct {
		Version string
		Runs    []listed
	}{listVersion(rows), rows}}, err
}

func (s *Server) runsProgress(r *http.Request) (any, error) {
	rows, err := s.listings.get(r.Context(), s.client)
	reply := news{Version: listVersion(rows), Runs: []progress{}}
	for _, row := range rows {
		if !row.AtRest() {
			reply.Runs = append(reply.Runs, row.Progress())
		}
	}
	return reply, err
}
