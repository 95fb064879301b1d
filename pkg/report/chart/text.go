package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

const (
	barColumns   = 40
	labelColumns = 24
	// sparkColumns is the longest series that fits on a line.
	sparkColumns = 72
)

// Text is SVG for a terminal of 80 columns. A line chart has a bar for each row, or with more rows than that allows,
// a sparkline for each series.
func Text(kind string, result *pb.Table) string {
	kind, why := fit(kind, result)
	drawn := text(kind, result)
	if drawn != "" && why != "" {
		drawn += why + "\n"
	}
	return drawn
}

func text(kind string, result *pb.Table) string {
	draw, most := plot.textBars, maxBars
	switch {
	case kind == pb.ChartTable:
		return ""
	case kind == pb.ChartNumber:
		return textHeadlines(headlines(result))
	case kind == pb.ChartPie:
		draw = plot.textPie
	case kind == pb.ChartLine && len(result.GetRows()) > maxBars:
		draw, most = plot.sparklines, maxPoints
	}
	p, ok := read(result, most)
	if !ok {
		return ""
	}
	return textfmt.Clip(p.caption(), 80) + "\n" + draw(p)
}

// widestLabel returns the columns that the longest label takes, once it is clipped.
func (p plot) widestLabel() (widest int) {
	for _, point := range p.points {
		widest = max(widest, terminal.Width(textfmt.Clip(point.label(), labelColumns)))
	}
	return widest
}

func (p plot) textBars() string {
	low, high := p.span()
	column := func(value float64) int { return int(math.Round((value - low) / (high - low) * barColumns)) }
	widest := p.widestLabel()
	var out strings.Builder
	for _, point := range p.points {
		from, to := column(0), column(0)
		if !math.IsNaN(point.value) {
			from, to = column(min(point.value, 0)), column(max(point.value, 0))
		}
		out.WriteString(padded(textfmt.Clip(point.label(), labelColumns), widest+1+from))
		out.WriteString(strings.Repeat("█", to-from) + " " + number(point.value) + "\n")
	}
	return out.String()
}

// sparklines shows the mean of neighbouring steps where a series is longer than a line.
func (p plot) sparklines() string {
	levels := []rune("▁▂▃▄▅▆▇█")
	low, high := p.span()
	steps, lines := p.lines()
	var out strings.Builder
	for _, line := range lines {
		if line.name != "" {
			out.WriteString(textfmt.Clip(line.name, sparkColumns) + "\n")
		}
		for chunk := range slices.Chunk(line.values, (len(steps)+sparkColumns-1)/sparkColumns) {
			var sum, count float64
			for _, value := range chunk {
				if !math.IsNaN(value) {
					sum, count = sum+value, count+1
				}
			}
			if count == 0 {
				out.WriteByte(' ')
			} else {
				out.WriteRune(levels[int(math.Round((sum/count-low)/(high-low)*float64(len(levels)-1)))])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteString(textfmt.Clip(steps[0], labelColumns) + " to " + textfmt.Clip(steps[len(steps)-1], labelColumns))
	return out.String() + "; ▁ is " + number(low) + ", █ is " + number(high) + "\n"
}
