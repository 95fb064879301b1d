// Package metrics defines what masbench's services tell Prometheus. No label holds a run, a task or free text.
package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics is one process's metrics.
type Metrics struct {
	// Trials, TrialSeconds, Tokens and Cost are counted by the collector, once, when a trial is stored.
	Trials       *prometheus.CounterVec
	TrialSeconds *prometheus.HistogramVec
	Tokens       *prometheus.CounterVec
	Cost         *prometheus.CounterVec

	RoleSeconds  *prometheus.HistogramVec
	CallSeconds  *prometheus.HistogramVec
	SQLSeconds   *prometheus.HistogramVec
	QueueSeconds *prometheus.HistogramVec
	Slots        *prometheus.GaugeVec
	BusySlots    *prometheus.GaugeVec
	Retries      *prometheus.CounterVec
	Redeliveries *prometheus.CounterVec

	QueueDepth *prometheus.GaugeVec
	Window     prometheus.Gauge
	Restarts   prometheus.Counter

	mu     sync.Mutex
	labels map[string]bool // the names that Label has let through
}

// The causes that label Retries.
const (
	RetryRefused  = "refused"
	RetryLost     = "lost"
	RetryDatabase = "database"
	RetrySearch   = "search"
)

// New registers the metrics.
func New(registry prometheus.Registerer) *Metrics {
	with := promauto.With(prometheus.WrapRegistererWithPrefix("masbench_", registry))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"role"})
	}
	// From half a millisecond to nine minutes.
	buckets := prometheus.ExponentialBuckets(0.0005, 2, 21)
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		Trials:       counter("trials_total", "Trials stored.", "variant", "model", "outcome"),
		TrialSeconds: histogram("trial_seconds", "Working time of a stored trial.", "variant", "model"),
		Tokens:       counter("tokens_total", "Known tokens of stored trials.", "variant", "role", "direction"),
		Cost:         counter("cost_usd_total", "Known cost of stored trials.", "variant", "model"),
		RoleSeconds:  histogram("role_seconds", "Time that a step holds a slot.", "role"),
		CallSeconds:  histogram("model_call_seconds", "Working time of a model call.", "role", "model"),
		SQLSeconds:   histogram("sql_seconds", "Working time of a query.", "role"),
		QueueSeconds: histogram("queue_wait_seconds", "Time from a hand-off until a worker takes the step.", "role"),
		Slots:        gauge("slots", "Steps that this process can work on at once."),
		BusySlots:    gauge("busy_slots", "Steps that this process is working on."),
		Retries:      counter("retries_total", "Calls and queries that were tried again.", "role", "cause"),
		Redeliveries: counter("redeliveries_total", "Steps that came again after a worker went silent.", "role"),
		QueueDepth:   gauge("queue_depth", "Steps that no worker has taken yet. Every scheduler reports the same figure."),
		Window: with.NewGauge(prometheus.GaugeOpts{
			Name: "window", Help: "Trials that this scheduler allows in flight, over all its runs.",
		}),
		Restarts: with.NewCounter(prometheus.CounterOpts{
			Name: "restarts_total", Help: "Trials started again because NATS lost their blackboard.",
		}),
		labels: map[string]bool{},
	}
}

const maxLabels = 64

// Label returns a model's or a variant's name as a label.
// Users choose these names, so past 64 of them the rest are "other".
func (m *Metrics) Label(name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.labels[name] && len(m.labels) >= maxLabels {
		return "other"
	}
	m.labels[name] = true
	return name
}
