package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func expectDemoTable(t *testing.T, trials []map[string]string) {
	t.Helper()
	for variant, want := range map[string]string{"workflow": "5 5 0", "single": "4 5 13", "mas": "4 6 30"} {
		got := fmt.Sprint(total(t, trials, variant, "first_success"), total(t, trials, variant, "final_success"),
			total(t, trials, variant, "calls"))
		if got != want {
			t.Errorf("%s: first successes, final successes and calls are %s, want %s", variant, got, want)
		}
	}
	if len(trials) != 18 {
		t.Errorf("%d trials, want 18", len(trials))
	}
}

func TestTheDemoRunsWithNoArgumentsOnEmbeddedServers(t *testing.T) {
	// Built-in suites ignore DATABASE_URL, and a model in the environment spends nothing unless it is asked for.
	s := newShell(t, "DATABASE_URL=postgres://nobody@127.0.0.1:1/none", "LLM_MODEL=dear",
		"LLM_ENDPOINT=http://127.0.0.1:1/v1")
	run := s.run().prints("scripted", "cannot rank", "T5")
	if strings.Contains(run.stderr.String(), "warn") {
		run.fail("the demo warns")
	}
	outs, _ := filepath.Glob("results/demo_*")
	if len(outs) != 1 {
		t.Fatalf("report folders: %v", outs)
	}
	expectDemoTable(t, s.trials(outs[0]))
	for _, name := range []string{"report.html", "results.json", "metrics.csv"} {
		if !strings.Contains(s.read(filepath.Join(outs[0], name)), "scripted") {
			t.Errorf("%s does not say that it is scripted", name)
		}
	}

	s.run("--variant", "MAS", "--task", "t3", "--out", "one")
	expect(t, s.trials("one")[0], "task", "T3", "outcome", "success", "first_success", "false", "calls", "6")
	if lines := strings.Count(s.run("runs", "--json").stdout.String(), `"status":"finished"`); lines != 2 {
		t.Errorf("runs lists %d finished runs, want 2", lines)
	}
}

func TestTheDemoGivesTheSameTableOnAStack(t *testing.T) {
	s := newStackShell(t)
	s.run("--out", "out")
	expectDemoTable(t, s.trials("out"))
}

func TestASecondRunInTheSameFolderIsRefusedWhileOthersWork(t *testing.T) {
	s := newShell(t)
	called, release := make(chan struct{}, 100), make(chan struct{})
	model := startModel(t, func(request chattest.Request) chattest.Response {
		called <- struct{}{}
		<-release
		return scripted(request)
	})
	defer close(release)
	first := s.start("--model", "m", "--endpoint", model.URL, "--variant", "single", "--concurrency", "2", "--out", "out")
	<-called
	<-called

	s.start("--out", "second").exits(exitBadInput).prints("another run is using")
	s.run("runs").prints("running", "0/6")
	s.run("report", "--format", "text").prints("artial", "at least")
	s.start("cancel", "").exits(exitBadInput)
	s.run("cancel", "latest")
	first.exits(exitFailed).prints("cancelled", "masbench resume")
	trials := s.trials("out")
	if len(trials) != 2 {
		t.Fatalf("%d trials are stored, want the 2 that were in flight", len(trials))
	}
	expect(t, trials[0], "outcome", "cancelled", "usage_complete", "false")
	if _, err := os.Stat("second"); err == nil {
		t.Error("the refused run left a folder")
	}
}

func TestBadInputGetsOneLineBeforeAnythingIsSpent(t *testing.T) {
	s := newShell(t)
	model := startModel(t, scripted)
	live := []string{"--model", "m", "--endpoint", model.URL}
	s.write("used/results.json", "{}")
	s.write("mine.csv", "question,sql\nHow many?,SELECT 1\n")
	for _, c := range []struct {
		args string
		says string
	}{
		{"--max-calls -1", "--max-calls"},
		{"--max-tokens=0", "--max-tokens"},
		{"--max-seconds -5", "--max-seconds"},
		{"--sql-timeout soon", "--sql-timeout"},
		{"--retries -1", "--retries"},
		{"--repeat 0", "--repeat"},
		{"--repeat 1000000", "at most"},
		{"--max-run-cost NaN", "--max-run-cost"},
		{"--input-price -1 --output-price 1", "--input-price"},
		{"--input-price 1", "--output-price"},
		{"--max-run-cost 1", "--input-price"},
		{"--max-rows 2 --task T1", "T1"},
		{"--task T9", "T9"},
		{"--variant team", "team"},
		{"--backend demo", "--model"},
		{"--out used", "used"},
		{"--out mine.csv", "not a folder"},
		{"--fail-under 180%", "180%"},
		{"--fail-on-regression nope", "nope"},
		{"--prompt boss=mine.csv", "critic"},
		{"--suite nowhere.yaml", "nowhere.yaml"},
		{"--suite mine.csv", "--database"},
		{"--suite mine.csv --database postgres://reader@127.0.0.1:1/shop", "127.0.0.1:1"},
		{"--endpoint http://127.0.0.1:1/v1", "--endpoint is given more than once"},
		{"--frobnicate", "--frobnicate"},
	} {
		t.Run(c.args, func(t *testing.T) {
			s := &shell{t: t}
			run := s.start(append(live, strings.Fields(c.args)...)...).exits(exitBadInput).prints(c.says)
			if strings.Count(run.stderr.String(), "\n") != 1 || run.stdout.String() != "" {
				run.fail("want one line on standard error and nothing else")
			}
		})
	}
	s.start("--model", "m", "--endpoint", "http://127.0.0.1:1/v1").exits(exitBadInput).prints("127.0.0.1:1")
	s.start("--model", "m").exits(exitBadInput).prints("OPENAI_API_KEY")
	s.start("--backend", "live").exits(exitBadInput).prints("--model")
	s.start("--suite", "sales-full").exits(exitBadInput).prints("--backend live")
	if spent := roleRequests(model); len(spent) > 0 {
		t.Errorf("%d calls were made", len(spent))
	}
	if left, _ := filepath.Glob("results/*"); len(left) > 0 {
		t.Errorf("empty report folders are left: %v", left)
	}
}

