package report_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

func listing(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// midway returns a run that calls do once all its trials have been read.
func midway(do func()) report.Source {
	source := large(100, 1)
	trials := source.Trials
	source.Trials = func(yield func(*pb.Trial, error) bool) {
		trials(yield)
		do()
	}
	return source
}

var reportFiles = []string{report.MetricsFile, report.PageFile, report.ResultsFile}

func TestAKilledReportLeavesNothing(t *testing.T) {
	const variable = "MASBENCH_TEST_REPORT_DIR"
	if dir := os.Getenv(variable); dir != "" {
		_, err := report.Write(dir, midway(func() {
			fmt.Println("writing")
			_, _ = io.Copy(io.Discard, os.Stdin)
		}))
		must(t, err)
		return
	}
	dir := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir)
	_, err := child.StdinPipe()
	must(t, err)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "writing\n" {
		t.Fatalf("the report said %q", line)
	}
	must(t, child.Process.Kill())
	_ = child.Wait()
	if left := listing(t, dir); runtime.GOOS == "linux" && len(left) > 0 {
		t.Errorf("the killed report left %q", left)
	}
	_, err = report.Write(dir, demo().source())
	if must(t, err); !slices.Equal(listing(t, dir), reportFiles) {
		t.Errorf("after the next report, the folder has %q", listing(t, dir))
	}
}

func TestOnlyAbandonedFilesAreRemoved(t *testing.T) {
	const usersOwn, hidden = ".results.json.swp", ".results.json.ABCDEFGHIJKLMNOPQRSTUVWX27"
	dir := t.TempDir()
	write := func(source report.Source) {
		_, err := report.Write(dir, source)
		must(t, err)
	}
	must(t, os.WriteFile(filepath.Join(dir, usersOwn), nil, 0o644))
	write(midway(func() {
		// This stands for the first report's own file, on a system where it has a name.
		file, err := os.Create(filepath.Join(dir, hidden))
		must(t, err)
		defer file.Close()
		if write(demo().source()); !slices.Contains(listing(t, dir), hidden) {
			t.Error("a second report removed the file of one that is being written")
		}
	}))
	if write(demo().source()); !slices.Equal(listing(t, dir), append([]string{usersOwn}, reportFiles...)) {
		t.Errorf("the folder has %q", listing(t, dir))
	}
}
