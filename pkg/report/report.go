// Package report reads a run's trials once and gives its verdict: in a terminal, as Markdown, and as
// report.html, results.json and metrics.csv. It knows nothing of where trials are stored.
package report

import (
	"io"
	"iter"
	"os"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/pkg/report/summary"
	"github.com/masbench/masbench/proto/pb"
)

// Source is a stored run.
type Source struct {
	Run    *pb.Run
	State  *pb.RunState
	Tasks  []*pb.Task
	Briefs []*pb.Brief
	// Trials yields the stored trials in seq order. Each function here ranges over it once.
	Trials iter.Seq2[*pb.Trial, error]
}

// Analysis is a run's figures and verdict. Its FailUnder method is --fail-under.
type Analysis struct{ *analysis.Analysis }

// Comparison is a run compared with a baseline. Its Regression method is --fail-on-regression.
type Comparison struct{ *analysis.Comparison }

// Threshold is the least final success that passes. Its Check validates it against a run that has yet to start.
type Threshold = analysis.Threshold

// ParseThreshold reads a value of --fail-under: 0.8, 80%, mas=0.8 or mas@model=80%.
func ParseThreshold(text string) (Threshold, error) { return analysis.ParseThreshold(text) }

// DescribeVariants returns the line that reports give each of a run's variants: what it is, and what sets it apart.
// It needs no trials. The lines hold the user's text, so clean them for a terminal.
func DescribeVariants(run *pb.Run) []string { return analysis.Describe(run) }

// Analyze works out a run's figures and verdict.
func Analyze(source Source) (*Analysis, error) { return source.scan(nil) }

// AnalyzeDigests is Analyze with the trials' digests, in seq order, in place of source.Trials.
func AnalyzeDigests(source Source, digests []*pb.Digest) (*Analysis, error) {
	tally := analysis.NewTally(source.Run, source.Tasks, source.Briefs)
	for _, digest := range digests {
		if err := tally.AddDigest(digest); err != nil {
			return nil, err
		}
	}
	return &Analysis{tally.Finish(source.State)}, nil
}

// scan analyses the run, and calls visit, unless it is nil, with each trial and its exported form.
func (s Source) scan(visit func(*pb.Trial, *export.Trial) error) (*Analysis, error) {
	tally := analysis.NewTally(s.Run, s.Tasks, s.Briefs)
	for trial, err := range s.Trials {
		if err != nil {
			return nil, err
		}
		unbacked, err := tally.Add(trial)
		if err == nil && visit != nil {
			err = visit(trial, export.TrialOf(trial, s.Tasks[trial.GetTask()], unbacked))
		}
		if err != nil {
			return nil, err
		}
	}
	return &Analysis{tally.Finish(s.State)}, nil
}

// JSON writes what results.json holds.
func JSON(w io.Writer, source Source) error {
	results := source.json(w)
	a, err := source.scan(func(_ *pb.Trial, trial *export.Trial) error { return results.Add(trial) })
	if err != nil {
		return err
	}
	return results.Finish(a.Analysis)
}

// CSV writes what metrics.csv holds.
func CSV(w io.Writer, source Source) error {
	spool, discard := newSpool(os.TempDir())
	defer discard()
	metrics := export.NewCSV(spool)
	a, err := source.scan(func(_ *pb.Trial, trial *export.Trial) error { return metrics.Add(trial) })
	if err != nil {
		return err
	}
	return metrics.Write(w, a.Analysis)
}

func (s Source) json(w io.Writer) *export.JSON { return export.NewJSON(w, s.Run, s.Tasks, s.Briefs) }

// Terminal prints the verdict and the main tables.
func (a *Analysis) Terminal(w io.Writer, color bool) error {
	return summary.OfRun(a.Analysis).Terminal(w, color)
}

// Markdown prints the verdict and every table, for a pull request.
func (a *Analysis) Markdown(w io.Writer) error { return summary.OfRun(a.Analysis).Markdown(w) }

// Compare pairs two runs by task. The first is the baseline.
func Compare(before, after *Analysis) *Comparison {
	return &Comparison{analysis.Compare(before.Analysis, after.Analysis)}
}

// Terminal prints what changed, in the scores and in the set-up.
func (c *Comparison) Terminal(w io.Writer, color bool) error {
	return summary.OfComparison(c.Comparison).Terminal(w, color)
}

// Markdown prints what changed, for a pull request.
func (c *Comparison) Markdown(w io.Writer) error {
	return summary.OfComparison(c.Comparison).Markdown(w)
}
