// Package traces sends each stored trial to an OpenTelemetry endpoint as one trace, in the gen_ai conventions.
// A trace is made from the trial's record, so no worker needs the endpoint and no trial waits for it.
package traces

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	endpointSetting = "OTEL_EXPORTER_OTLP_ENDPOINT"
	tracesSetting   = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
	contentSetting  = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"

	// maxQueuedSpans bounds what waits for a slow endpoint. Later spans are dropped, and counted.
	maxQueuedSpans = 1 << 16
	// Spans with prompts go in small batches, since endpoints limit a request's size.
	batchWithContent = 32
	flushTimeout     = 10 * time.Second
)

// Sender sends traces in the background. It is safe for concurrent use, and a nil one sends nothing.
type Sender struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	exporter *exporter
	// content says that the user asked for prompts, replies and rows.
	content bool
}

// Start returns a Sender for the OTEL_ settings, or nil if they name no endpoint or switch tracing off.
func Start(ctx context.Context, setting func(names ...string) string, log *zap.Logger) (*Sender, error) {
	address, err := endpoint(setting)
	if address == "" || err != nil {
		return nil, err
	}
	headers, err := parseHeaders(setting("OTEL_EXPORTER_OTLP_TRACES_HEADERS", "OTEL_EXPORTER_OTLP_HEADERS"))
	if err != nil {
		return nil, err
	}
	otlp, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(address), otlptracehttp.WithHeaders(headers))
	if err != nil {
		return nil, err
	}
	s := &Sender{
		exporter: &exporter{SpanExporter: otlp, log: log, warning: rate.Sometimes{Interval: time.Minute}},
		content:  slices.Contains([]string{"true", "span_only", "span_and_event"}, strings.ToLower(setting(contentSetting))),
	}
	batching := []sdk.BatchSpanProcessorOption{sdk.WithMaxQueueSize(maxQueuedSpans), sdk.WithBatchTimeout(time.Second)}
	if s.content {
		batching = append(batching, sdk.WithMaxExportBatchSize(batchWithContent))
	}
	s.provider = sdk.NewTracerProvider(sdk.WithBatcher(s.exporter, batching...),
		sdk.WithResource(resource.NewSchemaless(semconv.ServiceName(cmp.Or(setting("OTEL_SERVICE_NAME"), "masbench")))))
	s.tracer = s.provider.Tracer("masbench", trace.WithSchemaURL(semconv.SchemaURL))
	return s, nil
}

// Close sends what is queued, and warns if any span did not arrive. It gives up on an endpoint after ten seconds.
func (s *Sender) Close(ctx context.Context) {
	if s == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	_ = s.provider.Shutdown(ctx) // What it could not send is counted.
	if unsent := s.exporter.unsent.Load(); unsent > 0 {
		s.exporter.log.Warn("traces are incomplete; the results are not affected", zap.Int64("unsent_spans", unsent))
	}
}

// endpoint returns the URL that takes traces, or "".
func endpoint(setting func(...string) string) (string, error) {
	name := tracesSetting
	if setting(name) == "" {
		name = endpointSetting
	}
	if setting(name) == "" || strings.EqualFold(setting("OTEL_SDK_DISABLED"), "true") ||
		strings.EqualFold(setting("OTEL_TRACES_EXPORTER"), "none") {
		return "", nil
	}
	address, err := url.Parse(setting(name))
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return "", usererr.New("%s must be the URL of an OTLP/HTTP endpoint, such as http://localhost:4318", name)
	case address.User != nil || address.RawQuery != "":
		return "", usererr.New("%s takes no login or parameters: put keys in OTEL_EXPORTER_OTLP_HEADERS", name)
	case name == endpointSetting:
		address = address.JoinPath("v1/traces")
	}
	return address.String(), nil
}

// parseHeaders reads NAME=VALUE pairs between commas. The library reads them only from the environment, not from .env.
func parseHeaders(text string) (map[string]string, error) {
	headers := map[string]string{}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, escaped, paired := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		if !paired || err != nil {
			return nil, usererr.New("OTEL_EXPORTER_OTLP_HEADERS takes NAME=VALUE pairs between commas, " +
				"with percent-encoded values, as in Authorization=Bearer%%20KEY")
		}
		headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return headers, nil
}

// exporter counts the spans that have not arrived, and logs a failure at most once a minute.
type exporter struct {
	sdk.SpanExporter
	log     *zap.Logger
	warning rate.Sometimes
	unsent  atomic.Int64
}

func (e *exporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.warning.Do(func() { e.log.Warn("cannot send traces to "+endpointSetting+" over HTTP", zap.Error(err)) })
	} else {
		e.unsent.Add(-int64(len(spans)))
	}
	return nil
}
