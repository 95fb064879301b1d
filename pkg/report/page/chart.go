package page

import (
	"math"
	"slices"
	"strconv"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/figure"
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
		if variant.Usage.Complete {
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
