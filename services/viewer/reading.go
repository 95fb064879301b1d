package viewer

import (
	"context"
	"net/http"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report/diff"
)

// reading is a run whose summaries are being read, for all tabs. It is used under Server.changing.
type reading struct {
	*experiment.Reading
	// of is the run's status when the summaries were put in order, with its revision raised by each mark since.
	of experiment.Status
}

// readingOf returns the route's run. With current, it puts the summaries in order again if something else has changed
// the run. The caller holds Server.changing.
func (s *Server) readingOf(r *http.Request, current bool) (*reading, error) {
	run, err := s.experimentOf(r)
	if err != nil {
		return nil, err
	}
	if v := s.readings[run.ID]; v == nil || current && versionOf(v.of) != versionOf(run) {
		f, err := s.figuresOf(r.Context(), run)
		if err != nil {
			return nil, err
		}
		s.readings[run.ID] = &reading{s.client.Reading(r.Context(), f.analysis, f.digests), f.fresh.of}
	}
	return s.readings[run.ID], nil
}

// summaryView is what summary.html shows. It names no variant, and gives no variant's share: one that moved at each
// mark would tell whose summary had been read.
type summaryView struct {
	// Unread is nil once every summary has a mark.
	*experiment.Unread
	Rows               grid
	Read, Skipped, All int
}

func (v *reading) next(ctx context.Context) (view summaryView, err error) {
	if view.Unread, err = v.Next(ctx); view.Unread != nil {
		view.Rows = gridOf(diff.Whole(view.Table), "")
	}
	view.Read, view.Skipped, view.All = v.Progress()
	return view, err
}

func (s *Server) readingScreen(r *http.Request) (screen, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	v, err := s.readingOf(r, true)
	if err != nil {
		return screen{}, err
	}
	view, err := v.next(r.Context())
	return screen{Name: "reading", Title: "Summaries", Run: v.of.ID, Data: view}, err
}

// newMark has the arguments of experiment.Reading.Mark.
type newMark struct {
	Place         int
	Key, From, To string
}

// marked is the reply to a mark. It is reading.js's Marked.
type marked struct {
	// Stale is set if nothing was changed, since the summary or its mark had been.
	Stale bool `json:"stale"`
	// HTML shows the next summary.
	HTML      string `json:"html"`
	Unwritten string `json:"unwritten"`
}

func (s *Server) mark(r *http.Request, in newMark) (any, error) {
	v, err := s.readingOf(r, false)
	if err != nil {
		return nil, err
	}
	changed, err := v.Mark(r.Context(), in.Place, in.Key, in.From, in.To)
	if err != nil {
		return nil, err
	} else if changed {
		v.of.Revision++
		s.rewriter.later(s.client, v.of.ID)
	}
	view, err := v.next(r.Context())
	if err != nil {
		return nil, err
	}
	html, err := fragment("summary.html", view)
	return marked{!changed, html, s.rewriter.failure(v.of.ID)}, err
}
