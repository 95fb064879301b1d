package main

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/services/demomodel"
)

// scripted answers a request as the demo's model does.
func scripted(request chattest.Request) chattest.Response {
	recorder := httptest.NewRecorder()
	demomodel.Handler(0).ServeHTTP(recorder,
		httptest.NewRequest(request.Method, request.Path, strings.NewReader(request.Body)))
	return chattest.Response{
		Status: recorder.Code, Header: http.Header{"Content-Type": {"application/json"}}, Body: recorder.Body.String(),
	}
}

// asked returns the name of the reply that a request asks for: plan, query, report, review and so on.
func asked(request chattest.Request) string {
	return request.Get("response_format.json_schema.name").String()
}

func fromRole(request chattest.Request) bool { return strings.Contains(request.Body, "Question: ") }

// startModel serves a model whose answers to roles come from script. The probe is answered as the demo does.
func startModel(t testing.TB, script chattest.Script) *chattest.Server {
	return chattest.Start(t, func(request chattest.Request) chattest.Response {
		if fromRole(request) {
			return script(request)
		}
		return scripted(request)
	})
}

func roleRequests(server *chattest.Server) (requests []chattest.Request) {
	for _, request := range server.Requests() {
		if fromRole(request) {
			requests = append(requests, request)
		}
	}
	return requests
}

// total adds up a column of metrics.csv over one variant's trials, or over all for "". true counts as 1.
func total(t testing.TB, trials []map[string]string, variant, column string) (sum float64) {
	t.Helper()
	for _, trial := range trials {
		if variant != "" && trial["variant"] != variant {
			continue
		}
		value, err := strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(trial[column]), 64)
		if err != nil {
			t.Fatalf("%s of %v: %v", column, trial, err)
		}
		sum += value
	}
	return sum
}

// expect checks some of a trial's columns, given as pairs of a name and a value.
func expect(t testing.TB, trial map[string]string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := trial[pairs[i]]; got != pairs[i+1] {
			t.Errorf("%s is %q, want %q, in %v", pairs[i], got, pairs[i+1], trial)
		}
	}
}
