package viewer

import (
	"io"
	"net/http"
	"net/url"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/page"
	"github.com/masbench/masbench/proto/pb"
)

// serveRun replies with an experiment's report, or with the screen of a question.
func (s *Server) serveRun(w http.ResponseWriter, r *http.Request) {
	run, err := s.run(r)
	s.reply(w, err, func(html io.Writer) error {
		if run.Kind != pb.KindExperiment {
			shown, err := s.questionScreen(r.Context(), run)
			if err != nil {
				return err
			}
			return s.render(html, shown)
		}
		f, err := s.figuresOf(r.Context(), run)
		if err != nil {
			return err
		}
		// The page has a policy of its own.
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		return page.Frame{}.Write(html, f.analysis.Analysis)
	})
}

// runProgress reads one row, and leaves the figures for the page to ask for.
func (s *Server) runProgress(r *http.Request) (any, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	reply := news{Version: versionOf(run), Runs: []progress{progressOf(run)}}
	if last := s.figures.entry(run.ID).last.Load(); last != nil && !last.fresh.stale(run) {
		reply.Version = versionOf(last.fresh.of)
	}
	return reply, nil
}

// trialsLink returns the fragment that shows a variant's trials of a task in a report.
func trialsLink(task *pb.Task, variant *analysis.Variant) string {
	return "#" + url.Values{"task": {task.GetId()}, "variant": {variant.Name}}.Encode()
}
