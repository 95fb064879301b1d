package main

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestTimeInAnAgentsOwnQueueIsNotItsTime(t *testing.T) {
	const work, limit, trials = 400 * time.Millisecond, 1500 * time.Millisecond, 8
	// takes serves so many posts at once, and works before or after a look at the data, or with none.
	takes := func(atOnce int, before, after time.Duration, looks bool) string {
		slots := make(chan struct{}, atOnce)
		return startAgent(t, func(v visit) string {
			slots <- struct{}{}
			defer func() { <-slots }()
			if time.Sleep(before); looks {
				v.sql(totalRevenue)
			}
			time.Sleep(after)
			return rightAnswer
		})
	}
	cases := map[string]struct {
		url, repeat, want string
	}{
		"serial":             {takes(1, 0, work, true), strconv.Itoa(trials), "success"},
		"serial-late-look":   {takes(1, work, 0, true), strconv.Itoa(trials), "success"},
		"serial-silent":      {takes(1, work, 0, false), strconv.Itoa(trials), "success"},
		"two-silent":         {takes(2, 2*work, 0, false), strconv.Itoa(trials), "success"},
		"slow":               {takes(trials, 0, limit+work, true), strconv.Itoa(trials), "budget"},
		"slow-late-look":     {takes(trials, limit+work, 0, true), strconv.Itoa(trials), "budget"},
		"slow-silent":        {takes(trials, limit+work, 0, false), "3", "budget"},
		"slow-serial-silent": {takes(1, limit+work, 0, false), "2", "budget"},
	}
	agents := "AGENTS="
	for name, c := range cases {
		agents += name + "=" + c.url + ","
	}
	s := newStackShell(t, agents[:len(agents)-1])
	s.run("check")
	runs := map[string]*command{}
	for name, c := range cases {
		runs[name] = s.start("--variant", name, "--task", "T5", "--repeat", c.repeat, "--max-seconds", limit.String(),
			"--out", name)
	}
	for name, c := range cases {
		runs[name].exits(0)
		for _, trial := range s.trials(name) {
			expect(t, trial, "outcome", c.want, "first_success", strconv.FormatBool(c.want == "success"))
			if took, _ := time.ParseDuration(trial["seconds"] + "s"); took < work/2 {
				t.Errorf("%s is charged %s, less than it worked", name, took)
			}
		}
	}
}

func TestAnAgentsOwnSlownessBeforeItCallsBackCounts(t *testing.T) {
	const limit = time.Second
	slowOnOdd := func(atOnce int) string {
		slots := make(chan struct{}, atOnce)
		return startAgent(t, func(v visit) string {
			slots <- struct{}{}
			defer func() { <-slots }()
			if trial := v.trial.Get("trial").Str; trial[len(trial)-1]%2 == 1 {
				time.Sleep(limit * 3 / 2)
			}
			v.sql(totalRevenue)
			return rightAnswer
		})
	}
	s := newStackShell(t, "AGENTS=serial="+slowOnOdd(1)+",parallel="+slowOnOdd(10))
	s.run("check")
	runs := map[string]*command{}
	for _, name := range []string{"serial", "parallel"} {
		runs[name] = s.start("--variant", name, "--task", "T5", "--repeat", "6", "--concurrency", "3",
			"--max-seconds", limit.String(), "--out", name)
	}
	for name, run := range runs {
		run.exits(0)
		for seq, trial := range s.trials(name) {
			expect(t, trial, "outcome", [...]string{"success", "budget"}[seq%2])
		}
	}
}

func TestABusyAgentThatAnswersOthersDoesNotPauseTheRun(t *testing.T) {
	var answered atomic.Int32
	const others = 12
	s := newStackShell(t, "PATIENCE=2s", "AGENTS=busy="+startAgent(t, func(v visit) string {
		if strings.HasSuffix(v.trial.Get("trial").Str, "/0") && answered.Load() < others {
			v.WriteHeader(http.StatusTooManyRequests)
			return ""
		}
		time.Sleep(300 * time.Millisecond)
		answered.Add(1)
		return rightAnswer
	}))
	s.run("--variant", "busy", "--task", "T5", "--repeat", strconv.Itoa(others+1), "--concurrency", "2", "--out", "out")
	expect(t, s.trials("out")[0], "outcome", "success")
}
