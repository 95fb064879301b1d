//go:build unix

package fair

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	maxWorking = flag.Duration("max-seconds", 3*time.Second,
		"a trial's working time, where calls hang or the process is frozen")
	freeze = flag.Duration("freeze", 4*time.Second, "how long the process is frozen")
)

func fails(status int) interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		http.Error(w, "<html>Try later</html>", status)
		return true
	}
}

func hangs(_ http.ResponseWriter, r *http.Request, _ int) bool {
	<-r.Context().Done()
	return true
}

// only limits a fault to the calls whose request has all of some texts.
func only(fault interceptor, texts ...string) interceptor {
	return func(w http.ResponseWriter, r *http.Request, call int) bool {
		body, _ := io.ReadAll(r.Body)
		for _, text := range texts {
			if !bytes.Contains(body, []byte(text)) {
				return false
			}
		}
		return fault(w, r, call)
	}
}

// oneIn limits a fault to every nth call.
func oneIn(n int, fault interceptor) interceptor {
	return func(w http.ResponseWriter, r *http.Request, call int) bool { return call%n == 0 && fault(w, r, call) }
}

func TestAnOutageOfTheProviderIsWaitedOut(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]interceptor{
		"502": fails(http.StatusBadGateway),
		"400": fails(http.StatusBadRequest),
		"empty replies": func(w http.ResponseWriter, _ *http.Request, _ int) bool {
			reply(w, object{"choices": []object{{"message": object{"content": ""}}}, "usage": object{"prompt_tokens": 9}})
			return true
		},
		"for one role":  only(fails(http.StatusBadGateway), `"review"`),
		"for some only": oneIn(2, fails(http.StatusInternalServerError)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := onSetup(t)
			e.setPatience(90 * *outage)
			run := e.startToMidRun()
			e.model.intercept(fault)
			e.model.release()
			time.Sleep(3 * *outage)
			e.model.intercept(nil)
			e.wantFinished(run)
		})
	}
}

func TestALastingOutageOfTheProviderPausesTheRun(t *testing.T) {
	t.Parallel()
	for cause, fault := range map[string]interceptor{"HTTP 502": fails(http.StatusBadGateway), "no reply": hangs} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			e := onSetup(t)
			e.setPatience(2 * time.Second)
			run := e.startToMidRun("--max-seconds", maxWorking.String())
			e.model.intercept(fault)
			e.model.release()
			e.wantPaused(run, cause)
			e.model.intercept(nil)
			e.wantFinished(e.resume())
		})
	}
}

func TestCallsThatHangOrStallAreNotTheVariantsTime(t *testing.T) {
	t.Parallel()
	// A stall is known by the calls before it.
	slows := func(_ http.ResponseWriter, _ *http.Request, call int) bool {
		if third := undisturbedCalls() / 3; call > third && call < 2*third {
			time.Sleep(*maxWorking - 2**latency)
		}
		return false
	}
	for name, fault := range map[string]interceptor{
		"hang": oneIn(min(40, *tasks), hangs), "stall": oneIn(3, slows), "slowdown": slows,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := onSetup(t)
			e.model.intercept(fault)
			e.wantFinished(e.start("--max-seconds", maxWorking.String()))
		})
	}
}

func TestAFrozenProcessChargesNobody(t *testing.T) {
	t.Parallel()
	e := onDatabase(t)
	e.Env = append(e.Env, "ACK_WAIT="+min(10*time.Second, *freeze/2).String())
	run := e.startToMidRun("--max-seconds", maxWorking.String())
	run.Freeze()
	e.model.release()
	time.Sleep(*freeze)
	run.Thaw()
	e.wantFinished(run)
}

// agentWithTimeout waits a second for the model, and counts the times that it gave up.
func agentWithTimeout(gaveUp *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), time.Second+2**latency)
		defer cancel()
		if outsideAgent(w, r.WithContext(ctx)); ctx.Err() != nil {
			gaveUp.Add(1)
		}
	}
}

func longReply(w http.ResponseWriter, _ *http.Request, _ int) bool {
	time.Sleep(*maxWorking + 500*time.Millisecond)
	reply(w, object{
		"choices": []object{{
			"finish_reason": "stop", "message": object{"content": `{"sql": "SELECT 1"}` + strings.Repeat(" ", 2000)},
		}},
		"usage": object{"prompt_tokens": 300, "completion_tokens": 650},
	})
	return true
}

