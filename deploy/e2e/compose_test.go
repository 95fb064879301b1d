//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

type composeService struct {
	Image       string
	User        string
	Entrypoint  []string
	Command     []string
	Environment map[string]string
	Ports       []string
	Volumes     []any
	Healthcheck struct{ Test []string }
	DependsOn   map[string]any `yaml:"depends_on"`
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(), path))
	check(t, err)
	return string(text)
}

func readYAML(t *testing.T, path string, into any) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(readFile(t, path)), into))
}

func readCompose(t *testing.T) map[string]composeService {
	t.Helper()
	var compose struct{ Services map[string]composeService }
	readYAML(t, "compose.yaml", &compose)
	return compose.Services
}

func TestComposeAndPrometheusHaveEveryService(t *testing.T) {
	t.Parallel()
	services, want := readCompose(t), slices.Sorted(slices.Values(serviceNames(t)))
	var served []string
	for name, service := range services {
		if len(service.Command) > 1 && service.Command[0] == "serve" && service.Command[1] == name {
			served = append(served, name)
		}
	}
	var prometheus struct {
		Jobs []struct {
			DNS []struct{ Names []string } `yaml:"dns_sd_configs"`
		} `yaml:"scrape_configs"`
	}
	readYAML(t, "deploy/prometheus/prometheus.yml", &prometheus)
	for what, got := range map[string][]string{
		"compose.yaml serves": served, "Prometheus looks for": prometheus.Jobs[0].DNS[0].Names,
	} {
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s %v, and masbench has %v", what, got, want)
		}
	}
}

// `docker compose run` sets each of its dependencies back to one replica.
func TestRunningAppKeepsTheWorkersScale(t *testing.T) {
	t.Parallel()
	services := readCompose(t)
	for reached := []string{"app"}; len(reached) > 0; reached = reached[1:] {
		if _, scales := services[reached[0]].Environment["WORKER_SLOTS"]; scales {
			t.Errorf("app depends on %s", reached[0])
		}
		reached = slices.AppendSeq(reached, maps.Keys(services[reached[0]].DependsOn))
	}
}

func TestComposeKeepsSecretsAndPortsToItself(t *testing.T) {
	t.Parallel()
	keepsRecords := []string{"app", "viewer", "scheduler", "collector"}
	callsNoModel := append([]string{"workflow", "demo-model"}, keepsRecords...)
	for name, service := range readCompose(t) {
		if _, has := service.Environment["RESULTS_URL"]; has != slices.Contains(keepsRecords, name) {
			t.Errorf("%s has RESULTS_URL: %v", name, has)
		}
		callsModel := service.Image == "masbench:local" && !slices.Contains(callsNoModel, name)
		if _, has := service.Environment["OPENAI_API_KEY"]; has != callsModel {
			t.Errorf("%s has a model's key: %v", name, has)
		}
		for _, volume := range service.Volumes {
			text, isCommand := fmt.Sprint(volume), name == "app" || name == "viewer"
			if !isCommand && regexp.MustCompile(`(^|source:)\./?[: ]|\.env`).MatchString(text) {
				t.Errorf("%s can read .env through %s", name, text)
			}
		}
		for _, port := range service.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s publishes %s", name, port)
			}
		}
	}
}

func TestComposePassesOnEveryPresetsKey(t *testing.T) {
	t.Parallel()
	passed := readCompose(t)["single"].Environment
	for _, key := range regexp.MustCompile(`[A-Z_]+_API_KEY`).FindAllString(readFile(t, "pkg/model/endpoints/preset.go"),
		-1) {
		if _, ok := passed[key]; !ok {
			t.Errorf("workers are not given %s", key)
		}
	}
}

func TestTheExampleListsEverySettingOfCompose(t *testing.T) {
	t.Parallel()
	example := readFile(t, ".env.example")
	variable := regexp.MustCompile(`(?m)\$\{([A-Z_]+)|^ +([A-Z_]+):\r?$`)
	for _, use := range variable.FindAllStringSubmatch(readFile(t, "compose.yaml"), -1) {
		if name := use[1] + use[2]; !regexp.MustCompile(`\b` + name + `\b`).MatchString(example) {
			t.Errorf(".env.example lacks %s", name)
		}
	}
}

func TestTheImagesAreTheVersionsThatTestsUse(t *testing.T) {
	t.Parallel()
	module := readFile(t, "go.mod")
	version := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(module)[1] }
	golang := "FROM golang:" + version(`(?m)^go (\S+)`) + "-"
	for path, want := range map[string]string{
		"compose.yaml": "image: nats:" + version(`nats-server/v2 v(\S+)`) + "-", "deploy/Dockerfile": golang,
		"deploy/tests.Dockerfile": golang,
	} {
		if !strings.Contains(readFile(t, path), want) {
			t.Errorf("%s lacks %q, which go.mod calls for", path, want)
		}
	}
}

func TestGrafanaHasTheDashboardsDataSources(t *testing.T) {
	t.Parallel()
	var provisioned struct{ Datasources []struct{ UID, Type string } }
	readYAML(t, "deploy/grafana/provisioning/datasources/masbench.yaml", &provisioned)
	for _, name := range []string{"experiment", "operations"} {
		for _, panel := range readDashboard(t, name).Panels {
			for _, target := range panel.Targets {
				if !slices.Contains(provisioned.Datasources, target.Datasource) {
					t.Errorf("%s reads %v, which Grafana is not given", panel.Title, target.Datasource)
				}
			}
		}
	}
}

// The service's own command line is run here, outside a container.
func TestTheViewerServiceKeepsItsAddressOutOfTheLog(t *testing.T) {
	t.Parallel()
	services := readCompose(t)
	viewer, app := services["viewer"], services["app"]
	if fmt.Sprint(viewer.Volumes, viewer.Entrypoint) != fmt.Sprint(app.Volumes, app.Entrypoint) {
		t.Errorf("the viewer has %v as %v, so it cannot save decisions where app reads them",
			viewer.Volumes, viewer.Entrypoint)
	}
	// The address that it writes has the container's port, so the host's must be the same.
	const port = "${VIEW_PORT:-7420}"
	at := slices.Index(viewer.Command, "--listen=:"+port)
	if at < 0 || !slices.Equal(viewer.Ports, []string{"127.0.0.1:" + port + ":" + port}) {
		t.Fatalf("the viewer runs %v and publishes %v", viewer.Command, viewer.Ports)
	}
	viewer.Command[at] = "--listen=127.0.0.1:0"
	shell := harness.NewShell(t)
	process := shell.Start(viewer.Command...)
	process.AwaitOutput("is in .masbench-view")
	path := filepath.Join(shell.Dir, ".masbench-view")
	address, err := os.ReadFile(path)
	check(t, err)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the address's file is %v, %v", info.Mode(), err)
	}
	reply, err := http.Get(strings.TrimSpace(string(address)))
	check(t, err)
	defer reply.Body.Close()
	process.Signal(syscall.SIGTERM)
	status, log := process.Wait(), process.Stdout()+process.Stderr()
	if reply.StatusCode != http.StatusOK || status != 0 || strings.Contains(log, strings.Split(string(address), "/")[3]) {
		t.Errorf("it answered %s, exited with %d and logged %q", reply.Status, status, log)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the address outlasts the viewer")
	}
}
