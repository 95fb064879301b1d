// Package page writes report.html: one file that loads nothing and runs only its own script.
// The figures are plain HTML and SVG. The script draws the grid, the trial list and an opened trial from
// JSON in the page, so a large run opens as fast as a small one.
package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/proto/pb"
)

const (
	maxTranscripts = 500
	maxListed      = 10_000
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed lists.js
	listsScript string
	//go:embed trial.js
	trialScript string
)

// Page gathers the trials that report.html will show. What it holds is bounded.
type Page struct {
	run         *pb.Run
	tasks       []*pb.Task
	briefs      []*pb.Brief
	listed      sample[listing]
	transcripts sample[transcript]
	// parts holds what texts has taken out of the transcripts.
	texts export.Texts
	parts map[int]string
}

// New starts a run's page.
func New(run *pb.Run, tasks []*pb.Task, briefs []*pb.Brief) *Page {
	return &Page{
		run: run, tasks: tasks, briefs: briefs, parts: map[int]string{},
		listed: sample[listing]{limit: maxListed}, transcripts: sample[transcript]{limit: maxTranscripts},
	}
}

// Add takes a trial, in its stored and its exported form, and keeps it if the page has space for it.
func (p *Page) Add(stored *pb.Trial, trial *export.Trial) error {
	failed := !trial.FinalSuccess && trial.Outcome != pb.Cancelled && trial.Outcome != pb.Excluded
	if p.listed.wants(failed) {
		p.listed.add(failed, p.listingOf(stored, trial))
	}
	if !p.transcripts.wants(failed) {
		return nil
	}
	trial = p.texts.Share(trial)
	for number, part := range trial.Texts {
		p.parts[number] = strings.Clone(part)
	}
	trial.Texts = nil
	t, err := transcriptOf(stored, *trial, p.tasks[stored.GetTask()])
	p.transcripts.add(failed, t)
	return err
}

// Write writes the page.
func (p *Page) Write(w io.Writer, a *analysis.Analysis) error {
	page, err := template.New("page").Funcs(functions()).Parse(layout)
	if err != nil {
		return err
	}
	transcripts := p.transcripts.all()
	data, err := json.Marshal(p.data(a, transcripts))
	if err != nil {
		return err
	}
	// A browser drops carriage returns before it checks a hash, and a checkout on Windows may have added them.
	css, script := strings.ReplaceAll(style, "\r", ""), strings.ReplaceAll(listsScript+trialScript, "\r", "")
	view := viewOf(a)
	view.Style = template.CSS(css) //nolint:gosec // The embedded style sheet.
	view.Policy = fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; "+
		"base-uri 'none'; form-action 'none'", hash(script), hash(css))
	view.Listed, view.Embedded = p.listed.size(), len(transcripts)

	// The buffer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 64<<10)
	if err := page.Execute(out, view); err != nil {
		return err
	}
	// json.Marshal escapes "<", so no text can end these elements.
	fmt.Fprintf(out, "<script type=\"application/json\" id=\"data\">%s</script>\n", data)
	for _, t := range transcripts {
		fmt.Fprintf(out, "<script type=\"application/json\" id=\"transcript-%d\">%s</script>\n", t.seq, t.json)
		if t.chart != "" {
			fmt.Fprintf(out, "<template id=\"chart-%d\">%s</template>\n", t.seq, t.chart)
		}
	}
	fmt.Fprintf(out, "<script type=\"module\">%s</script>\n</body>\n</html>\n", script)
	return out.Flush()
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
