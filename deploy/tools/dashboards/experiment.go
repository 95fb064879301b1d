package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

var results = common.DataSourceRef{Type: new("grafana-postgresql-datasource"), Uid: new("results")}

const (
	runChoices = `SELECT 'latest' UNION ALL (SELECT id FROM runs WHERE kind = 'experiment' ORDER BY created_at ` +
		`DESC LIMIT 200)`

	// chosen opens every query. name is a variant's, with its model where it runs with several.
	// A variant is not timed if it has reused trials, which met another load.
	//
	// The results table cannot say which provider errors ended on a lost call, but every such trial has incomplete
	// usage. Nor does it name a paraphrase, so a task's whole repeat is left out. trial holds what remains.
	chosen = `WITH run AS (
  SELECT id, suite, scripted, status, cause, stored, planned, tables_only FROM runs
  WHERE kind = 'experiment' AND ${run:sqlstring} IN (id, 'latest') ORDER BY created_at DESC LIMIT 1
), stored AS (
  SELECT variant || CASE WHEN min(model) OVER same <> max(model) OVER same THEN '@' || model ELSE '' END
      || CASE WHEN scripted AND model <> '' THEN ' (scripted)' ELSE '' END AS name,
    bool_or(outcome IN ('harness_error', 'cancelled') OR outcome = 'provider_error' AND NOT usage_complete)
      OVER (PARTITION BY task, repeat) AS left_out,
    NOT bool_or(reused) OVER (PARTITION BY variant, model) AS timed,
    outcome, first_success, final_success, seconds, queue_seconds, calls, known_tokens, usage_complete, cost_usd, roles
  FROM run JOIN results ON run_id = run.id WHERE outcome <> 'excluded' WINDOW same AS (PARTITION BY variant)
), trial AS (
  SELECT * FROM stored WHERE NOT left_out
)
`
	// withRoles gives a row for each role of each trial. trials counts the variant's, also those that never got there.
	withRoles = ` FROM (SELECT *, count(*) OVER (PARTITION BY name) AS trials, ` +
		`bool_and(usage_complete) OVER (PARTITION BY name) AS complete FROM trial) t,
  json_each(roles) AS share (role, spent)
GROUP BY name, role, trials, complete, timed`
	byName = " FROM trial GROUP BY name ORDER BY name"

	bannerQuery = `SELECT CASE WHEN scripted THEN 'SCRIPTED: it measures no model. ' ELSE '' END
  || format('Run %s on %s: %s, %s of %s trials.', id, suite, ` +
		`status || coalesce(' (' || nullif(cause, '') || ')', ''), stored, planned)
  || CASE WHEN tables_only THEN ' Tables only: a variant gave no chart or claim.' ELSE '' END
  || CASE WHEN stored < planned THEN ' Partial: variants may have met different tasks.' ELSE '' END
  || CASE WHEN n > 0 THEN format(' Partial: %s of them are left out, where a variant could not finish.', n)
    ELSE '' END AS run
FROM run, (SELECT count(*) AS n FROM stored WHERE left_out) AS left_out`

	summaryQuery = `SELECT name AS "Variant", count(*) AS "Trials",
  count(*) FILTER (WHERE first_success) AS "First success", count(*) FILTER (WHERE final_success) AS "Final success",
  sum(calls) AS "Calls",
  CASE WHEN bool_and(usage_complete) THEN '' ELSE 'at least ' END || sum(known_tokens) AS "Tokens",
  CASE WHEN count(cost_usd) = 0 THEN 'unknown'
    ELSE CASE WHEN count(cost_usd) < count(*) THEN 'at least ' ELSE '' END ` +
		`|| round(sum(cost_usd)::numeric, 4) || ' USD' END AS "Cost",
  count(*) FILTER (WHERE NOT usage_complete) AS "Trials with incomplete usage"` + byName

	// wrongAnswers are the outcomes that analysis.ReplyOf counts as a wrong answer.
	wrongAnswers = `'wrong_table', 'wrong_chart', 'bad_report', 'should_decline'`
	repliesQuery = `SELECT name AS "Variant", count(*) FILTER (WHERE outcome = 'success') AS "Right",
  count(*) FILTER (WHERE outcome = 'declined') AS "Declined needlessly",
  count(*) FILTER (WHERE outcome IN (` + wrongAnswers + `)) AS "Wrong but answered",
  count(*) FILTER (WHERE outcome NOT IN ('success', 'declined', ` + wrongAnswers + `)) AS "No answer"` + byName
)

