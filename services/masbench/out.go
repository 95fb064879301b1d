package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// outDir is a folder that one run's report may go in.
type outDir struct {
	path string
	// made is set if the folder is new.
	made bool
}

// reserveOut makes sure, before anything is spent, that a run's report can be written without overwriting another's.
func reserveOut(path string, run *pb.Run) (*outDir, error) {
	if path == "" {
		return reserveDefault(run)
	}
	if err := checkUnused(path, run.GetId()); err != nil {
		return nil, err
	}
	_, err := os.Stat(path)
	out := &outDir{path: path, made: errors.Is(err, fs.ErrNotExist)}
	return out, out.checkWritable()
}

func reserveDefault(run *pb.Run) (*outDir, error) {
	name := filepath.Join("results", run.GetBackend()+"_"+time.Now().Format("20060102_150405"))
	err := os.MkdirAll(filepath.Dir(name), 0o777)
	for n, path := 2, name; err == nil; n, path = n+1, fmt.Sprint(name, "_", n) {
		if err = os.Mkdir(path, 0o777); err == nil {
			return &outDir{path: path, made: true}, nil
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

func (o *outDir) checkWritable() error {
	err := os.MkdirAll(o.path, 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(o.path, ".writable"); err == nil {
			return errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	return usererr.New("--out %s cannot be written: %w", o.path, err)
}

// release removes a new folder that no report went into.
func (o *outDir) release() {
	if o.made {
		_ = os.Remove(o.path) // It fails on a folder that has files.
	}
}

func (o *outDir) page() string { return filepath.Join(o.path, report.PageFile) }

// reportAgainIn returns where a stored run's report goes: the folder that was typed, or the one it had, or a new one.
func reportAgainIn(typed, before string, run *pb.Run) (*outDir, error) {
	if typed == "" && before != "" {
		if out, err := reserveOut(before, run); err == nil {
			return out, nil
		}
	}
	return reserveOut(typed, run)
}

// publish writes a run's report, and prints its summary and its place.
func (a *app) publish(ctx context.Context, id string, out *outDir, open bool) (*report.Analysis, error) {
	analysis, err := a.writeReport(ctx, id, out)
	if err != nil {
		return nil, err
	}
	return analysis, a.showReport(ctx, analysis, out, open)
}

func (a *app) writeReport(ctx context.Context, id string, out *outDir) (analysis *report.Analysis, err error) {
	if checkUnused(out.path, id) != nil {
		// Another run was given the same folder, and finished first.
		out.path = filepath.Clean(out.path) + "_" + id
	}
	source, err := a.client.Source(ctx, id, experiment.Selection{})
	if err == nil {
		analysis, err = report.Write(out.path, source)
	}
	if err != nil {
		return nil, fmt.Errorf("write the report (the run is stored, and `%s` tries again): %w",
			a.commandOn("report", id), err)
	}
	return analysis, a.client.SetReportDir(ctx, id, out.path)
}

func (a *app) showReport(ctx context.Context, analysis *report.Analysis, out *outDir, open bool) error {
	if err := analysis.Terminal(a.stdout, a.color()); err != nil {
		return err
	}
	a.say("Report: %s", out.page())
	if open {
		if err := openInBrowser(ctx, experiment.Absolute(out.page())); err != nil {
			a.say("warning: cannot open the report: %v", err)
		}
	}
	return nil
}

func openInBrowser(ctx context.Context, path string) error {
	opener := "xdg-open"
	switch runtime.GOOS {
	case "darwin":
		opener = "open"
	case "windows":
		opener = "explorer"
	}
	return exec.CommandContext(context.WithoutCancel(ctx), opener, path).Start()
}
