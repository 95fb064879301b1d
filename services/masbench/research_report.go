package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

func (a *app) reportsDir() string { return cmp.Or(a.settings.Get("REPORTS_DIRECTORY"), "reports") }

// checkReportsDir finds out, before anything is spent, that a report can be written. It leaves nothing behind.
func checkReportsDir(dir string) error {
	existing := dir
	for {
		if _, err := os.Stat(existing); !errors.Is(err, fs.ErrNotExist) || existing == filepath.Dir(existing) {
			break
		}
		existing = filepath.Dir(existing)
	}
	trial, err := os.CreateTemp(existing, ".masbench")
	if err != nil {
		return fmt.Errorf("cannot write reports in %w", sheet.FileError(dir, err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// followResearch follows a research run to its end, writes its report in dir and prints the file's path.
func (a *app) followResearch(ctx context.Context, run *experiment.Run, dir string) error {
	if err := a.client.SetReportDir(a.forced, run.GetId(), dir); err != nil {
		return err
	}
	trial, stopped := a.followQuestion(ctx, run)
	if trial == nil {
		return stopped
	}
	defer a.say("%s", describeSpending(run.Run, trial.GetBoard().GetSpending()))
	document := trial.GetBoard().GetDocument()
	switch {
	case trial.GetOutcome() == pb.Truncated:
		return fmt.Errorf("no report: %s; raise MAX_TOKENS", trial.GetReason())
	case trial.GetOutcome() != pb.Success:
		return fmt.Errorf("no report: %s", trial.GetReason())
	}
	path, err := saveReport(dir, document)
	if err != nil {
		return fmt.Errorf("%w; the report is stored, and `%s --out DIR` writes it", err, a.resumeCommand(run.GetId()))
	}
	a.say("%d of %s verified.", document.GetVerifiedCitations(), textfmt.Plural(document.GetCitations(), "citation"))
	if _, err := fmt.Fprintln(a.stdout, textfmt.Clean(path)); err != nil {
		return err
	}
	return stopped
}

// saveReport never overwrites a file. It returns the path of one that holds this very report already.
func saveReport(dir string, document *pb.Document) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	stem := filepath.Join(dir,
		time.Unix(0, document.GetCreatedUnixNanos()).UTC().Format("20060102_150405_")+fileTitle(document.GetTitle()))
	for n, path := 2, stem+".md"; ; n, path = n+1, fmt.Sprintf("%s_%d.md", stem, n) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			if there, _ := os.ReadFile(path); string(there) == document.GetMarkdown() {
				return path, nil
			}
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.WriteString(document.GetMarkdown())
		if err = errors.Join(err, file.Close()); err != nil {
			return "", errors.Join(err, os.Remove(path))
		}
		return path, nil
	}
}

// fileTitle keeps a title's letters and digits, within the 255 bytes that a file's name may have.
func fileTitle(title string) string {
	name := []rune(strings.Join(strings.FieldsFunc(title, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M)
	}), "_"))
	if len(name) == 0 {
		return "report"
	}
	return strings.TrimSuffix(string(name[:min(len(name), 50)]), "_")
}
