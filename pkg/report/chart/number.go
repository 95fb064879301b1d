package chart

import (
	"math"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// maxHeadlines is the most columns that are drawn as numbers. A wider row is best read in its table.
	maxHeadlines = 4
	// exactColumns is the longest number that is not rounded.
	exactColumns    = 16
	headlineColumns = 32
)

// headline is a cell to be shown large, under its column's name.
type headline struct{ name, value string }

// headlines reads a result's only row. It returns nil if that cannot be drawn.
func headlines(result *pb.Table) (all []headline) {
	columns, cells := result.GetColumns(), result.GetRows()[0].GetCells()
	if len(cells) != len(columns) || len(cells) > maxHeadlines {
		return nil
	}
	for i, column := range columns {
		text := labelsOf(cells, []int{i})[0]
		if value := valueOf(cells[i], column); len(text) > exactColumns && strings.Contains(text, ".") && !math.IsNaN(value) {
			text = number(value)
		}
		all = append(all,
			headline{textfmt.Clip(textfmt.Line(column.GetName()), headlineColumns), textfmt.Clip(text, headlineColumns)})
	}
	return all
}

// headlines draws each value as large as fits. It returns the height, and the same in words.
func (c *canvas) headlines(all []headline) (height float64, words string) {
	const largestSize = 44
	var parts []string
	for _, h := range all {
		size := min(largestSize, width/float64(max(terminal.Width(h.value), 1)))
		c.text(0, height+14, "start", h.name)
		c.large(height+18+size, size, h.value)
		height, parts = height+size+32, append(parts, h.name+": "+h.value)
	}
	return height, strings.Join(parts, "; ")
}

// textHeadlines draws the values in a box.
func textHeadlines(all []headline) string {
	if len(all) == 0 {
		return ""
	}
	widest := 0
	for _, h := range all {
		widest = max(widest, terminal.Width(h.name), terminal.Width(h.value))
	}
	rule := strings.Repeat("─", widest+2)
	var boxes []string
	for _, h := range all {
		boxes = append(boxes, "│ "+padded(h.name, widest)+" │\n│ "+padded(h.value, widest)+" │\n")
	}
	return "┌" + rule + "┐\n" + strings.Join(boxes, "├"+rule+"┤\n") + "└" + rule + "┘\n"
}
