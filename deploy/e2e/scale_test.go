//go:build unix

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/masbench/masbench/deploy/e2e/harness"
	"github.com/masbench/masbench/pkg/runtime/bus"
)

func TestReplicasAddedMidRunTakeWork(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	rest := s.serve("rest", "scheduler collector planner analyst critic")
	s.serve("sql-1", "sql-agent --slots 2")
	s.model.Hold(callsBy("sql"))
	run := s.submit("--variant mas --repeat 2 --concurrency 12 --out out")
	s.model.AwaitHeld(2)
	s.await("ten steps in the queue", func() bool { return metric(t, "masbench_queue_depth", rest) == 10 })

	for n := 2; n <= 4; n++ {
		s.serve(fmt.Sprint("sql-", n), "sql-agent --slots 2")
	}
	inFlight := map[string]int{}
	for _, call := range s.model.AwaitHeld(8) {
		inFlight[call.Key]++
	}
	equalMaps(t, "calls in flight", inFlight,
		map[string]int{keyOf("sql-1"): 2, keyOf("sql-2"): 2, keyOf("sql-3"): 2, keyOf("sql-4"): 2})
	s.model.Release()
	succeeds(t, run)
	wantDemo(t, readTrials(t, s.Dir, "out"), "mas", 2, 0)
}

func TestTwoSchedulersAndTwoCollectors(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	schedulers := []*worker{s.serve("a", "scheduler"), s.serve("b", "scheduler")}
	collectors := []*worker{s.serve("c", "collector --slots 2"), s.serve("d", "collector --slots 2")}
	s.serve("single", "single")
	s.model.Hold(everyCall)
	s.model.Allow(60)
	runs := []*harness.Process{s.submit("--variant single --repeat 8 --concurrency 4 --out 0"),
		s.submit("--variant single --repeat 8 --concurrency 4 --out 1")}
	s.model.AwaitHeld(8)

	// Whichever drives a run dies, and the other has to finish both.
	if metric(t, "masbench_window", schedulers[0]) > 0 {
		schedulers[0].Kill()
	} else {
		schedulers[1].Kill()
	}
	s.model.Release()
	for i, run := range runs {
		succeeds(t, run)
		wantDemo(t, readTrials(t, s.Dir, fmt.Sprint(i)), "single", 8, 0)
	}
	s.await("96 trials in the metrics", func() bool { return metric(t, "masbench_trials_total", collectors...) == 96 })
	if share := metric(t, "masbench_trials_total", collectors[0]); share == 0 || share == 96 {
		t.Errorf("one collector stored all trials")
	}
	if got := len(s.model.Calls()); got != 16*demoTable["single"].calls {
		t.Errorf("the model got %d calls", got)
	}
	s.awaitEmpty()
}

func TestARedeliveredResultIsCountedOnce(t *testing.T) {
	t.Parallel()
	s := newStack(t, shortAcks)
	s.serve("rest", "scheduler single")
	frozen := s.serve("frozen", "collector")

	// The collector freezes as it stores T1. T2 keeps the run open meanwhile.
	s.model.Hold(everyCall)
	run := s.submit("--variant single --task T1,T2 --out out")
	s.model.AwaitHeld(2)
	s.model.Hold(func(call harness.Call) bool { return strings.Contains(call.Body, "by item category?") })
	blocker, err := pgx.Connect(t.Context(), s.Postgres.URL)
	check(t, err)
	_, err = blocker.Exec(t.Context(), "BEGIN; LOCK results IN SHARE MODE")
	check(t, err)
	s.model.Allow(2)
	s.await("the collector to write", func() bool {
		return s.count("SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'results'::regclass") > 0
	})
	frozen.Freeze()
	check(t, blocker.Close(t.Context()))

	other := s.serve("other", "collector")
	s.await("a redelivery", func() bool { return metric(t, "masbench_role_seconds_count", other) > 0 })
	frozen.Thaw()
	s.await("the first collector to end its step", func() bool {
		return metric(t, "masbench_role_seconds_count", frozen) > 0
	})
	if got := metric(t, "masbench_trials_total", frozen, other); got != 1 {
		t.Errorf("T1 counts as %v trials", got)
	}
	s.model.Release()
	succeeds(t, run)
}

