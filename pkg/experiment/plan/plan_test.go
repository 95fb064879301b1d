package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

func TestTheOrderIsSeededPairedAndExtendable(t *testing.T) {
	run := &pb.Run{Seed: 42, Repeats: 3, Variants: []*pb.Variant{{}, {}, {}}}
	tasks := []*pb.Task{{}, {Paraphrases: []string{"again"}}, {}, {}, {}}
	const variants, questions = 3, 6
	order := slices.Collect(Trials(run, tasks, 1))

	distinct := map[store.Planned]bool{}
	for i, trial := range order {
		distinct[trial] = true
		if first := order[i-i%variants]; trial.Task != first.Task || trial.Paraphrase != first.Paraphrase ||
			int(trial.Repeat) != 1+i/(variants*questions) {
			t.Errorf("trial %d, %+v, is apart from its question's other variants or its repeat", i, trial)
		}
	}
	if each := TrialsPerVariant(run, tasks); len(distinct) != 3*variants*questions || variants*each != int64(len(order)) {
		t.Errorf("%d distinct trials of %d, counted as %d for each variant", len(distinct), len(order), each)
	}
	if later := slices.Collect(Trials(run, tasks, 2)); !slices.Equal(later, order[variants*questions:]) {
		t.Error("extending a pilot gives another order than planning it whole")
	}
	if run.Seed++; slices.Equal(order, slices.Collect(Trials(run, tasks, 1))) {
		t.Error("another seed gives the same order")
	}
}

func TestLimitsAreRaisedOnlyWhereTheyAreOpenAndTooLow(t *testing.T) {
	team := &agent.Design{PerAttempt: agent.CostEstimate{Calls: 4, CallsWithSchema: 2, Queries: 1}}
	small := Demand{Designs: []*agent.Design{team}, Briefs: []*pb.Brief{{Schema: "t(a int)"}},
		Tasks: []*pb.Task{{Question: "How many?"}}}
	if limits, raised := Fit(&pb.Limits{}, small); len(raised) > 0 || !proto.Equal(limits, pb.DefaultLimits()) {
		t.Errorf("a small suite raises %v", raised)
	}

	warehouse := small
	warehouse.Briefs, warehouse.Needs = []*pb.Brief{{Schema: strings.Repeat("x", 60_000)}}, Needs{
		Rows: 9000, Took: 20 * time.Second,
	}
	limits, raised := Fit(&pb.Limits{MaxAttempts: 4}, warehouse)
	if limits.GetMaxCalls() != 16 || limits.GetMaxTokens() < 4*2*20_000 || limits.SQLTimeout() != time.Minute ||
		limits.GetMaxRows() != 18_000 || limits.MaxWorking() < 4*time.Minute+2*time.Minute || len(raised) != 5 {
		t.Errorf("a warehouse gets %v, after %v", limits, raised)
	}
	if limits, _ = Fit(&pb.Limits{MaxTokens: 500, MaxRows: 7}, warehouse); limits.GetMaxTokens() != 500 ||
		limits.GetMaxRows() != 7 {
		t.Errorf("typed limits became %v", limits)
	}
}

func TestLimitsFitAQuestionForTheUserLongQueriesAndNoSchemaThatNobodyReads(t *testing.T) {
	design := &agent.Design{PerAttempt: agent.CostEstimate{Calls: 6, CallsWithSchema: 5, CallsToAsk: 5}}
	fit := func(schemaBytes int, unread bool) *pb.Limits {
		limits, _ := Fit(&pb.Limits{}, Demand{
			Designs: []*agent.Design{design}, Briefs: []*pb.Brief{{Schema: strings.Repeat("x", schemaBytes)}},
			Tasks: []*pb.Task{{References: []string{strings.Repeat("x", 1500)}}}, SchemaUnread: unread,
		})
		return limits
	}
	if limits := fit(30_000, true); limits.GetMaxCalls() != 17 || limits.GetMaxOutputTokens() != 1300 ||
		!proto.Equal(limits, fit(30_000, false)) {
		t.Errorf("an ordinary schema gets %v", limits)
	}
	if large := fit(2_000_000, true); !proto.Equal(large, fit(200_000, true)) ||
		large.GetMaxTokens() >= fit(200_000, false).GetMaxTokens() {
		t.Errorf("a schema that nobody reads gets %v", large)
	}
}

func TestATeamsCeilingTakesEachPriceFromItsDearestModel(t *testing.T) {
	variant := &pb.Variant{
		Roles: []string{"reads", "writes"}, Models: map[string]int32{"reads": 0, "writes": 1},
		Limits: &pb.Limits{MaxTokens: 2_000_000, MaxCalls: 1, MaxOutputTokens: 1_000_000},
	}
	run := &pb.Run{Models: []*pb.Model{{Prices: &pb.Prices{Input: 4}}, {Prices: &pb.Prices{Output: 9}}}}
	if most := MostPerTrial(run, variant).GetUsd(); most < 4+9 {
		t.Errorf("a million tokens read by one and written by the other cost $13, and the ceiling is $%v", most)
	}
}
