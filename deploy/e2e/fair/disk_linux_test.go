package fair

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
	"github.com/masbench/masbench/pkg/runtime/retry"
)

// smallDisk returns a folder that is a file system of its own. It is mounted in a namespace that ends with the test.
func smallDisk(t *testing.T) string {
	t.Helper()
	args := []string{"--mount"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
		if out, err := exec.CommandContext(t.Context(), "unshare", append(args, "true")...).CombinedOutput(); err != nil {
			t.Skipf("only root can mount a disk on this machine: %s", out)
		}
	}
	dir := t.TempDir()
	const script = `mount -t tmpfs -o size=192m small "$0" && echo "mounted by $$" && exec sleep 86400`
	args = append(args, "sh", "-c", script, dir)
	holder := harness.Start(t, "small disk", func() *exec.Cmd { return exec.Command("unshare", args...) })
	holder.AwaitOutput("mounted")
	var pid int
	_, err := fmt.Sscanf(holder.Stdout(), "mounted by %d", &pid)
	must(t, err)
	return fmt.Sprintf("/proc/%d/root%s", pid, dir)
}

// fill takes up all of a small disk, and any space that is freed on it, until free is called.
func fill(t *testing.T, disk string) (free func()) {
	t.Helper()
	file, err := os.Create(filepath.Join(disk, "filler"))
	must(t, err)
	block := make([]byte, 1<<20)
	topUp := func() {
		for err := error(nil); err == nil; {
			_, err = file.Write(block)
		}
	}
	topUp()
	ctx, stop := context.WithCancel(t.Context())
	var filling sync.WaitGroup
	filling.Go(func() {
		for retry.Sleep(ctx, 2*time.Millisecond) {
			topUp()
		}
	})
	return func() {
		stop()
		filling.Wait()
		must(t, file.Close())
		must(t, os.Remove(file.Name()))
	}
}

func TestARunWaitsOutAFullDisk(t *testing.T) {
	t.Parallel()
	e, disk := onSetup(t), smallDisk(t)
	e.state = filepath.Join(disk, "state")
	p := e.startToMidRun()
	free := fill(t, disk)
	e.model.release()
	p.AwaitOutput("goes on by itself")
	time.Sleep(3 * time.Second)
	free()
	e.wantFinished(p)
	e.wantNoCallRepeated()
	wantOneWarning(t, p, "is full")
}

func TestARunPausesIfTheDiskStaysFull(t *testing.T) {
	t.Parallel()
	e, disk := onSetup(t), smallDisk(t)
	e.state, e.out = filepath.Join(disk, "state"), filepath.Join(disk, "out")
	e.setPatience(3 * time.Second)
	p := e.startToMidRun()
	free := fill(t, disk)
	e.model.release()
	e.wantPaused(p, "the disk of the state folder", "is full")
	if early := e.resume(); e.wait(early) != 1 || !strings.Contains(early.Stderr(), "is full") {
		t.Error("a resume on the full disk does not name the cause")
	}

	free()
	if runs := e.runs(); runs[0].Status != "paused" {
		t.Errorf("the run is listed as %+v", runs)
	}
	e.setPatience(time.Minute)
	e.wantFinished(e.resume())
}

func TestAFullDiskForTheReportLosesNothing(t *testing.T) {
	t.Parallel()
	e, disk := onSetup(t), smallDisk(t)
	e.out = filepath.Join(disk, "out")
	e.setPatience(time.Second)
	p := e.startToMidRun()
	free := fill(t, disk)
	e.model.release()
	if status := e.wait(p); status != 1 || !strings.Contains(p.Stderr(), "no space left") ||
		!strings.Contains(p.Stderr(), "masbench report "+e.runs()[0].ID+" --state "+e.state) {
		t.Errorf("exit status %d, want the cause and the command that writes the report", status)
	}

	e.setPatience(time.Minute)
	p = e.resume()
	p.AwaitOutput("goes on by itself")
	free()
	e.wantFinished(p)
	e.wantNoCallRepeated()
}