// experiment shows one run from the results database, so it is exact however short the run was.
func experiment() *board {
	const atLeast = ` A bar marked "at least" has trials whose usage is partly unknown.`
	return newBoard("Experiment",
		stat.NewPanelBuilder().Title("Run").Span(24).Height(3).Datasource(results).WithTarget(sql(bannerQuery)).
			NoValue("No run yet").
			ReduceOptions(lastValue().Fields("/.*/")).TextMode(common.BigValueTextModeValue).
			Orientation(common.VizOrientationAuto).
			ColorMode(common.BigValueColorModeNone).GraphMode(common.BigValueGraphModeNone).
			Text(common.NewVizTextDisplayOptionsBuilder().ValueSize(18)),
		grid("Variants", summaryQuery).Description("The run's report says whether a difference is more than chance."),
		bars("Success by variant", "percentunit",
			`SELECT name, avg(first_success::int)::float8 AS "First", avg(final_success::int)::float8 AS "Final"`+byName).Max(1),
		bars("Working time by variant", "s", `SELECT name, percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) AS "Median",
  percentile_cont(0.95) WITHIN GROUP (ORDER BY seconds) AS "95th percentile"
FROM trial WHERE timed GROUP BY name ORDER BY name`).
			Description("Failed trials are included. Time in queues is not, nor is a variant with reused trials."),
		bars("Tokens a trial by variant", "short",
			`SELECT name || CASE WHEN bool_and(usage_complete) THEN '' ELSE ', at least' END AS name, `+
				`avg(known_tokens)::float8 AS "Tokens"
FROM trial GROUP BY trial.name ORDER BY 1`).Description("The mean of input and output tokens."+atLeast),
		bars("Time a trial by role", "s", `SELECT name || ': ' || role AS role,
  sum((spent->>'seconds')::float8) / trials AS "Working", sum((spent->>'queue_seconds')::float8) / trials AS "Waiting"`+
			withRoles+" HAVING timed ORDER BY 1").
			Span(12).Height(11).Description("Means. Waiting is charged to no variant. One with reused trials is not shown."),
		bars("Tokens a trial by role", "short",
			`SELECT name || ': ' || role || CASE WHEN complete THEN '' ELSE ', at least' END AS role,
  sum((spent->>'input_tokens')::float8) / trials AS "Input", `+
				`sum((spent->>'output_tokens')::float8) / trials AS "Output"`+withRoles+" ORDER BY 1").
			Span(12).Height(11).Description("Means."+atLeast),
		grid("Right, declined and wrong", repliesQuery).
			Description("The parts add up to a variant's trials. Right includes declining where the data has no answer. "+
				"Wrong but answered is the one that hurts. The run's report also counts right refusals and questions."),
		grid("Outcomes", `SELECT name AS "Variant", outcome AS "Outcome", count(*) FILTER (WHERE NOT left_out) AS "Trials",
  count(*) FILTER (WHERE left_out) AS "Left out" FROM stored GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2`).Height(9).
			Description("Where a trial was cancelled, or the provider or the harness may have kept it from being "+
				"finished, every variant's trials of that task and repeat are left out of the other panels. "+
				"The run's report is exact, and may leave out fewer."),
	).Timepicker(dashboard.NewTimePickerBuilder().Hidden(true)).WithVariable(
		dashboard.NewQueryVariableBuilder("run").Label("Run").Datasource(results).
			Query(dashboard.StringOrMap{String: new(runChoices)}).Refresh(dashboard.VariableRefreshOnTimeRangeChanged).
			Current(dashboard.VariableOption{
				Text:  dashboard.StringOrArrayOfString{String: new("latest")},
				Value: dashboard.StringOrArrayOfString{String: new("latest")},
			}))
}

func grid(title, query string) *table.PanelBuilder {
	return table.NewPanelBuilder().Title(title).Span(24).Height(7).Datasource(results).WithTarget(sql(query))
}

func bars(title, unit, query string) *barchart.PanelBuilder {
	return barchart.NewPanelBuilder().Title(title).Span(8).Height(9).Datasource(results).WithTarget(sql(query)).
		Unit(unit).Min(0).Orientation(common.VizOrientationHorizontal).Legend(legend()).Tooltip(tooltip())
}

// sql is a query of Grafana's PostgreSQL data source, for which the SDK has no builder.
type sql string

func (s sql) Build() (variants.Dataquery, error) {
	return variants.UnknownDataquery{
		"refId": "A", "datasource": results, "editorMode": "code", "format": "table", "rawQuery": true,
		"rawSql": chosen + string(s),
	}, nil
}
