package report

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/pkg/report/page"
	"github.com/masbench/masbench/proto/pb"
)

// The files that Write makes.
const (
	PageFile    = "report.html"
	ResultsFile = "results.json"
	MetricsFile = "metrics.csv"
)

// Write puts a run's three files in dir, which it makes if need be. None takes its name until all are
// written, so a failure leaves what was there.
func Write(dir string, source Source) (*Analysis, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// results.json comes first: it says whose folder this is.
	var drafts [3]draft
	for i, name := range []string{ResultsFile, MetricsFile, PageFile} {
		var err error
		if drafts[i], err = newDraft(dir, name); err != nil {
			return nil, err
		}
		defer drafts[i].discard()
	}
	results, metrics, html := source.json(drafts[0]), source.csv(drafts[1]), page.New(source.Run, source.Tasks, source.Briefs)
	a, err := source.scan(func(stored *pb.Trial, trial *export.Trial) error {
		return cmp.Or(results.Add(trial), metrics.Add(trial), html.Add(stored, trial))
	})
	if err != nil {
		return nil, err
	}
	// cmp.Or keeps the first error: a full disk would fail them all alike.
	err = cmp.Or(results.Finish(a.Analysis), metrics.Finish(), html.Write(drafts[2], a.Analysis))
	for _, step := range []func(draft) error{draft.finish, draft.publish} {
		for _, d := range drafts {
			if err == nil {
				err = step(d)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// draft is a hidden file that will take the place of path.
type draft struct {
	*os.File
	path string
}

func newDraft(dir, name string) (draft, error) {
	// Not os.CreateTemp, whose files only their owner can read.
	file, err := os.OpenFile(filepath.Join(dir, "."+name+"."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return draft{file, filepath.Join(dir, name)}, err
}

// finish closes the draft. One that replaces a file goes to the disk first, lest a power cut lose both.
func (d draft) finish() error {
	if old, err := os.Stat(d.path); err == nil {
		if old.IsDir() {
			return fmt.Errorf("%s is a folder", d.path)
		}
		if err := d.Sync(); err != nil {
			return err
		}
	}
	return d.Close()
}

func (d draft) publish() error { return os.Rename(d.Name(), d.path) }

// discard removes the draft. After publish there is none, so its errors mean nothing.
func (d draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

// RunIn returns the id of the run whose results.json is in dir, or "" when there is no such file.
// It fails on a results.json that is not masbench's.
func RunIn(dir string) (string, error) {
	file, err := os.Open(filepath.Join(dir, ResultsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	id, err := export.RunID(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file.Name(), err)
	}
	return id, nil
}
