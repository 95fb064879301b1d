//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// startReceiver runs the OpenTelemetry Collector's own OTLP receiver, behind a proxy that wants a key.
func startReceiver(t *testing.T) (string, *consumertest.TracesSink) {
	t.Helper()
	factory, sink, address := otlpreceiver.NewFactory(), &consumertest.TracesSink{}, harness.FreeAddress(t)
	config := factory.CreateDefaultConfig().(*otlpreceiver.Config)
	config.Protocols.HTTP.GetOrInsertDefault().ServerConfig.NetAddr.Endpoint = address
	receiver, err := factory.CreateTraces(t.Context(), receivertest.NewNopSettings(factory.Type()), config, sink)
	check(t, err)
	check(t, receiver.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { check(t, receiver.Shutdown(context.WithoutCancel(t.Context()))) })
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Basic a2V5==" {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, sink
}

// takeTraces empties the sink. It returns the spans of each trace, and all of their attributes as text.
func takeTraces(sink *consumertest.TracesSink) (map[pcommon.TraceID][]ptrace.Span, string) {
	defer sink.Reset()
	traces, text := map[pcommon.TraceID][]ptrace.Span{}, &strings.Builder{}
	for _, batch := range sink.AllTraces() {
		for _, resource := range batch.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					traces[span.TraceID()] = append(traces[span.TraceID()], span)
					fmt.Fprintln(text, span.Name(), span.Status().Message(), span.Attributes().AsRaw())
				}
			}
		}
	}
	return traces, text.String()
}

// describeTrace returns a trace's variant and task, and its outcome, calls and tokens. It checks how its spans nest.
func describeTrace(t *testing.T, spans []ptrace.Span) (trial, figures string) {
	t.Helper()
	byID := map[pcommon.SpanID]ptrace.Span{}
	for _, span := range spans {
		byID[span.SpanID()] = span
	}
	var outcome any
	var calls, input, output int64
	for _, span := range spans {
		attributes := span.Attributes().AsRaw()
		operation, _, _ := strings.Cut(span.Name(), " ")
		wantParent := "invoke_agent"
		switch operation {
		case "invoke_workflow":
			trial = fmt.Sprint(attributes["masbench.variant"], " ", attributes["masbench.task"])
			continue
		case "grade":
			outcome, wantParent = attributes["gen_ai.evaluation.score.label"], "invoke_workflow"
		case "invoke_agent":
			wantParent = "invoke_workflow"
		case "chat":
			calls++
			input += attributes["gen_ai.usage.input_tokens"].(int64)
			output += attributes["gen_ai.usage.output_tokens"].(int64)
		}
		parent, found := byID[span.ParentSpanID()]
		if !found || !strings.HasPrefix(parent.Name(), wantParent) ||
			span.StartTimestamp() < parent.StartTimestamp() || span.EndTimestamp() > parent.EndTimestamp() {
			t.Errorf("%s is not within a span of %s", span.Name(), wantParent)
		}
	}
	return trial, fmt.Sprint(outcome, " ", calls, input, output)
}

func TestEachTrialIsATrace(t *testing.T) {
	t.Parallel()
	endpoint, sink := startReceiver(t)
	shell := harness.NewShell(t)
	check(t, os.WriteFile(filepath.Join(shell.Dir, ".env"), []byte("OTEL_EXPORTER_OTLP_ENDPOINT="+endpoint+
		"\nOTEL_EXPORTER_OTLP_HEADERS=Authorization=Basic%20a2V5==\n"), 0o600))
	shell.Run(strings.Fields("run --out out" + longLimits)...)

	traces, text := takeTraces(sink)
	got, want := map[string]string{}, map[string]string{}
	for _, spans := range traces {
		trial, figures := describeTrace(t, spans)
		got[trial] = figures
	}
	for _, row := range harness.Trials(t, filepath.Join(shell.Dir, "out")) {
		want[row["variant"]+" "+row["task"]] = strings.Join(
			[]string{row["outcome"], row["calls"], row["input_tokens"], row["output_tokens"]}, " ")
	}
	equalMaps(t, "the traces", got, want)
	for _, wanted := range []string{"invoke_agent critic", "status = ?", "error.type:sql_error"} {
		if !strings.Contains(text, wanted) {
			t.Errorf("no span has %q", wanted)
		}
	}

	// A constant of a query, a word of a prompt, a value of a row, and part of the query that fails.
	private := []string{"completed", "Question", "15260", "avg(o.amount)"}
	shell.Env = append(shell.Env, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true")
	shell.Run(strings.Fields("run --variant single --out content" + longLimits)...)
	_, withContent := takeTraces(sink)
	for _, word := range private {
		if strings.Contains(text, word) || !strings.Contains(withContent, word) {
			t.Errorf("%q must be in a trace only when content is asked for", word)
		}
	}

	refused := shell.StartWith([]string{"OTEL_EXPORTER_OTLP_HEADERS=Authorization=wrong"}, "run", "--variant", "workflow")
	if refused.Wait() != 0 || !strings.Contains(refused.Stderr(), "traces are incomplete") {
		t.Errorf("an endpoint that refuses traces must give a warning and no more:\n%s", refused.Stderr())
	}
	bad := shell.StartWith([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=localhost:4318"}, "run", "--variant", "workflow")
	if bad.Wait() == 0 || !strings.Contains(bad.Stderr(), "OTEL_EXPORTER_OTLP_ENDPOINT must be") {
		t.Errorf("an endpoint with no scheme was not refused:\n%s", bad.Stderr())
	}
}
