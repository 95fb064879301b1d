//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

type dashboard struct {
	Panels []struct {
		Title   string
		Targets []struct {
			Expr, RawSQL string
			Datasource   struct{ UID, Type string }
		}
	}
	Templating struct{ List []struct{ Query string } }
}

var dashboardsDir = filepath.Join(harness.Root(), "deploy", "grafana", "dashboards")

func readDashboard(t *testing.T, name string) (board dashboard) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dashboardsDir, name+".json"))
	check(t, err)
	check(t, json.Unmarshal(text, &board))
	return board
}

// query returns the first query of the panel with a title.
func (d dashboard) query(t *testing.T, title string) string {
	t.Helper()
	for _, panel := range d.Panels {
		if panel.Title == title {
			return panel.Targets[0].Expr + panel.Targets[0].RawSQL
		}
	}
	t.Fatalf("there is no panel %q", title)
	return ""
}

func TestTheCommittedDashboardsAreGenerated(t *testing.T) {
	t.Parallel()
	fresh := t.TempDir()
	run(t, filepath.Join(harness.Root(), "deploy", "tools"), append(os.Environ(), "GOWORK=off"), "go", "run",
		"./dashboards", fresh)
	run(t, fresh, os.Environ(), "diff", "-r", "--strip-trailing-cr", dashboardsDir, fresh)
}

func TestEveryOperationsPanelHasDataAfterTheDemo(t *testing.T) {
	t.Parallel()
	s, board := newStack(t), readDashboard(t, "operations")
	collector := s.serve("collector", "collector")
	roles := s.serve("roles", "scheduler workflow single planner sql-agent analyst critic --slots 1")
	prometheus := startPrometheus(t, collector, roles)
	prometheus.await("the first scrapes", "sum(up) == 2", func([]series) bool { return true })
	// The demo falls between two scrapes, so its counters are never seen to rise.
	prometheus.Freeze()
	s.Run(strings.Fields("run" + longLimits)...)
	prometheus.Thaw()
	for _, panel := range board.Panels {
		for _, target := range panel.Targets {
			prometheus.await(panel.Title, target.Expr, func([]series) bool { return true })
		}
	}
	trials := "sum(" + board.query(t, "Trials a minute") + ")"
	prometheus.await("the demo's 18 trials", trials, func(found []series) bool { return found[0].value() == 18 })

	s.model.Hold(callsBy("roles"))
	s.submit("--variant single --repeat 3 --concurrency 18")
	prometheus.await("the role to scale", board.query(t, "Role to scale"), func(found []series) bool {
		return slices.ContainsFunc(found, func(s series) bool { return s.Metric["role"] == "single" && s.value() > 5 })
	})
}

type prometheus struct {
	*harness.Process
	t       *testing.T
	address string
}

type series struct {
	Metric map[string]string
	Values [][2]any
}

// value is the series' highest. It is -1 if it has no number.
func (s series) value() float64 {
	highest := -1.0
	for _, point := range s.Values {
		if value, _ := strconv.ParseFloat(point[1].(string), 64); value > highest {
			highest = value
		}
	}
	return highest
}

