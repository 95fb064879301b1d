package viewer

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/page"
	"github.com/masbench/masbench/proto/pb"
)

// keptTrials bounds the memory of runs that nobody is looking at: a trial takes about 1 KB. Two runs are always kept,
// for a comparison.
const keptTrials, keptRuns = 200_000, 16

// figures is a run as it stood at one moment. It does not change.
type figures struct {
	report.Source
	analysis *report.Analysis
	index    *page.Index
	// digests has every stored trial, in the order of their seqs.
	digests []*pb.Digest
	fresh   freshness
}

// figureCache keeps the figures of the runs that were last looked at.
type figureCache struct {
	mu sync.Mutex
	// runs has the one that was last asked for first.
	runs []*cachedRun
}

type cachedRun struct {
	id string
	// reading is held while the next figures are made.
	reading sync.Mutex
	last    atomic.Pointer[figures]
}

func (c *figureCache) entry(id string) *cachedRun {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := &cachedRun{id: id}
	if at := slices.IndexFunc(c.runs, func(run *cachedRun) bool { return run.id == id }); at >= 0 {
		wanted = c.runs[at]
		c.runs = slices.Delete(c.runs, at, at+1)
	}
	c.runs = slices.Insert(c.runs, 0, wanted)
	trials := 0
	for i, run := range c.runs {
		if last := run.last.Load(); last != nil {
			trials += len(last.digests)
		}
		if i >= 2 && trials > keptTrials || i == keptRuns {
			c.runs = slices.Delete(c.runs, i, len(c.runs))
			break
		}
	}
	return wanted
}

// figuresOf returns a run's figures. Those of a run that is going may be some seconds old.
func (s *Server) figuresOf(ctx context.Context, run experiment.Status) (*figures, error) {
	entry := s.figures.entry(run.ID)
	if last := entry.last.Load(); last != nil && !last.fresh.stale(run) {
		return last, nil
	}
	entry.reading.Lock()
	defer entry.reading.Unlock()
	// Another request may have read the run meanwhile, at a later status than this one's.
	run, err := s.client.Status(ctx, run.ID)
	last := entry.last.Load()
	if err != nil || last != nil && !last.fresh.stale(run) {
		return last, err
	}
	next, err := readFigures(ctx, s.client, run, last)
	if err == nil {
		entry.last.Store(next)
	}
	return next, err
}

// shownFigures returns the figures that a page of the route's run was last made from, unless the run has been revised
// since. It waits for no refresh.
func (s *Server) shownFigures(r *http.Request) (*figures, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	if last := s.figures.entry(run.ID).last.Load(); last != nil && last.fresh.of.Revision == run.Revision {
		return last, nil
	}
	return s.figuresOf(r.Context(), run)
}

// readFigures reads only the trials that last lacks, unless it is nil or the run has been revised since. If the run is
// revised while it reads, the figures are stale at once, since they bear the status from before.
func readFigures(ctx context.Context, client *experiment.Client, run experiment.Status, last *figures) (
	_ *figures, err error,
) {
	began, f := time.Now(), &figures{}
	if last != nil && last.fresh.of.Revision == run.Revision {
		f.Source, f.digests = last.Source, last.digests
		f.State, err = client.State(ctx, run.ID)
	} else {
		f.Source, err = client.Source(ctx, run.ID, experiment.Selection{})
	}
	if err != nil {
		return nil, err
	}
	more, err := client.Digests(ctx, run.ID, gapsIn(f.digests))
	if err != nil {
		return nil, err
	}
	if len(f.digests) == 0 {
		began = time.Now() // No refresh will read so much.
	}
	f.digests = slices.Concat(f.digests, more)
	slices.SortFunc(f.digests, func(a, b *pb.Digest) int { return cmp.Compare(a.GetSeq(), b.GetSeq()) })
	if f.analysis, err = report.AnalyzeDigests(f.Source, f.digests); err != nil {
		return nil, err
	}
	f.index = page.NewIndex(f.Run, f.digests)
	f.fresh = freshAfter(run, time.Since(began))
	return f, nil
}

// gapsIn returns the seqs that sorted digests lack.
func gapsIn(digests []*pb.Digest) (gaps []experiment.Gap) {
	var next int32
	for _, d := range digests {
		if d.GetSeq() > next {
			gaps = append(gaps, experiment.Gap{From: next, To: d.GetSeq()})
		}
		next = d.GetSeq() + 1
	}
	return append(gaps, experiment.Gap{From: next, To: math.MaxInt32})
}
