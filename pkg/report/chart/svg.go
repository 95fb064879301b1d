package chart

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

// Sizes are in the SVG's own units.
const (
	width      = 480.0
	top        = 28.0
	barPitch   = 26.0
	plotHeight = 180.0
	// letter is the width of a wide letter, which sets the space that labels get.
	letter = 7.2
)

// colors stand out on a light and on a dark background.
var colors = [maxSlices]string{"#3b7ddd", "#d9730d", "#12997f", "#a560e0", "#d6457a", "#8a8f2a", "#1cb0d4", "#a87856"}

// SVG draws a result as a kind of chart from pb.Charts, or if it cannot be one, as another that says why. It returns ""
// for the kind "table", and when there is nothing to draw. The SVG has no script or style, and its text takes the
// colour of the page around it.
func SVG(kind string, result *pb.Table) string {
	var c canvas
	kind, why := fit(kind, result)
	height, words := c.draw(kind, result)
	if height == 0 {
		return ""
	}
	if why != "" {
		c.text(0, height+14, "start", why)
		height, words = height+20, words+". "+why
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" role="img" aria-label="%s" `+
		`font-family="system-ui,sans-serif" font-size="12" fill="currentColor">%s</svg>`, width, height, escape(words), &c)
}

// draw returns the height, which is 0 if nothing was drawn, and words for someone who cannot see the chart.
func (c *canvas) draw(kind string, result *pb.Table) (height float64, words string) {
	draw, most := c.bars, maxBars
	switch kind {
	case pb.ChartTable:
		return 0, ""
	case pb.ChartNumber:
		return c.headlines(headlines(result))
	case pb.ChartLine:
		draw, most = c.lines, maxPoints
	case pb.ChartPie:
		draw = c.pie
	}
	p, ok := read(result, most)
	if !ok {
		return 0, ""
	}
	c.text(0, 14, "start", textfmt.Clip(p.caption(), 66))
	if words = "Chart of " + p.caption(); kind == pb.ChartPie {
		words += ": " + p.shares()
	}
	return draw(p), words
}

type canvas struct{ strings.Builder }

// escape also replaces the two characters that XML forbids and a clean line may hold.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if r == 0xFFFE || r == 0xFFFF {
			return '\uFFFD'
		}
		return r
	}, text))
}

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, escape(text))
}

func (c *canvas) large(y, size float64, text string) {
	fmt.Fprintf(c, `<text y="%.1f" font-size="%.0f" font-weight="600">%s</text>`, y, size, escape(text))
}

func (c *canvas) rule(x1, y1, x2, y2 float64) {
	fmt.Fprintf(c, `<path d="M%.1f %.1fL%.1f %.1f" stroke="currentColor" opacity=".2"/>`, x1, y1, x2, y2)
}

func (c *canvas) box(x, y, w, h float64, color string) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="2" fill="%s"/>`, x, y, w, h, color)
}

// bars draws horizontal bars, so that long labels fit. It returns the height.
func (c *canvas) bars(p plot) float64 {
	const labelColumns = 24
	left, right := 0.0, width
	for _, point := range p.points {
		left = max(left, letter*float64(min(terminal.Width(point.label()), labelColumns))+8)
		right = min(right, width-letter*float64(len(number(point.value)))-8)
	}
	low, high := p.span()
	x := func(value float64) float64 { return left + (value-low)/(high-low)*(right-left) }
	y := top
	for _, point := range p.points {
		value := point.value
		if math.IsNaN(value) {
			value = 0
		}
		c.text(left-8, y+16, "end", textfmt.Clip(point.label(), labelColumns))
		c.box(x(min(value, 0)), y+3, math.Abs(x(value)-x(0)), barPitch-7, colors[0])
		c.text(x(max(value, 0))+6, y+16, "start", number(point.value))
		y += barPitch
	}
	c.rule(x(0), top, x(0), y)
	return y + 4
}

// lines draws each series over evenly spaced steps. It returns the height.
func (c *canvas) lines(p plot) float64 {
	const stepLabels, stepColumns, bottom = 4, 14, top + plotHeight
	ticks := Ticks(p.span())
	low, high := ticks[0], ticks[len(ticks)-1]
	y := func(value float64) float64 { return bottom - (value-low)/(high-low)*plotHeight }
	left := 0.0
	for _, tick := range ticks {
		left = max(left, letter*float64(len(number(tick)))+8)
	}
	for _, tick := range ticks {
		c.rule(left, y(tick), width, y(tick))
		c.text(left-8, y(tick)+4, "end", number(tick))
	}
	steps, lines := p.lines()
	inset := letter * stepColumns / 2
	x := func(step int) float64 {
		if len(steps) == 1 {
			return (left + width) / 2
		}
		return left + inset/2 + float64(step)/float64(len(steps)-1)*(width-left-1.5*inset)
	}
	for step := 0; step < len(steps); step += (len(steps) + stepLabels - 1) / stepLabels {
		c.text(x(step), bottom+18, "middle", textfmt.Clip(steps[step], stepColumns))
	}
	height := bottom + 26
	for i, line := range lines {
		c.series(line.values, x, y, colors[i])
		if line.name != "" {
			c.box(left, height+3, 10, 10, colors[i])
			c.text(left+16, height+12, "start", textfmt.Clip(line.name, 50))
			height += 18
		}
	}
	return height
}

// series breaks its line where a value is missing.
func (c *canvas) series(values []float64, x func(int) float64, y func(float64) float64, color string) {
	const fewPoints = 40
	var path, dots strings.Builder
	pen := 'M'
	for step, value := range values {
		if math.IsNaN(value) {
			pen = 'M'
			continue
		}
		fmt.Fprintf(&path, "%c%.1f %.1f", pen, x(step), y(value))
		if pen == 'M' || len(values) <= fewPoints {
			fmt.Fprintf(&dots, `<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`, x(step), y(value), color)
		}
		pen = 'L'
	}
	fmt.Fprintf(c, `<path d="%s" fill="none" stroke="%s" stroke-width="2" stroke-linejoin="round"/>%s`,
		&path, color, &dots)
}
