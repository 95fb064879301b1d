package viewer

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

func (r *storedRun) shown() *figures {
	status, err := r.client.Status(r.t.Context(), r.id)
	must(r.t, err)
	f, err := r.figuresOf(r.t.Context(), status)
	must(r.t, err)
	return f
}

// rested ends the wait before a going run's next refresh.
func (r *storedRun) rested(due time.Time) {
	last := &r.figures.entry(r.id).last
	f := *last.Load()
	f.fresh.due = due
	last.Store(&f)
}

// wantReported checks that the viewer's figures are those that a report makes from the whole trials.
func (r *storedRun) wantReported(when string) {
	r.t.Helper()
	whole, err := r.client.Analyze(r.t.Context(), r.id)
	must(r.t, err)
	want, _ := json.Marshal(whole)
	if got, _ := json.Marshal(r.shown().analysis); string(got) != string(want) {
		r.t.Errorf("%s, the viewer has\n%s\nand a report\n%s", when, got, want)
	}
}

func TestFiguresFollowEveryChangeOfARun(t *testing.T) {
	run, ctx := newResults(t).start("", 40, 8), t.Context()
	run.wantReported("with no trial")
	results := run.admit(600)
	run.record(slices.Concat(results[3:9], results[20:400]))
	run.rested(time.Now())
	run.wantReported("with gaps")

	before := run.shown()
	run.rested(time.Now().Add(time.Hour))
	run.record(results)
	if got := len(run.shown().digests); got != len(before.digests) {
		t.Errorf("a going run was read again at once: %d trials", got)
	}
	wantIn(t, fetch(t, run.Server, run.path("progress")), `"stored":600`, versionOf(before.fresh.of))
	run.rested(time.Now())
	wantIn(t, fetch(t, run.Server, run.path("progress")), "!"+versionOf(before.fresh.of))
	run.wantReported("with the gaps filled")
	if run.shown().digests[3] != before.digests[0] {
		t.Error("a trial was read twice")
	}

	run.rested(time.Now().Add(time.Hour))
	run.finish().wantReported("at the end")
	wantIn(t, fetch(t, run.Server, ""), "214/320")

	run.fails = func(store.Planned) bool { return false }
	regraded, err := store.NewResult(run.trialOf(store.Admitted{Seq: 4, Planned: store.Planned{Task: 2, Repeat: 1}}), "T3")
	must(t, err)
	dropped := proto.CloneOf(run.Tasks[5])
	dropped.Review = &pb.TaskReview{Excluded: "dropped"}
	info, err := run.db.RunInfo(ctx, run.id)
	must(t, err)
	must(t, run.db.Rescore(ctx, run.id, info.Revision, map[int]*pb.Task{5: dropped},
		ordered.Of([]*store.Result{regraded}), func() error { return nil }))
	run.wantReported("after a review")
	wantIn(t, fetch(t, run.Server, ""), "215/320")

	// The viewer does not look between the two, so it sees as many trials as before.
	must(t, run.db.Resume(ctx, store.Resumption{Run: run.Run, Redo: []string{pb.WrongTable}}))
	_, err = run.db.Claim(ctx, "test", time.Hour)
	must(t, err)
	run.finish().wantReported("after a resume")

	must(t, run.db.Delete(ctx, []string{run.id}))
	if got := send(t, http.MethodGet, run.URL(run.id), ""); got.status != http.StatusNotFound {
		t.Errorf("a deleted run gives status %d", got.status)
	}
}

func TestATrialWithNoDigestOfThisVersionIsReadWhole(t *testing.T) {
	run := newResults(t).start("", 10, 2).finish()
	conn, err := pgx.Connect(t.Context(), run.url)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `UPDATE results SET digest = CASE WHEN seq % 3 = 1 THEN '\x00ff'::bytea END
		WHERE seq % 3 > 0`)
	must(t, err)
	run.wantReported("without digests")
}

func TestFiltersSearchEveryTrialAndAnyOpens(t *testing.T) {
	run := newResults(t).start("", 300, 4).finish()
	list := func(wanted string) string {
		return send(t, http.MethodPost, run.URL(run.id)+"trials", wanted, "Content-Type", "application/json").body
	}
	wantIn(t, list(`{"filter": {}, "from": 2399, "limit": 50}`), `"total":2400,"rows":[{"seq":2399,`, "!},{")
	wantIn(t, list(`{"filter": {"text": "#2396."}, "limit": 50}`), `"total":0,"rows":[]`)
	wantIn(t, list(`{"filter": {"text": "#2398."}, "limit": 50}`), `"total":1,`, `"seq":2398,`, `"tokens":"500"`)
	wantIn(t, list(`{"filter": {"tasks": [0, 1], "variant": 1, "outcome": "failed"}, "from": -1, "limit": -1}`),
		`"total":1,"rows":[]`)
	wantIn(t, fetch(t, run.Server, run.path("trials/2399")), "Reply 2399", "Be exact.", "orders(id int")
	for _, seq := range []string{"2400", "-1", "99999999999", "x"} {
		wantIn(t, fetch(t, run.Server, run.path("trials/"+seq)), "null", "!{")
	}
}

func TestOnlyTheLastRunsAreKept(t *testing.T) {
	var cache figureCache
	for _, id := range []string{"a", "b", "c", "b"} {
		cache.entry(id).last.Store(&figures{digests: make([]*pb.Digest, keptTrials)})
	}
	if len(cache.runs) != 2 || cache.runs[0].id != "b" || cache.runs[1].id != "c" {
		t.Errorf("it keeps %d runs", len(cache.runs))
	}
}

func asQuestion(setup *store.Setup) { setup.Run.Kind = pb.KindAsk }

func TestBadAddressesAreExplained(t *testing.T) {
	r := newResults(t)
	run, question := r.start("", 2, 1).finish(), r.start("", 1, 1, asQuestion)
	for path, want := range map[string]string{
		"runs/nothing/":         "404 there is no run",
		"runs/%00%ff/":          "404 there is no run",
		"runs/nothing/progress": "404 there is no run",
		"compare?run=" + run.id: "400 takes two runs",
		"compare?run=" + run.id + "&run=" + experiment.Latest: "404 there is no run",
		"compare?run=" + run.id + "&run=" + question.id:       "400 only experiments",
		"assets/layout.html":                                  "404 not found",
	} {
		status, text, _ := strings.Cut(want, " ")
		got := send(t, http.MethodGet, r.URL("")+path, "")
		if code, _ := json.Marshal(got.status); string(code) != status || !strings.Contains(got.body, text) {
			t.Errorf("%s: status %d: %s", path, got.status, got.body)
		}
	}
}
