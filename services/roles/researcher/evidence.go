package researcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/search"
)

const (
	// evidenceBytes is the most retrieved text that a prompt, and so a blackboard, holds.
	evidenceBytes   = 60 << 10
	passagesPerPage = 3
	longestPassage  = 1000
	longestTitle    = 120
)

// evidence is what the searches have found. The model is shown all of it, and quotations are checked against it.
type evidence struct {
	// URLs are the sources in order of first appearance. A source's number is its place here, from 1.
	URLs     []string
	Passages []passage
}

type passage struct {
	Source      int
	Title, Text string
	// Rank is lower for a better match within its search.
	Rank int
}

// entry keeps the title on a line of its own, or models quote it as part of the text.
func (p passage) entry() string { return fmt.Sprintf("[%d] %s\n> %s\n", p.Source, p.Title, p.Text) }

// evidenceLimit returns the bytes of evidence that fit a model's context beside the instructions, a report and its
// second try.
func evidenceLimit(contextTokens, outputTokens int32) int {
	if contextTokens == 0 {
		return evidenceBytes
	}
	const instructionTokens, bytesPerToken = 1500, 3
	return min(evidenceBytes, bytesPerToken*int(max(contextTokens-2*outputTokens-instructionTokens, contextTokens/4)))
}

// shorten makes retrieved text one line, so that it cannot pass for another part of the prompt, and bounds its bytes.
func shorten(text string, columns int) string {
	return textfmt.Clip(textfmt.Line(strings.ToValidUTF8(textfmt.ClipBytes(text, 4*columns, ""), "")), columns)
}

// add takes in one search's results, and returns their numbers.
func (e *evidence) add(results []search.Result, limit int) (numbers []int) {
	for place, result := range results {
		if !slices.Contains(e.URLs, result.URL) {
			e.URLs = append(e.URLs, result.URL)
		}
		number := slices.Index(e.URLs, result.URL) + 1
		numbers = append(numbers, number)
		for i, text := range result.Passages[:min(len(result.Passages), passagesPerPage)] {
			p := passage{number, shorten(result.Title, longestTitle), shorten(text, longestPassage), place + 2*i}
			known := slices.IndexFunc(e.Passages, func(old passage) bool { return old.Source == number && old.Text == p.Text })
			if known >= 0 {
				e.Passages[known].Rank = min(e.Passages[known].Rank, p.Rank)
			} else if p.Text != "" {
				e.Passages = append(e.Passages, p)
			}
		}
	}
	e.fit(limit)
	return numbers
}

// fit drops the worst matches, oldest first, until the rest fit.
func (e *evidence) fit(limit int) {
	for size := len(e.text()); size > limit && len(e.Passages) > 1; {
		worst := slices.MaxFunc(e.Passages, func(a, b passage) int { return a.Rank - b.Rank })
		e.Passages = slices.DeleteFunc(e.Passages, func(p passage) bool { return p == worst })
		size -= len(worst.entry())
	}
}

// text writes the evidence for a prompt, oldest first, so that a provider's prefix cache holds from step to step.
func (e *evidence) text() string {
	if len(e.Passages) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Sources:\n")
	for _, p := range e.Passages {
		out.WriteString(p.entry())
	}
	return out.String()
}

// of returns a source's passages.
func (e *evidence) of(source int) []passage {
	return slices.DeleteFunc(slices.Clone(e.Passages), func(p passage) bool { return p.Source != source })
}
