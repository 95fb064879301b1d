package pb

// Charge returns what counts against a run's caps: known spending, and unknown spending at its reserve.
func (s *Spending) Charge() *Amount {
	return &Amount{
		Tokens: s.GetUsage().Tokens() + s.GetProbes().Tokens() + s.GetUnknown().GetTokens(),
		Usd:    s.GetUsage().GetCostUsd() + s.GetProbes().GetCostUsd() + s.GetUnknown().GetUsd(),
	}
}

// Unanswered returns the clarification that the trial waits on, or nil.
func (b *Blackboard) Unanswered() *Clarification {
	if n := len(b.GetClarifications()); n > 0 && b.Clarifications[n-1].Reply == nil {
		return b.Clarifications[n-1]
	}
	return nil
}

// ReservePrices returns the prices that size a reserve in dollars, or nil when there are none.
// Their Input is the most that an input token can cost, however a cache treats it.
func (m *Model) ReservePrices() *Prices {
	prices := m.GetPrices()
	if prices == nil {
		prices = m.GetWire().GetListedPrices()
	}
	if prices == nil {
		return nil
	}
	return &Prices{Input: max(prices.GetInput()*cacheWriteFactor, prices.GetCachedInput()), Output: prices.GetOutput()}
}

// Plus returns the sum of two totals, either of which may be nil.
func (c *CallTotals) Plus(other *CallTotals) *CallTotals {
	return &CallTotals{
		Count: c.GetCount() + other.GetCount(), Nanos: c.GetNanos() + other.GetNanos(),
		InputTokens: c.GetInputTokens() + other.GetInputTokens(), OutputTokens: c.GetOutputTokens() + other.GetOutputTokens(),
	}
}