func TestASmallRunIsNotStarvedByALargeOne(t *testing.T) {
	t.Parallel()
	s := newStack(t, "WORKER_SLOTS=2")
	s.serve("all", "scheduler collector workflow single planner sql-agent analyst critic")
	large := s.submit("--repeat 556 --out large")
	const storedOfLarge = "SELECT coalesce(max(stored), 0) FROM runs WHERE planned = 10008"
	s.await("the large run to be under way", func() bool { return s.count(storedOfLarge) > 200 })

	succeeds(t, s.submit("--out small"))
	equalMaps(t, "the table", tallies(readTrials(t, s.Dir, "small")), demoTable)
	// Counted from the small run's submission to its last trial, so the command's own start-up is left out.
	overtook := s.count(`SELECT count(*) FROM results, runs small WHERE small.planned = 18 AND run_id <> small.id
		AND stored_at BETWEEN small.created_at AND (SELECT max(stored_at) FROM results WHERE run_id = small.id)`)
	t.Logf("%d of the large run's trials were stored while the small one ran", overtook)
	if stored := s.count(storedOfLarge); overtook > 2500 || stored == 10008 {
		t.Errorf("the small run waited for %d trials, and the large one has stored %d", overtook, stored)
	}

	s.Run("cancel", announcedID(large))
	if status := large.Wait(); status != 1 {
		t.Errorf("a cancelled run has exit status %d", status)
	}
	s.awaitEmpty()
}

func announcedID(run *harness.Process) string {
	_, rest, _ := strings.Cut(run.Stderr(), "Run ")
	id, _, _ := strings.Cut(rest, ":")
	return id
}

func TestARunOnANATSClusterOutlivesItsLeader(t *testing.T) {
	t.Parallel()
	nodes, urls := startCluster(t)
	servers := &harness.Stack{
		Shell: harness.NewShell(t), NATS: &harness.NATS{URL: urls}, Postgres: harness.StartPostgres(t),
	}
	s := stackOn(t, servers, "NATS_URL="+urls, "NATS_REPLICAS=3", "RESULTS_URL="+servers.Postgres.URL, shortAcks)
	s.serve("records", "scheduler collector")
	s.serve("team", "planner sql-agent analyst critic")
	s.model.Hold(everyCall)
	s.model.Allow(200)
	run := s.submit("--variant mas --repeat 10 --concurrency 16 --out out")
	s.await("the run to be under way", func() bool { return len(s.model.Calls()) > 100 })

	stream, err := jetStream(t, urls).Stream(t.Context(), bus.StreamName)
	check(t, err)
	if copies := stream.CachedInfo().Config.Replicas; copies != 3 {
		t.Fatalf("the stream has %d replicas", copies)
	}
	nodes[stream.CachedInfo().Cluster.Leader].Kill()
	s.model.Release()
	succeeds(t, run)
	trials := readTrials(t, s.Dir, "out")
	incomplete := tallies(trials)["mas"].incomplete
	t.Logf("%d calls were made twice, and %d trials show incomplete usage", len(s.model.Calls())-300, incomplete)
	wantDemo(t, trials, "mas", 10, incomplete)
	if restarted := s.count("SELECT count(*) FROM trials WHERE epoch > 1"); restarted > 0 {
		t.Errorf("%d trials lost their blackboard", restarted)
	}
	s.awaitEmpty()
}

func startCluster(t *testing.T) (nodes map[string]*harness.NATS, urls string) {
	t.Helper()
	var routes, clients []string
	for range 3 {
		routes = append(routes, "nats://"+harness.FreeAddress(t))
	}
	nodes = map[string]*harness.NATS{}
	for i, route := range routes {
		name := fmt.Sprint("node", i)
		nodes[name] = harness.StartNATS(t, "--name", name, "--cluster_name", "masbench", "--cluster", route,
			"--routes", strings.Join(routes, ","))
		clients = append(clients, nodes[name].URL)
	}
	urls = strings.Join(clients, ",")
	js := jetStream(t, urls)
	harness.Await(t, "the cluster to form", func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "formed", Replicas: 3})
		return err
	})
	return nodes, urls
}
