package viewer

import (
	"net/http"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/report/page"
)

// analysisOf returns the analysis of the route's run. The caller must not change it.
func (s *Server) analysisOf(r *http.Request) (*report.Analysis, error) {
	run, err := s.experimentOf(r)
	if err != nil {
		return nil, err
	}
	f, err := s.figuresOf(r.Context(), run)
	if err != nil {
		return nil, err
	}
	return f.analysis, nil
}

// scores is the panel beside a review. It has totals alone, and not how the verdict would go if doubted answers were
// right, which would tell whose they are. It is scores.js's Scores.
type scores struct {
	Headline string         `json:"headline"`
	Variants []variantScore `json:"variants"`
	// Unwritten says why the report's files are out of date, if they are to stay so.
	Unwritten string `json:"unwritten"`
}

type variantScore struct {
	Name    string  `json:"name"`
	Rate    float64 `json:"rate"`
	Percent string  `json:"percent"`
}

// reviewScores takes no lock that a decision needs, so none waits for it.
func (s *Server) reviewScores(r *http.Request) (any, error) {
	a, err := s.analysisOf(r)
	if err != nil {
		return nil, err
	}
	short := page.Shortener(a.Run)
	reply := scores{short(a.Verdict.Headline), []variantScore{}, s.rewriter.failure(a.Run.GetId())}
	for _, v := range a.Variants {
		rate := v.Final.Rate.Value
		reply.Variants = append(reply.Variants, variantScore{short(v.Name), rate, figure.Percent(rate)})
	}
	return reply, nil
}
