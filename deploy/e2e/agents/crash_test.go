//go:build unix

package agents

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// A killed gateway takes its count of the trial's calls with it, so the whole budget is held against the run's cap.
func TestAKilledGatewaysTrialCountsItsWholeBudgetAgainstTheCap(t *testing.T) {
	var posts atomic.Int32
	posted := make(chan struct{})
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if posts.Add(1) == 1 {
			close(posted)
			<-r.Context().Done()
			return
		}
		_, _ = io.WriteString(w, `{"sql": "SELECT sum(total) FROM orders WHERE status = 'completed'", "chart": "bar", `+
			`"summary": "15260.", "claim": 15260}`)
	}))
	t.Cleanup(agent.Close)
	stack := harness.NewStack(t)
	stack.Env = append(stack.Env, "AGENTS=mine="+agent.URL, "ACK_WAIT=2s")
	stack.Start("serve", "scheduler", "collector", "demo-model", "--listen", "127.0.0.1:0").AwaitOutput(`"serving"`)
	gateway := stack.Start("serve", "gateway")
	gateway.AwaitOutput(`"serving"`)

	run := stack.Start("run", "--variant", "mine", "--task", "T5", "--repeat", "2", "--max-run-tokens", "16000",
		"--out", "out")
	select {
	case <-posted:
	case <-time.After(2 * time.Minute):
		t.Fatal("the agent was never posted a trial")
	}
	gateway.Restart()

	if status := run.Wait(); status != 1 || !strings.Contains(run.Stderr(), "--max-run-tokens") {
		t.Fatalf("exit status %d, want a pause at the cap", status)
	}
	trials := harness.Trials(t, filepath.Join(stack.Dir, "out"))
	if len(trials) != 1 || trials[0]["outcome"] != "success" || trials[0]["usage_complete"] != "false" ||
		trials[0]["known_tokens"] != "0" {
		t.Errorf("the trials are %v, want the one that was taken over, with unknown usage", trials)
	}
}
