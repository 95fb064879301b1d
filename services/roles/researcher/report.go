package researcher

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/actionloop"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const mostFlawsShown = 20

// reportFields has the quotations first, so that the text is written from them.
type reportFields struct {
	Title       string      `json:"title"`
	Quotations  []quotation `json:"quotations" jsonschema:"minItems=1,maxItems=12"`
	Summary     string      `json:"summary"`
	Content     string      `json:"content"`
	KeyFindings []string    `json:"key_findings" jsonschema:"minItems=1,maxItems=7"`
	Conclusions string      `json:"conclusions"`
	Confidence  string      `json:"confidence" jsonschema:"enum=high,enum=medium,enum=low"`
}

// report has labels only in a language that masbench has none for.
type report struct {
	reportFields
	Labels labels `json:"labels,omitzero"`
}

func (r *report) json() string {
	text, _ := json.Marshal(r) // Strings and numbers always encode.
	return string(text)
}

func createReport(ctx context.Context, s *step, fields reportFields) error {
	return createLabelledReport(ctx, s, report{reportFields: fields})
}

// createLabelledReport publishes a report, unless it has faults and is the first.
func createLabelledReport(_ context.Context, s *step, r report) error {
	if strings.TrimSpace(r.Content) == "" {
		return actionloop.BadReply(`the report has no "content"`)
	}
	w := newWriter(s, &r)
	if first := s.Own.FirstReport; first != nil {
		if earlier := newWriter(s, first); w.rank() < earlier.rank() {
			s.Note("report", "the second try has less evidence, so the first stands")
			w = earlier
		}
		return w.publish()
	}
	flaws := w.checker.flaws()
	if w.foreign {
		flaws = append([]string{"Write it in " + w.language.name + "."}, flaws...)
	}
	if len(flaws) == 0 {
		return w.publish()
	}
	s.Own.FirstReport, s.Own.Flaws = &r, flaws[:min(len(flaws), mostFlawsShown)]
	for _, flaw := range s.Own.Flaws {
		s.Note("sent back", flaw)
	}
	return nil
}

func publish(s *step, r *report) error { return newWriter(s, r).publish() }

// writer lays out a report. The headings, the marks and the lists of quotations and sources come from code.
type writer struct {
	step     *step
	report   *report
	language language
	checker  *checker
	// foreign is set when the text is not in the user's language.
	foreign bool
	body    string
}

func newWriter(s *step, r *report) *writer {
	w := &writer{step: s, report: r, language: languageOf(s), checker: newChecker(&s.Own.Evidence, r.Quotations)}
	w.language.labels = r.Labels.or(w.language.labels)
	cite := func(q quotation) string { return w.mark(q.Source, w.checker.mark(q)) }
	l := w.language
	w.body = section(l.Summary, prose(r.Summary, cite)) + section(l.Analysis, prose(r.Content, cite)) +
		section(l.Findings, list(r.KeyFindings, func(finding string) string {
			return inline(strings.TrimPrefix(textfmt.Line(finding), "- "), cite)
		})) +
		section(l.Conclusions, prose(r.Conclusions, cite))
	w.foreign = l.foreign(r.Summary + " " + r.Content + " " + r.Conclusions)
	return w
}

// rank orders reports: one with a verified citation, then one with any, then one with none.
func (w *writer) rank() int { return min(1, w.checker.verified()) + min(1, len(w.checker.citations)) }

func (w *writer) mark(source int, holds bool) string {
	if holds {
		return fmt.Sprintf("[%d]", source)
	}
	return fmt.Sprintf("[%d, %s]", source, w.language.unverified)
}

func (w *writer) publish() error {
	s, l, cited := w.step, w.language, len(w.checker.citations)
	if cited == 0 {
		return agent.Fail(pb.BadReport, "the model's report cites no source, even after it was sent back")
	}
	title := textfmt.Line(anyMark().ReplaceAllString(strings.TrimLeft(w.report.Title, "# "), ""))
	title = textfmt.Clip(cmp.Or(title, textfmt.Line(s.Board.GetQuestion())), 200)
	confidence := l.levels[strings.ToLower(strings.TrimSpace(w.report.Confidence))]
	if confidence == "" || w.checker.verified() == 0 || w.checker.marks == 0 {
		confidence = l.levels["low"]
	}
	now := time.Now().UTC()
	s.Board.Document = &pb.Document{
		Title: title, Citations: int32(cited), VerifiedCitations: int32(w.checker.verified()),
		CreatedUnixNanos: now.UnixNano(),
		Markdown: fmt.Sprintf("# %s\n\n- %s: %s\n- %s: %s\n",
			literal(title), l.Created, now.Format(time.DateTime+" MST"), l.Confidence, confidence) +
			w.notices() + section(l.Assumptions, list(actionloop.Assumptions(s.Board), literal)) + w.body +
			section(l.Quotations, list(w.checker.citations, w.quotation)) + section(l.Sources, list(w.sources(), w.source)),
	}
	s.Note("report", title)
	s.Done()
	return nil
}

func (w *writer) notices() (text string) {
	add := func(applies bool, notice string) {
		if applies {
			text += "\n> " + notice + "\n"
		}
	}
	l, cited := w.language, len(w.checker.citations)
	add(w.step.Run.GetScripted(), l.scripted)
	add(w.checker.verified() < cited, fmt.Sprintf(l.someUnverified, cited-w.checker.verified(), cited))
	add(w.checker.marks == 0, l.uncited)
	add(w.foreign, l.otherLanguage)
	return text
}

func (w *writer) quotation(c citation) string {
	text := w.mark(c.Source, c.flaw == verified)
	if c.Text != "" {
		text += " " + fmt.Sprintf(w.language.quotes, literal(textfmt.Clip(c.Text, longestPassage)))
	}
	if c.flaw != verified {
		text += " - " + w.language.flaws[c.flaw]
	}
	return text
}

// sources returns the numbers of the sources that are cited and exist.
func (w *writer) sources() (cited []int) {
	for _, c := range w.checker.citations {
		if c.flaw != noSuchSource {
			cited = append(cited, c.Source)
		}
	}
	slices.Sort(cited)
	return slices.Compact(cited)
}

func (w *writer) source(number int) string {
	e := w.checker.evidence
	address := strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E", "](", "%5D(", "`", "%60", `\`, "%5C").
		Replace(textfmt.Line(e.URLs[number-1]))
	return fmt.Sprintf("[%d] %s - %s", number, literal(e.of(number)[0].Title), address)
}

func section(title, text string) string {
	if text == "" {
		return ""
	}
	return "\n## " + title + "\n\n" + text + "\n"
}

func list[T any](items []T, write func(T) string) string {
	var lines []string
	for _, item := range items {
		if line := write(item); line != "" {
			lines = append(lines, "- "+line)
		}
	}
	return strings.Join(lines, "\n")
}
