//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/deploy/e2e/harness"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/testenv/browsertest"
	"github.com/masbench/masbench/proto/pb"
)

func succeed(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// storeLargeRun stores copies of the trials of the demo's two agents, with their whole transcripts, as a run of 100,000
// trials of 1,000 tasks. It leaves no server running.
func storeLargeRun(b *testing.B, shell *harness.Shell) (trials int) {
	const tasks, repeats, variants = 1000, 50, 2
	ctx := b.Context()
	shell.Run("run", "--variant", "single,mas")
	server, err := embedded.Attach(ctx, filepath.Join(shell.Dir, ".masbench"))
	succeed(b, err)
	defer server.Close()
	db, err := store.Open(ctx, server.URL)
	succeed(b, err)
	defer db.Close()
	runs, err := db.Runs(ctx, store.Filter{})
	succeed(b, err)
	setup, err := db.Setup(ctx, runs[0].ID)
	succeed(b, err)
	demo, originals := setup.Tasks, map[[2]int32]*pb.Trial{}
	for trial, err := range db.Trials(ctx, runs[0].ID) {
		succeed(b, err)
		originals[[2]int32{trial.GetTask(), trial.GetBoard().GetVariant()}] = trial
	}
	setup.Run.Id, setup.Run.Repeats, setup.Run.CreatedUnixNanos, setup.Tasks = "large", repeats, time.Now().UnixNano(), nil
	for i := range tasks {
		setup.Tasks = append(setup.Tasks, proto.CloneOf(demo[i%len(demo)]))
		setup.Tasks[i].Id = fmt.Sprint("T", i+1)
	}
	var plan []store.Planned
	for _, cell := range rand.New(rand.NewPCG(1, 2)).Perm(tasks * repeats) {
		for variant := range int32(variants) {
			plan = append(plan, store.Planned{Task: int32(cell % tasks), Variant: variant, Repeat: int32(cell/tasks + 1)})
		}
	}
	succeed(b, db.Create(ctx, setup, slices.Values(plan), func(yield func(*store.Result, error) bool) {
		for seq, p := range plan {
			trial := proto.CloneOf(originals[[2]int32{p.Task % int32(len(demo)), p.Variant}])
			trial.Seq, trial.Task, trial.Repeat = int32(seq), p.Task, p.Repeat
			if !yield(store.NewResult(trial, setup.Tasks[p.Task].GetId())) {
				return
			}
		}
	}))
	return len(plan)
}

// BenchmarkViewLargeRun starts the command anew for each opening, and times what a reader waits for in Chromium.
func BenchmarkViewLargeRun(b *testing.B) {
	shell := harness.NewShell(b)
	trials := storeLargeRun(b, shell)
	tab := browsertest.Start(b, browsertest.Chromium).Tab(b, browsertest.Desktop)
	tab.ExpectError("")
	timed := func(do func()) float64 {
		began := time.Now()
		do()
		return time.Since(began).Seconds()
	}
	var first, again, trial []float64
	for b.Loop() {
		view, address := startView(shell, "large")
		listed := `document.querySelector("#list tbody tr")`
		first = append(first, timed(func() { tab.Go(address).Wait(listed) }))
		again = append(again, timed(func() { tab.Reload(); tab.Wait(listed) }))
		for range 10 {
			trial = append(trial, timed(func() {
				tab.Eval(fmt.Sprintf(`location.hash = "trial-%d"`, rand.IntN(trials)))
				tab.Wait(`document.querySelector("dialog[open] .turn")`)
			}))
			tab.Eval(`document.querySelectorAll(".turn").forEach(turn => turn.remove())`)
		}
		tab.Go("about:blank")
		view.Signal(syscall.SIGINT)
		view.Wait()
	}
	for name, seconds := range map[string][]float64{"first-open": first, "reload": again, "trial": trial} {
		b.ReportMetric(median(seconds), name+"-s")
		b.ReportMetric(slices.Max(seconds), name+"-worst-s")
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkViewWatching runs the demo at full speed, in turn alone and with its report open in Chromium on the same
// machine. VIEW_REPEATS sets the run's size, at 18 trials a repeat.
func BenchmarkViewWatching(b *testing.B) {
	repeats, shell := cmp.Or(os.Getenv("VIEW_REPEATS"), "1000"), harness.NewShell(b)
	tab := browsertest.Start(b, browsertest.Chromium).Tab(b, browsertest.Desktop)
	tab.ExpectError("")
	shell.Run("run")
	_, address := startView(shell)
	var seconds [2][]float64
	var longestWait float64
	for round := 0; b.Loop(); round++ {
		for _, watched := range []int{round % 2, 1 - round%2} {
			label := fmt.Sprint("round-", round, "-", watched)
			run := shell.Start("run", "--repeat", repeats, "--label", label)
			report := address + runLink.FindStringSubmatch(awaitPage(b, address, label))[1]
			began := time.Now()
			if watched == 1 {
				tab.Go(report).Eval(`window.changes = [], new MutationObserver(() => changes.push(performance.now()))
					.observe(document.querySelector(".progress progress"), {attributeFilter: ["value"]})`)
			}
			run.WaitUpTo(time.Hour)
			seconds[watched] = append(seconds[watched], time.Since(began).Seconds())
			if watched == 1 {
				wait, err := strconv.ParseFloat(strings.TrimSpace(tab.Eval(
					`Math.max(...changes.slice(1).map((at, i) => at - changes[i])) / 1000`)), 64)
				succeed(b, err)
				longestWait = max(longestWait, wait)
				tab.Go("about:blank")
			}
			shell.Run("delete", label)
		}
	}
	b.Logf("alone %.1f s, watched %.1f s", seconds[0], seconds[1])
	b.ReportMetric(100*(median(seconds[1])/median(seconds[0])-1), "%-slower")
	b.ReportMetric(longestWait, "progress-worst-s")
}
