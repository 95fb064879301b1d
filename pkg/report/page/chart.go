package page

import (
	"math"
	"slices"
	"strconv"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/report/summary"
)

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

// scatter is the chart of quality against cost. The script writes each name beside its dot.
type scatter struct {
	Unit        analysis.CostUnit
	Price, Rate axis
	Dots        []dot
	// Unplotted names the variants that have no dot, since some of their usage is unknown.
	Unplotted []string
}

type dot struct {
	*analysis.Variant
	Number                int
	Hue, Short, X, Amount string
}

func scatterOf(a *analysis.Analysis) scatter {
	var s scatter
	var metered []*analysis.Variant
	for _, variant := range a.Variants {
		if usage := variant.Usage; usage.Complete && (!usage.SelfReported || usage.CostUSD != nil) {
			metered = append(metered, variant)
		} else {
			s.Unplotted = append(s.Unplotted, variant.Name)
		}
	}
	s.Unit = analysis.CostUnitOf(metered...)
	dearest, lowest := 0.0, 0.75
	for _, variant := range metered {
		dearest, lowest = max(dearest, s.Unit.Spent(variant)), min(lowest, variant.Final.Rate.Low)
	}
	if s.Price = axisTo(dearest, figure.Number); s.Unit == analysis.Dollars {
		s.Price.write = func(dollars float64) string { return "$" + figure.Number(dollars) }
	}
	s.Rate.write = figure.Percent
	for _, percent := range chart.Ticks(math.Floor(lowest*100), 100) {
		s.Rate.values = append(s.Rate.values, percent/100)
	}
	short := shortNames(a.Run)
	for i, variant := range metered {
		at := slices.Index(a.Variants, variant)
		s.Dots = append(s.Dots,
			dot{variant, i + 1, hue(at), short[at], s.Price.At(s.Unit.Spent(variant)), s.Unit.Amount(variant, metered...)})
	}
	return s
}

// segment is a part of a variant's bar. Outcome is its class, and what the trial list filters by.
type segment struct {
	Outcome, Name, From, Width string
	Trials                     int
}

// stack is a variant's bar, with a segment for each kind of trial that it had.
type stack struct {
	Variant, Short string
	Segments       []segment
}

func (v view) stacks(split func(*analysis.Variant) []summary.Part) (stacks []stack) {
	for _, variant := range v.Variants {
		bar := stack{Variant: variant.Name, Short: v.shorten(variant.Name)}
		before, all := 0, float64(variant.Trials)
		for _, part := range split(variant) {
			if part.Trials > 0 {
				from, width := length(float64(before)/all), length(float64(part.Trials)/all)
				bar.Segments = append(bar.Segments, segment{part.Key, part.Name, from, width, part.Trials})
				before += part.Trials
			}
		}
		stacks = append(stacks, bar)
	}
	return stacks
}

// ByOutcome splits each variant's trials by outcome.
func (v view) ByOutcome() []stack {
	return v.stacks(func(variant *analysis.Variant) (parts []summary.Part) {
		for _, outcome := range v.Outcomes {
			parts = append(parts, summary.Part{Key: outcome, Name: outcome, Trials: variant.Outcomes[outcome]})
		}
		return parts
	})
}

// ByReply splits each variant's trials by kind of reply.
func (v view) ByReply() []stack {
	return v.stacks(func(variant *analysis.Variant) []summary.Part { return summary.Parts(variant.Replies) })
}

// Parts names the kinds of reply that the trial list filters by.
func (v view) Parts() []summary.Part { return summary.Parts(&analysis.Replies{}) }
