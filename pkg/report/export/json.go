// Package export writes results.json and metrics.csv, a trial at a time. Its types are the format of
// results.json, and their comments are the descriptions in docs/results.schema.json.
package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// FormatVersion is raised when a member of results.json is removed or changes its meaning.
	FormatVersion = 2

	bufferSize = 64 << 10
	// headSize is how far into results.json the run's id is looked for.
	headSize = 4 << 10
)

// JSON writes results.json. After a failed write, each method returns that error.
type JSON struct {
	out     *bufio.Writer
	encoder *json.Encoder
	err     error
	texts   Texts
	// separator goes before the next item of the open list.
	separator string
}

// NewJSON writes all that comes before the trials.
func NewJSON(w io.Writer, run *pb.Run, tasks []*pb.Task, briefs []*pb.Brief) *JSON {
	j := &JSON{out: bufio.NewWriterSize(w, bufferSize)}
	j.encoder = json.NewEncoder(j.out)
	j.encoder.SetEscapeHTML(false)
	j.write(`{"format_version":`, FormatVersion)
	j.write(`,"run_id":`, run.GetId())
	j.write(`,"scripted":`, run.GetScripted())
	j.write(`,"run":`, runOf(run))
	j.write(`,"briefs":`, each(briefs, func(b *pb.Brief) Brief {
		return Brief{Database: b.GetDatabase().GetName(), Text: b.Text()}
	}))
	j.open(`,"tasks":[`)
	for _, task := range tasks {
		j.item(taskOf(task))
	}
	j.open(`],"trials":[`)
	return j
}

// Add writes a trial.
func (j *JSON) Add(trial *Trial) error {
	j.item(j.texts.Share(trial))
	return j.err
}

// Finish writes the analysis and ends the document.
func (j *JSON) Finish(a *analysis.Analysis) error {
	j.encoder.SetIndent("", " ")
	j.write(`],"analysis":`, a)
	j.text("}\n")
	if j.err != nil {
		return j.err
	}
	return j.out.Flush()
}

func (j *JSON) open(list string) {
	j.text(list + "\n")
	j.separator = ""
}

func (j *JSON) item(value any) {
	j.write(j.separator, value)
	j.separator = ","
}

// write puts a value, which ends its line, after some text.
func (j *JSON) write(text string, value any) {
	if j.text(text); j.err == nil {
		j.err = j.encoder.Encode(value)
	}
}

func (j *JSON) text(text string) {
	if j.err == nil {
		_, j.err = j.out.WriteString(text)
	}
}

// RunID reads the run's id from the head of a results.json, of any version.
func RunID(r io.Reader) (string, error) {
	decoder := json.NewDecoder(io.LimitReader(r, headSize))
	// The tokens are {, "format_version", its value, "run_id" and the id. One that cannot be read stays nil.
	var head [5]json.Token
	for i := range head {
		head[i], _ = decoder.Token()
	}
	if id, _ := head[4].(string); head[1] == "format_version" && head[3] == "run_id" && id != "" {
		return id, nil
	}
	return "", errors.New("it does not open with a masbench run's id")
}
