package main

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// unscripted answers as the demo does without saying so, so that the probe treats it as any other local server.
func unscripted(request chattest.Request) chattest.Response {
	return edited(scripted(request), `"masbench-demo"`, `"other"`)
}

// BenchmarkRateLimit runs 500 trials, with default settings, against an endpoint that allows 20 requests a second.
func BenchmarkRateLimit(b *testing.B) {
	const allowed = 20
	for name, retryAfter := range map[string][]string{"silent": nil, "Retry-After": {"1"}} {
		b.Run(name, func(b *testing.B) {
			limiter := rate.NewLimiter(allowed, allowed)
			model := chattest.Start(b, func(request chattest.Request) chattest.Response {
				if !limiter.Allow() {
					return chattest.Response{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": retryAfter}}
				}
				time.Sleep(300 * time.Millisecond)
				return unscripted(request)
			})
			s, calls := newShell(b), 0.0
			for b.Loop() {
				out := b.TempDir()
				s.run("--model", "m", "--endpoint", model.URL, "--variant", "single", "--task", "T1,T2",
					"--repeat", "250", "--out", out)
				trials := s.trials(out)
				if right := total(b, trials, "", "final_success"); right != 500 {
					b.Fatalf("%v of 500 trials are right", right)
				}
				calls += total(b, trials, "", "calls")
			}
			b.ReportMetric(100*calls/b.Elapsed().Seconds()/allowed, "%-of-rate")
		})
	}
}

func TestAServerThatHandlesOneRequestAtATimeIsSentOneAtATime(t *testing.T) {
	var processor sync.Mutex
	inHand := make(chan struct{}, 100)
	model := chattest.Start(t, func(request chattest.Request) chattest.Response {
		if fromRole(request) {
			if inHand <- struct{}{}; len(inHand) > 1 {
				t.Errorf("%d calls are in the server's queue", len(inHand))
			}
			defer func() { <-inHand }()
		}
		processor.Lock()
		defer processor.Unlock()
		time.Sleep(200 * time.Millisecond)
		return unscripted(request)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	if run := s.run("--model", "m", "--variant", "single", "--task", "T1,T2,T4",
		"--out", "out"); strings.Contains(run.stdout.String(), "scripted") {
		run.fail("the server did not say that it is scripted")
	}
}

func TestAQueueAtTheServerDecidesNoScore(t *testing.T) {
	var processor sync.Mutex
	model := chattest.Start(t, func(request chattest.Request) chattest.Response {
		processor.Lock()
		defer processor.Unlock()
		time.Sleep(400 * time.Millisecond)
		return unscripted(request)
	})
	// A trial takes 0.8 s alone, and eight at once would take 6.4 s each.
	s, out := newShell(t), t.TempDir()
	s.run("--model", "m", "--endpoint", model.URL, "--variant", "single", "--task", "T1,T2", "--repeat", "4",
		"--max-seconds", "3", "--out", out)
	if right := total(t, s.trials(out), "", "final_success"); right != 8 {
		t.Errorf("%v of 8 trials are right", right)
	}
}