func TestAnAgentThatGivesUpOnALongReplyFailsByItself(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	e.agentURL = serve(t, agentWithTimeout(new(atomic.Int32)))
	e.model.intercept(only(longReply, `"content":"What is the revenue of store 3?"`))
	if status := e.wait(e.start()); status != 0 || e.coverage()["partial"] != false {
		t.Fatalf("exit status %d and coverage %v, want a whole run", status, e.coverage())
	}
	for _, trial := range e.trials() {
		if trial["task"] == "3" && trial["variant"] == "outside" && trial["outcome"] != "bad_format" {
			t.Errorf("want bad_format, got %v", trial)
		}
	}
}

func TestAnAgentThatIsRestartedLosesNoTrial(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	agent := httptest.NewServer(http.HandlerFunc(outsideAgent))
	e.agentURL = agent.URL
	var stop sync.Once
	e.model.intercept(only(func(http.ResponseWriter, *http.Request, int) bool {
		stop.Do(func() {
			_ = agent.Config.Close()
			time.Sleep(*outage)
			if listener, err := net.Listen("tcp", agent.Listener.Addr().String()); err == nil {
				t.Cleanup(func() { listener.Close() })
				go func() { _ = http.Serve(listener, http.HandlerFunc(outsideAgent)) }()
			}
		})
		return false
	}, `"content":"What is the revenue of store 3?"`))
	e.wantFinished(e.start())
}

func TestAnAgentThatGivesUpDuringAnOutageIsPostedAgain(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	var gaveUp atomic.Int32
	e.agentURL = serve(t, agentWithTimeout(&gaveUp))
	e.model.intercept(fails(http.StatusBadGateway))
	run := e.start()
	for deadline := time.Now().Add(time.Minute); gaveUp.Load() == 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the agent never gave up")
		}
	}
	e.model.intercept(nil)
	e.wantFinished(run)
}

func (e *experiment) coverage() object {
	e.t.Helper()
	var results any
	text, err := os.ReadFile(filepath.Join(e.out, "results.json"))
	must(e.t, err)
	must(e.t, json.Unmarshal(text, &results))
	return field(results, "analysis", "coverage").(object)
}

func TestATrialThatCannotBeFinishedLeavesWithItsPairs(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	e.setPatience(20 * time.Second)
	e.model.intercept(only(fails(http.StatusInternalServerError), `"review"`, "store 3?"))
	run := e.start()
	if status := e.wait(run); status != 0 || !strings.Contains(run.Stdout(), "--retry-errors") {
		t.Fatalf("exit status %d, want 0 and how to go on: %s", status, run.Stdout())
	}
	if got := e.coverage(); got["partial"] != true || got["compared_trials"] != float64(len(callsPerTrial)*(*tasks-1)) {
		t.Errorf("want a partial run that compares all tasks but one, got %v", got)
	}
	e.model.intercept(nil)
	e.wantFinished(e.resume("--retry-errors"))
}

func TestWhatAVariantCausesStillCounts(t *testing.T) {
	t.Parallel()
	refuses := func(code string) interceptor {
		return func(w http.ResponseWriter, _ *http.Request, _ int) bool {
			w.WriteHeader(http.StatusBadRequest)
			reply(w, object{"error": object{"message": "No.", "code": code}})
			return true
		}
	}
	for name, c := range map[string]struct {
		fault interceptor
		want  string
	}{
		"a prompt that is too long":      {refuses("context_length_exceeded"), "provider_error"},
		"a request that is never taken":  {refuses("unheard_of"), "provider_error"},
		"a reply that is slow, and long": {longReply, "budget"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := onSetup(t)
			e.model.intercept(only(c.fault, "store 3?"))
			if status := e.wait(e.start("--max-seconds", maxWorking.String())); status != 0 {
				t.Fatalf("exit status %d", status)
			}
			for _, trial := range e.trials() {
				if (trial["outcome"] == c.want) != (trial["task"] == "3") {
					t.Errorf("want %s for task 3 alone, got %v", c.want, trial)
				}
			}
			if got := e.coverage(); got["partial"] != false {
				t.Errorf("want every trial compared, got %v", got)
			}
		})
	}
}
