package page

import (
	"html/template"
	"math"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/report/summary"
)

// maxGaps is how many pairs the chart of differences draws. The table has them all.
const maxGaps = 8

// view is what the templates show.
type view struct {
	*analysis.Analysis
	Frame        Frame
	Style        template.CSS
	Scope, Spent string
	Created      string
	Tables       summary.Tables
	Outcomes     []string
	// Holds is set if the page lacks some of the run's transcripts.
	Holds *holdings
	// shorten is for the places where a long name would crowd out the figures.
	shorten func(string) string

	// The axes of the charts.
	Rate, Gap, Time axis
	Gaps            []analysis.Pair
	Scatter         scatter
}

type holdings struct{ Listed, Transcripts int }

func viewOf(a *analysis.Analysis) view {
	v := view{
		Analysis: a, Scope: summary.Scope(a), Spent: summary.Spent(a), Tables: summary.TablesOf(a),
		Outcomes: summary.OutcomesSeen(a),
		Created:  figure.Time(time.Unix(0, a.Run.GetCreatedUnixNanos())),
		Rate:     axis{[]float64{0, 0.25, 0.5, 0.75, 1}, figure.Percent},
		Gaps:     a.Pairs[:min(len(a.Pairs), maxGaps)],
		Scatter:  scatterOf(a), shorten: Shortener(a.Run),
	}
	t := &v.Tables
	for _, row := range slices.Concat(t.Success.Rows, t.Pairs.Rows, t.Spending.Rows, t.Critic.Rows, t.Roles.Rows,
		t.Grading.Rows, t.Faithfulness.Rows, t.Questions.Rows) {
		row[0] = v.shorten(row[0])
	}
	for i, name := range t.Tags.Header {
		t.Tags.Header[i] = v.shorten(name)
	}
	var reach, slowest float64
	for _, pair := range v.Gaps {
		reach = max(reach, pair.Difference.High, pair.Difference.Value, -pair.Difference.Low)
	}
	for _, variant := range a.Variants {
		if timing := variant.Seconds; timing != nil {
			slowest = max(slowest, timing.P95, timing.Mean)
		}
	}
	reach = max(math.Ceil(reach*10)/10, 0.1)
	v.Gap = axis{[]float64{-reach, -reach / 2, 0, reach / 2, reach}, figure.Signed}
	v.Time = axisTo(slowest, figure.Seconds)
	return v
}

// Short gives the variants their short names in a text.
func (v view) Short(text string) string { return v.shorten(text) }

// entrant is a variant on the first screen. It has no figures until some task is compared.
type entrant struct{ Name, Description, Hue, Right, Wrong, Price string }

// Entrants says what each variant is, how often it was right and what a question costs.
func (v view) Entrants() []entrant {
	entrants := make([]entrant, len(v.Run.GetVariants()))
	for i, variant := range v.Run.GetVariants() {
		entrants[i] = entrant{Name: variant.GetName(), Description: analysis.Description(v.Run, variant), Hue: hue(i)}
	}
	for i, variant := range v.Variants {
		entrants[i].Right = figure.Percent(variant.Final.Rate.Value)
		if v.DeclinesOrAsks() {
			entrants[i].Wrong = figure.Percent(variant.Replies.WrongRate.Value)
		}
		if variant.Usage.CostUSD != nil && v.Scatter.Unit == analysis.Dollars {
			entrants[i].Price = variant.Usage.Marked(analysis.Dollars.Amount(variant, v.Variants...))
		}
	}
	return entrants
}

func functions() template.FuncMap {
	return template.FuncMap{
		"percent": figure.Percent, "signed": figure.Signed, "seconds": figure.Seconds,
		"count": textfmt.Count[int], "plural": textfmt.Plural[int], "list": figure.List,
		"task": figure.Tasks, "tasks": func(ids []string) string { return figure.Tasks(ids...) },
		"hue": hue, "link": link, "plain": plainTable, "weights": summary.WeightNotes, "own": Own, "prose": prose,
	}
}
