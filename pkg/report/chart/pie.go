package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/report/terminal"
)

// slice is a row's part of a pie. It starts at from, in turns clockwise from the top.
type slice struct {
	point
	from, share float64
}

func (s slice) amount() string {
	if math.IsNaN(s.value) {
		return number(s.value)
	}
	return number(s.value) + " (" + figure.Percent(s.share) + ")"
}

// total adds up the values that are above zero.
func (p plot) total() (sum float64) {
	for _, point := range p.points {
		if point.value > 0 {
			sum += point.value
		}
	}
	return sum
}

// slices keeps the order of the rows. A row with no value has no share.
func (p plot) slices() (all []slice) {
	from, total := 0.0, p.total()
	for _, point := range p.points {
		s := slice{point: point, from: from}
		if point.value > 0 {
			s.share = point.value / total
		}
		all, from = append(all, s), from+s.share
	}
	return all
}

// shares says in words what a pie shows.
func (p plot) shares() string {
	var parts []string
	for _, s := range p.slices() {
		parts = append(parts, textfmt.Clip(s.label(), labelColumns)+" "+s.amount())
	}
	return strings.Join(parts, "; ")
}

// pie draws the slices with their key. Each slice with room for it has its share beside it, so that colour is not all
// that tells them apart. It returns the height.
func (c *canvas) pie(p plot) float64 {
	const radius, rim, gap, keyPitch, labelled = 72.0, 20.0, 1.5, 22.0, 0.05
	const centreX, centreY = radius + 2*rim, top + radius + rim + 6
	const keyLeft = 2*centreX + 4
	at := func(turn, distance float64) (x, y float64) {
		return centreX + distance*math.Sin(2*math.Pi*turn), centreY - distance*math.Cos(2*math.Pi*turn)
	}
	all := p.slices()
	y := centreY - keyPitch*float64(len(all))/2
	for i, s := range all {
		middle := s.from + s.share/2
		if s.share > 0 {
			// Two arcs, since one cannot be a whole circle.
			x0, y0 := at(s.from, radius)
			x1, y1 := at(middle, radius)
			x2, y2 := at(s.from+s.share, radius)
			tipX, tipY := at(middle, gap)
			fmt.Fprintf(c, `<path d="M%.1f %.1fL%.2f %.2fA%[5]g %[5]g 0 0 1 %.2f %.2fA%[5]g %[5]g 0 0 1 %.2[8]f %.2fZ" `+
				`transform="translate(%.1f %.1f)" fill="%s"/>`,
				centreX, centreY, x0, y0, radius, x1, y1, x2, y2, tipX-centreX, tipY-centreY, colors[i])
		}
		if s.share >= labelled {
			x, y := at(middle, radius+rim)
			c.text(x, y+4, "middle", figure.Percent(s.share))
		}
		c.box(keyLeft, y+6, 10, 10, colors[i])
		c.text(keyLeft+16, y+15, "start", textfmt.Clip(s.label(), int(math.Floor((width-keyLeft-16)/letter))-len(s.amount())))
		c.text(width, y+15, "end", s.amount())
		y += keyPitch
	}
	return centreY + radius + rim + 10
}

// textPie draws a disc, with a pattern for each slice, and the key beside it.
func (p plot) textPie() string {
	const lines, columns = 11, 22
	patterns, all := []rune("█░▓▒#+o:"), p.slices()
	widest := p.widestLabel()
	var out strings.Builder
	for line := range lines {
		disc := slices.Repeat([]rune{' '}, columns)
		for column := range disc {
			x, y := (float64(column)+0.5)*2/columns-1, 1-(float64(line)+0.5)*2/lines
			turn := math.Mod(math.Atan2(x, y)/(2*math.Pi)+1, 1)
			for i, s := range all {
				if x*x+y*y <= 1 && s.share > 0 && turn >= s.from {
					disc[column] = patterns[i]
				}
			}
		}
		text := string(disc)
		if i := line - (lines-len(all))/2; i >= 0 && i < len(all) {
			text += fmt.Sprintf("   %[1]c%[1]c %s  %s", patterns[i], padded(textfmt.Clip(all[i].label(), labelColumns), widest),
				all[i].amount())
		}
		out.WriteString(strings.TrimRight(text, " ") + "\n")
	}
	return out.String()
}

func padded(text string, columns int) string {
	return text + strings.Repeat(" ", columns-terminal.Width(text))
}
