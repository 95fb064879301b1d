package collector

import (
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// countTrial adds a trial to the metrics. It is called only for a trial that this collector stored, so none counts
// twice.
func (c *collector) countTrial(trial *pb.Trial) {
	m, spending := c.Metrics, trial.GetBoard().GetSpending()
	variant, model := m.Label(trial.GetVariant()), m.Label(trial.GetModel())
	m.Trials.WithLabelValues(variant, model, trial.GetOutcome()).Inc()
	m.TrialSeconds.WithLabelValues(variant, model).Observe(time.Duration(spending.GetWorkingNanos()).Seconds())
	if usage := spending.GetUsage(); usage.GetCostUsd() > 0 || usage.CostKnown() {
		m.Cost.WithLabelValues(variant, model).Add(max(0, usage.GetCostUsd()))
	}
	for _, exchange := range trial.GetBoard().GetLog().GetExchanges() {
		role, usage := exchange.GetRole(), exchange.GetUsage()
		m.Tokens.WithLabelValues(variant, role, "input").Add(float64(max(0, usage.GetInputTokens())))
		m.Tokens.WithLabelValues(variant, role, "output").Add(float64(max(0, usage.GetOutputTokens())))
	}
}
