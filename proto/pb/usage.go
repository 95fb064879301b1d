package pb

// Tokens returns the known input and output tokens together.
func (u *Usage) Tokens() int64 { return u.GetInputTokens() + u.GetOutputTokens() }

// TokensKnown reports whether the input and output tokens are whole.
func (u *Usage) TokensKnown() bool { return !u.GetIncomplete() && !u.GetTokensUnknown() }

// CostKnown reports whether CostUsd is the whole cost.
func (u *Usage) CostKnown() bool { return !u.GetIncomplete() && !u.GetUnpriced() }

// Add adds other to u. What is unknown in either stays unknown.
func (u *Usage) Add(other *Usage) {
	u.InputTokens += other.GetInputTokens()
	u.OutputTokens += other.GetOutputTokens()
	u.CachedTokens += other.GetCachedTokens()
	u.ReasoningTokens += other.GetReasoningTokens()
	u.CostUsd += other.GetCostUsd()
	u.Incomplete = u.Incomplete || other.GetIncomplete()
	u.Unpriced = u.Unpriced || other.GetUnpriced()
	u.SelfReported = u.SelfReported || other.GetSelfReported()
	u.TokensUnknown = u.TokensUnknown || other.GetTokensUnknown()
}

// Cost returns the price of a call in US dollars. The cached tokens are a part of the input tokens.
func (p *Prices) Cost(input, cached, output int64) float64 {
	cachedPrice := p.GetInput()
	if p != nil && p.CachedInput != nil {
		cachedPrice = *p.CachedInput
	}
	return (float64(input-cached)*p.GetInput() + float64(cached)*cachedPrice + float64(output)*p.GetOutput()) / 1e6
}

// cacheWriteFactor is the price of an input token that is written to a cache, as a multiple of the input price.
const cacheWriteFactor = 1.25

// CacheWriteSurcharge returns what so many of a call's input tokens add to its Cost by being written to a cache.
func (p *Prices) CacheWriteSurcharge(written int64) float64 {
	return float64(written) * p.GetInput() * (cacheWriteFactor - 1) / 1e6
}
