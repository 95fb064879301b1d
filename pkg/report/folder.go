package report

import (
	"cmp"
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
// written, so a failure leaves what was there. It removes what a killed Write left.
func Write(dir string, source Source) (*Analysis, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	defer removeAbandoned(dir)()
	// results.json comes first: it says whose folder this is.
	var files [3]tempFile
	for i, name := range []string{ResultsFile, MetricsFile, PageFile} {
		var err error
		if files[i], err = newTempFile(dir, name); err != nil {
			return nil, err
		}
		defer files[i].discard()
	}
	spool, discard := newSpool(dir)
	defer discard()
	results, metrics := source.json(files[0]), export.NewCSV(spool)
	setAside, discard := newSpool(dir)
	defer discard()
	html := page.NewFile(source.Run, source.Briefs, setAside)
	a, err := source.scan(func(stored *pb.Trial, trial *export.Trial) error {
		return cmp.Or(results.Add(trial), metrics.Add(trial), html.Add(stored))
	})
	if err != nil {
		return nil, err
	}
	// cmp.Or keeps the first error: a full disk would fail them all alike.
	err = cmp.Or(results.Finish(a.Analysis), metrics.Write(files[1], a.Analysis), html.Write(files[2], a.Analysis))
	for _, step := range []func(tempFile) error{tempFile.sync, tempFile.finish, tempFile.publish} {
		for _, file := range files {
			if err == nil {
				err = step(file)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return a, nil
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
