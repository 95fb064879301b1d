//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestAProxyIsNotAskedForTheStacksOwnAddresses(t *testing.T) {
	t.Parallel()
	services := readCompose(t)
	for name, service := range services {
		probe := strings.Join(service.Healthcheck.Test, " ")
		if strings.Contains(probe, "wget") && !strings.Contains(probe, "-Y off") {
			t.Errorf("%s checks its health through the proxy: %s", name, probe)
		}
	}
	if services["grafana"].Environment["NO_PROXY"] != "*" {
		t.Error("Grafana asks the proxy for Prometheus")
	}
}

// Under umask 027 or 077, only root and the clone's owner can read the project's files.
func TestOnlyRootAndTheShimAreGivenTheProjectsFiles(t *testing.T) {
	t.Parallel()
	runsAsRoot := regexp.MustCompile(`^(nats|postgres):`)
	for name, service := range readCompose(t) {
		if !regexp.MustCompile(`[\[ :]\.[/:]`).MatchString(fmt.Sprint(service.Volumes)) {
			continue
		}
		switch {
		case service.User == "0:0" && slices.Contains(service.Entrypoint, "/shim"):
		case service.User == "" && runsAsRoot.MatchString(service.Image):
		default:
			t.Errorf("%s may be unable to read %v", name, service.Volumes)
		}
	}
}