func startPrometheus(t *testing.T, workers ...*worker) prometheus {
	t.Helper()
	config := "global: {scrape_interval: 1s}\nscrape_configs:\n- job_name: masbench\n  static_configs:\n"
	for i, w := range workers {
		config += fmt.Sprintf("  - {targets: [%q], labels: {service: service-%d}}\n", w.address, i)
	}
	dir, p := t.TempDir(), prometheus{t: t, address: harness.FreeAddress(t)}
	check(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	p.Process = harness.Start(t, "prometheus", func() *exec.Cmd {
		return exec.Command("prometheus", "--config.file", filepath.Join(dir, "prometheus.yml"), "--storage.tsdb.path", dir,
			"--web.listen-address", p.address)
	})
	return p
}

// await runs a query over the last five minutes, until it gives a number and its result is the wanted one.
func (p prometheus) await(what, query string, wanted func([]series) bool) {
	p.t.Helper()
	harness.Await(p.t, what, func(ctx context.Context) error {
		now := time.Now().Unix()
		form := url.Values{"query": {query}, "start": {fmt.Sprint(now - 300)}, "end": {fmt.Sprint(now)}, "step": {"1"}}
		body, err := fetch(ctx, "http://"+p.address+"/api/v1/query_range?"+form.Encode())
		if err != nil {
			return err
		}
		var reply struct{ Data struct{ Result []series } }
		if err := json.Unmarshal(body, &reply); err != nil {
			return err
		}
		if found := reply.Data.Result; !slices.ContainsFunc(found, func(s series) bool { return s.value() >= 0 }) ||
			!wanted(found) {
			return fmt.Errorf("got %.500s", body)
		}
		return nil
	})
}

func TestEveryExperimentPanelHasDataAfterTheDemo(t *testing.T) {
	t.Parallel()
	s, board := newStack(t), readDashboard(t, "experiment")
	s.serve("all", "scheduler collector workflow single planner sql-agent analyst critic")
	reader := connectAsGrafana(t, s.Postgres.URL)
	s.Run(strings.Fields("run --out out" + longLimits)...)
	id := readTrials(t, s.Dir, "out")[0]["run"]
	show := func(query, run string) string {
		t.Helper()
		table, err := tableText(t.Context(), reader, strings.ReplaceAll(query, "${run:sqlstring}", "'"+run+"'"))
		check(t, err)
		return table
	}
	want := func(got string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Errorf("want %q in:\n%s", part, got)
			}
		}
	}

	want(show(board.Templating.List[0].Query, ""), "latest\n"+id)
	for _, panel := range board.Panels {
		latest := show(panel.Targets[0].RawSQL, "latest")
		if want(strings.ToLower(latest), "scripted"); latest != show(panel.Targets[0].RawSQL, id) {
			t.Errorf("%s shows another run as the latest", panel.Title)
		}
	}
	want(show(board.query(t, "Variants"), id), "mas (scripted)|6|4|6|30|", "single (scripted)|6|4|5|13|", "|unknown|0",
		"workflow|6|5|5|0|0|0.0000 USD|0")

	s.Run(strings.Fields("run --variant single,mas-no-critic --reuse out" + longLimits)...)
	for _, title := range []string{"Working time by variant", "Time a trial by role"} {
		if got := show(board.query(t, title), "latest"); strings.Contains(got, "single") || !strings.Contains(got, "mas") {
			t.Errorf("%s, with single reused: %s", title, got)
		}
	}

	s.count("UPDATE results SET usage_complete = false WHERE variant = 'mas' AND task = 'T1' RETURNING 1")
	for _, title := range []string{"Variants", "Tokens a trial by variant", "Tokens a trial by role"} {
		for line := range strings.Lines(show(board.query(t, title), id)) {
			if strings.Contains(line, "at least") != strings.HasPrefix(line, "mas") {
				t.Errorf("%s, with a team trial of unknown usage: %s", title, line)
			}
		}
	}

	// The first two are the world's doing, and the last is a request that the provider would not take.
	for _, change := range []string{
		"'provider_error' WHERE variant = 'mas' AND task = 'T1'",
		"'harness_error' WHERE variant = 'mas' AND task = 'T2'",
		"'provider_error' WHERE variant = 'mas' AND task = 'T4'",
	} {
		s.count("UPDATE results SET first_success = false, final_success = false, outcome = " + change + " RETURNING 1")
	}
	want(show(board.query(t, "Run"), id), "Partial: 6 of them are left out")
	want(show(board.query(t, "Variants"), id), "mas (scripted)|4|1|3|", "single (scripted)|4|2|3|", "workflow|4|3|3|")
	want(show(board.query(t, "Success by variant"), id), "mas (scripted)|0.25|0.75")
	want(show(board.query(t, "Outcomes"), id), "mas (scripted)|provider_error|1|1", "mas (scripted)|harness_error|0|1")

	s.count("UPDATE results SET outcome = 'declined' WHERE variant = 'workflow' AND task = 'T3' RETURNING 1")
	s.count("UPDATE results SET outcome = 'should_decline' WHERE variant = 'workflow' AND task = 'T4' RETURNING 1")
	want(show(board.query(t, "Right, declined and wrong"), id), "single (scripted)|3|0|1|0", "workflow|1|1|1|1")

	_, err := reader.Exec(t.Context(), "SET default_transaction_read_only = off")
	check(t, err)
	for _, query := range []string{"TABLE tasks", "SELECT body FROM results", "DELETE FROM results"} {
		if _, err := reader.Exec(t.Context(), query); !strings.Contains(fmt.Sprint(err), "permission denied") {
			t.Errorf("Grafana's role ran %q: %v", query, err)
		}
	}
}

// connectAsGrafana runs the stack's script of roles twice, as two `up`s do, and logs in with the second one's password.
func connectAsGrafana(t *testing.T, resultsURL string) *pgx.Conn {
	t.Helper()
	config, err := pgx.ParseConfig(resultsURL)
	check(t, err)
	for _, password := range []string{"first", "it's the second"} {
		env := append(os.Environ(), "POSTGRES_PASSWORD="+config.Password, "DASHBOARDS_PASSWORD="+password)
		run(t, harness.Root(), env, "psql", "--no-psqlrc", "--file=deploy/postgres/roles.sql", resultsURL)
	}
	config.User, config.Password = "masbench_dashboards", "it's the second"
	conn, err := pgx.ConnectConfig(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return conn
}

// tableText gives a query's rows as lines of cells between bars. A result with no rows, or with a NULL, is an error.
func tableText(ctx context.Context, conn *pgx.Conn, query string) (string, error) {
	result := conn.PgConn().ExecParams(ctx, query, nil, nil, nil, nil).Read()
	if result.Err == nil && len(result.Rows) == 0 {
		return "", errors.New("no rows from " + query)
	}
	var text strings.Builder
	for _, row := range result.Rows {
		if slices.ContainsFunc(row, func(cell []byte) bool { return cell == nil }) {
			return "", errors.New("a NULL from " + query)
		}
		text.Write(append(bytes.Join(row, []byte("|")), '\n'))
	}
	return text.String(), result.Err
}
