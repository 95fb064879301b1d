package page

import (
	"html/template"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/report/summary"
	"github.com/masbench/masbench/pkg/report/terminal"
)

const (
	// hues is the number of colours that page.css has for variants.
	hues = 8
	// maxGaps is how many pairs the chart of differences draws. The table has them all.
	maxGaps = 8
)

// view is what page.html shows.
type view struct {
	*analysis.Analysis
	Style            template.CSS
	Policy           string
	Scope, Spent     string
	Created          string
	Tables           summary.Tables
	Outcomes         []string
	Listed, Embedded int

	// The axes of the charts.
	Rate, Gap, Price, Time axis
	CostUnit               analysis.CostUnit
	Gaps                   []analysis.Pair
	Dots                   []dot
	// Unplotted names the variants that have no dot, since some of their usage is unknown.
	Unplotted []string
}

func viewOf(a *analysis.Analysis) view {
	v := view{
		Analysis: a, Scope: summary.Scope(a), Spent: summary.Spent(a), Tables: summary.TablesOf(a),
		Outcomes: summary.OutcomesSeen(a),
		Created:  figure.Time(time.Unix(0, a.Run.GetCreatedUnixNanos())),
		Rate:     axis{[]float64{0, 0.25, 0.5, 0.75, 1}, figure.Percent},
		Gaps:     a.Pairs[:min(len(a.Pairs), maxGaps)],
	}
	var reach, price, slowest float64
	for _, pair := range v.Gaps {
		reach = max(reach, pair.Difference.High, pair.Difference.Value, -pair.Difference.Low)
	}
	var metered []*analysis.Variant
	for _, variant := range a.Variants {
		if timing := variant.Seconds; timing != nil {
			slowest = max(slowest, timing.P95, timing.Mean)
		}
		if variant.Usage.Complete {
			metered = append(metered, variant)
		} else {
			v.Unplotted = append(v.Unplotted, variant.Name)
		}
	}
	v.CostUnit = analysis.CostUnitOf(metered...)
	for _, variant := range metered {
		price = max(price, v.CostUnit.Spent(variant))
	}
	reach = max(math.Ceil(reach*10)/10, 0.1)
	v.Gap = axis{[]float64{-reach, -reach / 2, 0, reach / 2, reach}, figure.Signed}
	v.Time = axisTo(slowest, figure.Seconds)
	if v.Price = axisTo(price, figure.Number); v.CostUnit == analysis.Dollars {
		v.Price.write = func(dollars float64) string { return "$" + figure.Number(dollars) }
	}
	v.Dots = dots(metered, v.CostUnit, v.Price)
	for i := range v.Dots {
		v.Dots[i].Index = slices.Index(a.Variants, v.Dots[i].Variant)
	}
	return v
}

// axis maps values to shares of a chart's length. Charts are laid out in percentages, so they stretch with the
// page while their text keeps its size.
type axis struct {
	values []float64
	write  func(float64) string
}

func axisTo(high float64, write func(float64) string) axis {
	if high <= 0 {
		high = 1
	}
	return axis{chart.Ticks(0, high), write}
}

func (a axis) share(value float64) float64 {
	return (value - a.values[0]) / (a.values[len(a.values)-1] - a.values[0])
}

// At returns a value's place from the left.
func (a axis) At(value float64) string { return length(a.share(value)) }

// Up returns a value's place on an axis that points up.
func (a axis) Up(value float64) string { return length(1 - a.share(value)) }

type tick struct{ At, Up, Label string }

// Ticks returns the marks along the axis.
func (a axis) Ticks() []tick {
	ticks := make([]tick, len(a.values))
	for i, value := range a.values {
		ticks[i] = tick{a.At(value), a.Up(value), a.write(value)}
	}
	return ticks
}

func length(share float64) string { return strconv.FormatFloat(share*100, 'f', 2, 64) + "%" }

// dot is a variant in the chart of quality against cost.
type dot struct {
	*analysis.Variant
	// Index is the variant's place in the run, which gives its colour.
	Index            int
	Label, X, LabelY string
	// Left puts the label on the dot's left.
	Left bool
}

// dots moves a label down, or up near the floor, until it is clear of the dots and of the labels before it.
func dots(variants []*analysis.Variant, unit analysis.CostUnit, price axis) []dot {
	const lineHeight, letterWidth, labelColumns = 0.08, 0.02, 26
	type box struct{ from, to, y float64 }
	var taken []box
	for _, variant := range variants {
		x := price.share(unit.Spent(variant))
		taken = append(taken, box{x, x, 1 - variant.Final.Rate.Value})
	}
	placed := make([]dot, len(variants))
	for i, variant := range variants {
		name := textfmt.Clip(variant.Name, labelColumns)
		x, width := price.share(unit.Spent(variant)), letterWidth*float64(terminal.Width(name)+2)
		label, left, step := box{x, x + width, 1 - variant.Final.Rate.Value}, x > 0.5, lineHeight
		if left {
			label.from, label.to = x-width, x
		}
		if label.y > 0.5 {
			step = -step
		}
		for slices.ContainsFunc(taken, func(b box) bool {
			return b.from < label.to && label.from < b.to && math.Abs(b.y-label.y) < lineHeight*0.99
		}) {
			label.y += step
		}
		taken = append(taken, label)
		placed[i] = dot{Variant: variant, Label: name, X: length(x), LabelY: length(label.y), Left: left}
	}
	return placed
}

// segment is one outcome's part of a variant's bar.
type segment struct {
	Outcome, From, Width string
	Trials               int
}

// Segments splits a variant's trials by outcome.
func (v view) Segments(variant *analysis.Variant) []segment {
	var segments []segment
	before, all := 0, float64(variant.Trials)
	for _, outcome := range v.Outcomes {
		if trials := variant.Outcomes[outcome]; trials > 0 {
			segments = append(segments, segment{outcome, length(float64(before) / all), length(float64(trials) / all), trials})
			before += trials
		}
	}
	return segments
}

func functions() template.FuncMap {
	return template.FuncMap{
		"percent": figure.Percent, "signed": figure.Signed, "seconds": figure.Seconds, "p": figure.P,
		"count": textfmt.Count[int], "plural": textfmt.Plural[int], "list": figure.List, "describe": analysis.Description,
		"task": figure.Tasks, "tasks": func(ids []string) string { return figure.Tasks(ids...) },
		"hue": func(variant int) string { return "hue" + strconv.Itoa(variant%hues) },
	}
}
