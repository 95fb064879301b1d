package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// ReportDir is a folder that one run's report may go in.
type ReportDir struct {
	Path string
	// made is set if the folder is new.
	made bool
}

// ReserveReportDir makes sure, before anything is spent, that a run's report can be written without overwriting
// another's. An empty path makes a new folder under results.
func ReserveReportDir(path string, run *pb.Run) (*ReportDir, error) {
	if path == "" {
		return reserveDefault(run)
	}
	if err := checkUnused(path, run.GetId()); err != nil {
		return nil, err
	}
	_, err := os.Stat(path)
	out := &ReportDir{Path: path, made: errors.Is(err, fs.ErrNotExist)}
	return out, out.checkWritable()
}

func reserveDefault(run *pb.Run) (*ReportDir, error) {
	name := filepath.Join("results", run.GetBackend()+"_"+time.Now().Format("20060102_150405"))
	err := os.MkdirAll(filepath.Dir(name), 0o777)
	for n, path := 2, name; err == nil; n, path = n+1, fmt.Sprint(name, "_", n) {
		if err = os.Mkdir(path, 0o777); err == nil {
			return &ReportDir{Path: path, made: true}, nil
		} else if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return nil, usererr.New("cannot make a folder for the report: %w; name another with --out", err)
}

func checkUnused(path, run string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return usererr.New("--out %s is a file, not a folder", path)
	}
	switch id, err := report.RunIn(path); {
	case err == nil && id != "" && id == run:
		return nil
	case err == nil && id != "":
		return usererr.New("--out %s holds the report of run %s: name another folder", path, id)
	}
	for _, name := range []string{report.ResultsFile, report.PageFile, report.MetricsFile} {
		if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
			return usererr.New("--out %s already has a %s: name another folder", path, name)
		}
	}
	return nil
}

func (o *ReportDir) checkWritable() error {
	err := os.MkdirAll(o.Path, 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(o.Path, ".writable"); err == nil {
			return errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	return usererr.New("--out %s cannot be written: %w", o.Path, err)
}

// Release removes a new folder that no report went into.
func (o *ReportDir) Release() {
	if o.made {
		_ = os.Remove(o.Path) // It fails on a folder that has files.
	}
}

// Page returns the path of report.html.
func (o *ReportDir) Page() string { return filepath.Join(o.Path, report.PageFile) }

// ReportDirAgain returns where a stored run's report goes: the folder that was typed, or the one it had, or a new one.
func ReportDirAgain(typed, before string, run *pb.Run) (*ReportDir, error) {
	if typed == "" && before != "" {
		if out, err := ReserveReportDir(before, run); err == nil {
			return out, nil
		}
	}
	return ReserveReportDir(typed, run)
}

// WriteReport writes a stored run's files, and records where they are. If another run's have taken the folder since it
// was reserved, it changes out to a folder beside it.
func (c *Client) WriteReport(ctx context.Context, id string, out *ReportDir) (*report.Analysis, error) {
	if checkUnused(out.Path, id) != nil {
		out.Path = filepath.Clean(out.Path) + "_" + id
	}
	source, err := c.Source(ctx, id, Selection{})
	if err != nil {
		return nil, err
	}
	analysis, err := report.Write(out.Path, source)
	if err != nil {
		return nil, err
	}
	return analysis, c.SetReportDir(ctx, id, out.Path)
}

// RewriteReport writes the files of a run that has changed, where they were or else in a new folder.
func (c *Client) RewriteReport(ctx context.Context, id string) (*report.Analysis, *ReportDir, error) {
	run, err := c.Stored(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	status, err := c.db.RunInfo(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	out, err := ReportDirAgain("", status.ReportDir, run)
	if err != nil {
		return nil, nil, err
	}
	defer out.Release()
	analysis, err := c.WriteReport(ctx, id, out)
	return analysis, out, err
}
