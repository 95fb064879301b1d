package viewer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
)

// shortestLull is how long a run must go unchanged before its files are written again.
const shortestLull = time.Second

// rewriter writes the report's files of changed runs again in the background, so that no key press waits for them.
type rewriter struct {
	// writing is held while files are written, and mu for the fields below.
	writing, mu sync.Mutex
	// due has the runs whose files are out of date, each with the error of the last try, if that failed.
	due   map[string]error
	timer *time.Timer
	// took is how long the last writing took. A large run waits for a lull as long.
	took time.Duration
}

// later has a run's files written after the next lull.
func (w *rewriter) later(client *experiment.Client, id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer == nil {
		w.due = map[string]error{}
	} else {
		w.timer.Stop()
	}
	if _, known := w.due[id]; !known {
		w.due[id] = nil
	}
	w.timer = time.AfterFunc(max(shortestLull, w.took), func() { _ = w.flush(client) }) // failure has the error.
}

// flush writes all that is due, and tries again what has failed.
func (w *rewriter) flush(client *experiment.Client) (failed error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
	}
	for _, id := range slices.Sorted(maps.Keys(w.due)) {
		delete(w.due, id)
		w.mu.Unlock()
		began := time.Now()
		_, _, err := client.RewriteReport(context.Background(), id)
		w.mu.Lock()
		if w.took = time.Since(began); err != nil {
			w.due[id] = fmt.Errorf("the report's files are out of date (`masbench report %s` writes them): %w", id, err)
			failed = errors.Join(failed, w.due[id])
		}
	}
	return failed
}

// failure says why a run's files could not be written, or returns "".
func (w *rewriter) failure(id string) (text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.due[id]; err != nil {
		_, text = describe(err)
	}
	return text
}