func TestFlagsBeatTheEnvironmentWhichBeatsTheFiles(t *testing.T) {
	model := startModel(t, scripted)
	s := newShell(t)
	s.write("masbench.yaml",
		"model: from-yaml\nendpoint: "+model.URL+"\nvariant: [single]\ntask: T1\nmax-output-tokens: 99\nsetup: other.sql\n")
	for i, c := range []struct {
		prepare func()
		args    []string
		model   string
		cap     int64
	}{
		{func() {}, nil, "from-yaml", 99},
		{func() { s.write(".env", "OPENAI_MODEL=from-dotenv\n") }, nil, "from-dotenv", 99},
		{func() { s.env = []string{"LLM_MODEL=from-environment"} }, nil, "from-environment", 99},
		{func() {}, []string{"--model", "typed", "--max-output-tokens", "77"}, "typed", 77},
	} {
		c.prepare()
		s.run(append(c.args, "--backend", "live", "--out", fmt.Sprint("out", i))...)
		requests := roleRequests(model)
		last := requests[len(requests)-1]
		if name, limit := last.Get("model").String(), last.Get("max_tokens").Int()+
			last.Get("max_completion_tokens").Int(); name != c.model || limit != c.cap {
			t.Errorf("the request names %q with a cap of %d, want %q and %d", name, limit, c.model, c.cap)
		}
	}
	s.write("masbench.yaml", "backend: live\n")
	s.start().exits(exitBadInput).prints("masbench.yaml", "by accident")
	s.write("masbench.yaml", "repeat: -3\n")
	s.start().exits(exitBadInput).prints("--repeat", "masbench.yaml")
}

func TestAStackRefusesAnEndpointOrDatabaseThatIsNotItsWorkers(t *testing.T) {
	theirs, other := startModel(t, scripted), startModel(t, scripted)
	s := newStackShell(t, "LLM_ENDPOINT="+theirs.URL, "OPENAI_API_KEY=workers-key")
	s.env = s.env[2:]
	s.start("--model", "m", "--endpoint", other.URL).exits(exitBadInput).prints("LLM_ENDPOINT=", ".env")
	s.write("mine.csv", "question,sql\nHow many?,SELECT count(*) FROM orders\n")
	s.start("--model", "m", "--suite", "mine.csv", "--database", newShop(t).reader).exits(exitBadInput).
		prints("DATABASE_URL=", ".env")
	if len(other.Requests())+len(theirs.Requests()) > 0 {
		t.Error("a refused run made a request")
	}

	s.run("--model", "m", "--task", "T1", "--out", "out")
	if key := theirs.Requests()[0].Header.Get("Authorization"); key != "Bearer workers-key" {
		t.Errorf("the workers sent %q", key)
	}
}

func TestModelsAreCrossedWithVariantsAtTheirOwnPrices(t *testing.T) {
	model := startModel(t, scripted)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.run("--model", "small,large", "--input-price", "1,10", "--output-price", "2,20", "--task", "T1", "--out", "out")
	trials := s.trials("out")
	if len(trials) != 5 {
		t.Fatalf("%d trials, want the workflow once and two variants on two models", len(trials))
	}
	for _, trial := range trials {
		one := []map[string]string{trial}
		price := map[string]float64{"small": 1, "large": 10}[trial["model"]]
		want := (total(t, one, "", "input_tokens") + 2*total(t, one, "", "output_tokens")) * price / 1e6
		if got := total(t, one, "", "cost_usd"); got < want*0.999 || got > want*1.001 {
			t.Errorf("cost %v, want %v, in %v", got, want, trial)
		}
	}
}

func TestARolesPromptCanBeReplacedAndIsRecorded(t *testing.T) {
	model := startModel(t, scripted)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.run("init", "--prompts", "prompts")
	s.write("prompts/critic.txt", s.read("prompts/critic.txt")+"Be as strict as an auditor.\r\n")
	s.run("--model", "m", "--variant", "mas", "--task", "T1", "--out", "plain")
	s.run("--model", "m", "--variant", "mas", "--task", "T1", "--out", "strict", "--prompt", "critic=prompts/critic.txt")
	for i, request := range roleRequests(model) {
		if got, want := strings.Contains(request.Body, "auditor"), i == 7; got != want {
			t.Errorf("request %d for %s: has the new prompt: %v", i, asked(request), got)
		}
	}
	s.run("compare", "plain", "strict").prints("critic")
}
