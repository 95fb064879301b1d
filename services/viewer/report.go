package viewer

import (
	"encoding/json"
	"html/template"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/page"
	"github.com/masbench/masbench/proto/pb"
)

// reportScript gives the report's own script its trials from this server.
const reportScript = `import { connect } from "../../assets/served.js";
source = connect(redraw);`

// reportView is what the viewer adds to a report.
type reportView struct {
	Progress progress
	Version  string
}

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
		frame, err := s.frameOf(screen{Name: "report", Run: run.ID, Data: reportView{progressOf(run), versionOf(f.fresh.of)}})
		if err != nil {
			return err
		}
		w.Header().Set("Content-Security-Policy", frame.Policy()+"; frame-ancestors 'none'")
		return frame.Write(html, f.analysis.Analysis)
	})
}

// frameOf puts the shared layout's parts around a report.
func (s *Server) frameOf(shown screen) (page.Frame, error) {
	shown.Root = s.root
	frame := page.Frame{Script: reportScript, Sources: "'self'", Review: "review"}
	for name, part := range map[string]*template.HTML{"head": &frame.Head, "report.html": &frame.Top} {
		var html strings.Builder
		if err := templates().ExecuteTemplate(&html, name, shown); err != nil {
			return frame, err
		}
		*part = template.HTML(html.String()) //nolint:gosec // A template has escaped it.
	}
	return frame, nil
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

// trialsWanted has the arguments of the script's Source.trials.
type trialsWanted struct {
	Filter page.Filter `json:"filter"`
	From   int         `json:"from"`
	Limit  int         `json:"limit"`
}

func (s *Server) listTrials(r *http.Request, in trialsWanted) (any, error) {
	f, err := s.shownFigures(r)
	if err != nil {
		return nil, err
	}
	return f.index.Find(in.Filter, in.From, in.Limit), nil
}

// openTrial replies with null if the run has no such trial, or not yet.
func (s *Server) openTrial(r *http.Request) (any, error) {
	none := json.RawMessage("null")
	f, err := s.shownFigures(r)
	seq, bad := strconv.ParseInt(r.PathValue("seq"), 10, 32)
	if err != nil || bad != nil {
		return none, err
	}
	trial, err := s.client.Trial(r.Context(), f.Run.GetId(), int32(seq))
	if usererr.Is(err) {
		return none, nil
	} else if err != nil {
		return nil, err
	}
	opened, err := page.TrialJSON(f.Run, f.Tasks[trial.GetTask()], f.Briefs, trial)
	return json.RawMessage(opened), err
}
