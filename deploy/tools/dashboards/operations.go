package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

var metrics = common.DataSourceRef{Type: new("prometheus"), Uid: new("prometheus")}

const (
	// Every scheduler reports the same depths.
	depth = `max by (role) (masbench_queue_depth)`
	// A role is named once a step has been waiting for it, on average, over the last half minute.
	roleToScale = `topk(1, max by (role) (avg_over_time(masbench_queue_depth[30s])) >= 1) or on () ` +
		`label_replace(vector(0), "role", "none", "", "")`
	slotsInUse = `sum by (role) (masbench_busy_slots) / sum by (role) (masbench_slots)`
)

// operations shows the services, over all runs.
func operations() *board {
	return newBoard("Operations",
		stat.NewPanelBuilder().Title("Role to scale").Span(6).Height(8).Datasource(metrics).
			WithTarget(promQL(roleToScale, "{{role}}").Instant()).
			Description("The role with the longest queue. Add replicas with `docker compose up -d --no-recreate --scale "+
				"ROLE=4 ROLE`, or give it more slots.").
			ReduceOptions(lastValue()).TextMode(common.BigValueTextModeName).Orientation(common.VizOrientationAuto).
			ColorMode(common.BigValueColorModeBackground).GraphMode(common.BigValueGraphModeNone).Thresholds(redFrom(1)),
		gauges("Slots in use", "percentunit", promQL(slotsInUse, "{{role}}")).Max(1).Thresholds(redFrom(0.9)),
		gauges("Replicas up", "none", promQL(`sum by (service) (up{job="masbench"})`, "{{service}}")).
			ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor("blue")),

		lines("Queue depth", "short", promQL(depth, "{{role}}")),
		lines("Queue wait, 95th percentile", "s", slowest("masbench_queue_wait_seconds", "role")),
		lines("Busy slots", "short", promQL(`sum by (role) (masbench_busy_slots)`, "{{role}}")),

		lines("Trials a minute", "short",
			promQL(gain("masbench_trials_total", "variant, outcome"), "{{variant}} {{outcome}}")),
		lines("Known tokens a minute", "short",
			promQL(gain("masbench_tokens_total", "role, direction"), "{{role}} {{direction}}")).
			Description("Counted when a trial is stored. The demo's are estimates from a script."),
		lines("Known cost a minute", "currencyUSD", promQL(gain("masbench_cost_usd_total", "variant"), "{{variant}}")).
			Description("A variant whose cost is unknown has no line."),

		lines("Trial working time, 95th percentile", "s", slowest("masbench_trial_seconds", "variant")).Span(6),
		lines("Step, 95th percentile", "s", slowest("masbench_role_seconds", "role")).Span(6),
		lines("Model call, 95th percentile", "s", slowest("masbench_model_call_seconds", "role")).Span(6),
		lines("Query, 95th percentile", "s", slowest("masbench_sql_seconds", "role")).Span(6),

		lines("Errors a minute", "short",
			promQL(gain(`masbench_trials_total{outcome=~"provider_error|harness_error"}`, "outcome")+" or on () vector(0)",
				"{{outcome}}")).
			Span(6).Description("Trials that ended through no fault of their variant. "+
			"`masbench resume --retry-errors` runs them again."),
		lines("Retries a minute", "short", promQL(gain("masbench_retries_total", "cause"), "{{cause}}")).
			Span(6).Description("refused: the provider's rate limit, which more replicas will not help. lost: "+
			"a call broke off. database: it was away."),
		lines("Redeliveries a minute", "short", promQL(gain("masbench_redeliveries_total", "role"), "{{role}}")).
			WithTarget(promQL(gain("masbench_restarts_total", ""), "trials started again").RefId("B")).
			Span(6).Description("A step comes again when its worker goes silent. "+
			"A trial starts again when NATS loses its blackboard."),
		lines("Window", "short", promQL("sum(masbench_window)", "trials")).Span(6).
			Description("Trials that the schedulers allow in flight."),
	).Tooltip(dashboard.DashboardCursorSyncCrosshair)
}

// gain is how much a counter rose in the last minute. increase() alone would miss a series' first value, and with
// it a whole run that fits between two scrapes.
// So a series counts in full if it, or its process, is under a minute old.
func gain(counter, by string) string {
	return fmt.Sprintf(`sum by (%[2]s) (
  (%[1]s and on (instance) (time() - process_start_time_seconds < 60))
  or ((%[1]s unless %[1]s offset 1m) and on (instance) (up offset 1m == 1))
  or increase(%[1]s[1m])
)`, counter, by)
}

func slowest(histogram, by string) *prometheus.DataqueryBuilder {
	return promQL("histogram_quantile(0.95, "+gain(histogram+"_bucket", "le, "+by)+")", "{{"+by+"}}")
}

func promQL(expression, name string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId("A").Datasource(metrics).Expr(expression).LegendFormat(name)
}

func lines(title, unit string, query *prometheus.DataqueryBuilder) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Span(8).Height(8).Datasource(metrics).WithTarget(query.Range()).
		Unit(unit).Min(0).FillOpacity(10).Legend(legend()).Tooltip(tooltip())
}

func gauges(title, unit string, query *prometheus.DataqueryBuilder) *bargauge.PanelBuilder {
	return bargauge.NewPanelBuilder().Title(title).Span(9).Height(8).Datasource(metrics).WithTarget(query.Instant()).
		Unit(unit).Min(0).Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).
		ReduceOptions(lastValue())
}

func redFrom(value float64) *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
		Steps([]dashboard.Threshold{{Color: "green"}, {Color: "red", Value: &value}})
}
