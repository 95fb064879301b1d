package main

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func TestASpentQuotaPausesTheRunAndCostsNoVariantATrial(t *testing.T) {
	model := &switchable{}
	server := startModel(t, model.answer)
	s := newShell(t)
	model.use(at(20, 1000, chattest.Failure(http.StatusTooManyRequests, "insufficient_quota", "You are out of credit.")))
	s.start("--model", "m", "--endpoint", server.URL, "--out", "out", "--fail-under", "0").
		exits(exitFailed).prints("paused", "out of credit", "masbench resume", "--endpoint URL", "artial")
	s.start("report", "--format", "md", "--fail-under", "0").exits(exitMissed)

	s.start("resume", "--endpoint", server.URL, "--model", "other").exits(exitBadInput).prints("uses m")
	elsewhere := startModel(t, scripted)
	s.start("resume", "--endpoint", elsewhere.URL).exits(exitBadInput).prints("same --endpoint")
	if len(elsewhere.Requests()) > 0 {
		t.Error("the other endpoint was called")
	}

	// Another run in the folder leaves the paused one alone.
	model.use(nil)
	s.run("--out", "demo")
	s.run("resume", "out", "--endpoint", server.URL)
	trials := s.trials("out")
	expectDemoTable(t, trials)
	if model.calls != 43-19 || total(t, trials, "", "usage_complete") != 18 {
		t.Errorf("resuming made %d calls, want the %d that were left, and complete usage", model.calls, 43-19)
	}
}

func TestAnInterruptLetsTrialsFinishAndLeavesAPartialReport(t *testing.T) {
	called, release := make(chan struct{}, 100), make(chan struct{})
	model := startModel(t, func(request chattest.Request) chattest.Response {
		called <- struct{}{}
		<-release
		return scripted(request)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	run := s.start("--model", "m", "--concurrency", "3", "--out", "out")
	<-called
	run.interrupt()
	run.awaitStderr("Pausing")
	close(release)
	run.exits(exitInterrupted).prints("masbench resume", "artial")
	if stored := len(s.trials("out")); stored < 3 || stored > 6 {
		t.Errorf("%d trials are stored, want those that were admitted", stored)
	}
	s.run("resume")
	expectDemoTable(t, s.trials("out"))
	if calls := len(roleRequests(model)); calls != 43 {
		t.Errorf("%d calls in all, want 43", calls)
	}
}

func TestARunStopsCloseToItsCapAndGoesOnUnderAHigherOne(t *testing.T) {
	var spent atomic.Int64
	model := startModel(t, func(request chattest.Request) chattest.Response {
		response := scripted(request)
		spent.Add(chattest.Request{Body: response.Body}.Get("usage.total_tokens").Int())
		return response
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	// At these prices a dollar is a thousand tokens.
	for flag, caps := range map[string][3]string{
		"--max-run-tokens": {"9000", "16000", "100000"}, "--max-run-cost": {"9", "16", "100"},
	} {
		spent.Store(0)
		out := strings.TrimLeft(flag, "-")
		// A run stops within one reserve of its cap, at a token a byte.
		// In dollars, that prices input as if it were written to a cache.
		reserve := map[string]int64{"--max-run-tokens": 5000, "--max-run-cost": 6000}[flag]
		near := func(limit int64) {
			if got := spent.Load(); got > limit || got < limit-reserve {
				t.Errorf("%s: spent %d tokens under a cap of %d", flag, got, limit)
			}
		}
		s.start("--model", "m", "--input-price", "1000", "--output-price", "1000", flag, caps[0],
			"--out", out).exits(exitFailed).prints("paused", flag+" HIGHER")
		near(9000)
		s.start("resume").exits(exitFailed).prints(flag)
		near(9000)
		s.start("resume", flag, caps[1]).exits(exitFailed).prints(flag)
		near(16000)
		s.run("resume", flag, caps[2])
		trials := s.trials(out)
		expectDemoTable(t, trials)
		if recorded := total(t, trials, "", "known_tokens"); recorded != float64(spent.Load()) {
			t.Errorf("%s: %v tokens are recorded and %d were spent", flag, recorded, spent.Load())
		}
	}
}

func TestCallsOfUnknownUsageCountAgainstTheCapAtTheirReserve(t *testing.T) {
	model := startModel(t, func(request chattest.Request) chattest.Response {
		return edited(scripted(request), `"usage"`, `"other"`)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.start("--model", "m", "--variant", "single", "--max-run-tokens", "12000", "--out", "out").exits(exitFailed).
		prints("--max-run-tokens")
	if calls := len(roleRequests(model)); calls != 3 {
		t.Errorf("%d calls, want the 3 whose reserves fit", calls)
	}
}

func TestRetryingErrorsKeepsTheirSpendingAndAPilotCanBeExtended(t *testing.T) {
	model := &switchable{}
	s := newStackShell(t, "LLM_ENDPOINT="+startModel(t, model.answer).URL)
	model.use(func(call int, _ chattest.Request) chattest.Response {
		if call == 1 {
			return chattest.Completion(`{"sql": "SELECT 1"}`, 4321, 0)
		}
		return chattest.Failure(http.StatusBadRequest, "content_filter", "No.")
	})
	s.run("--model", "m", "--variant", "single", "--task", "T1", "--out", "out")
	expect(t, s.trials("out")[0], "outcome", "provider_error", "known_tokens", "4321")

	model.use(nil)
	s.run("resume").prints("finished already")
	s.run("resume", "--retry-errors").prints("4,321")
	expect(t, s.trials("out")[0], "outcome", "success")

	s.run("resume", "--repeat", "3")
	if trials := s.trials("out"); len(trials) != 3 || total(t, trials, "", "repeat") != 1+2+3 || model.calls != 6 {
		t.Errorf("after %d calls the trials are %v, want one for each repeat", model.calls, trials)
	}
	s.start("resume", "--repeat", "2").exits(exitBadInput).prints("extended")
}
