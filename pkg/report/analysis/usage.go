package analysis

import (
	"strings"

	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// Usage is tokens and cost. A total with an unknown part is null, and the known part is beside it.
type Usage struct {
	InputTokens  *int64   `json:"input_tokens" jsonschema:"nullable"`
	OutputTokens *int64   `json:"output_tokens" jsonschema:"nullable"`
	CostUSD      *float64 `json:"cost_usd" jsonschema:"nullable"`
	// Input and output together.
	KnownTokens int64 `json:"known_tokens"`
	// The part of the known input that was read from the provider's cache.
	KnownCachedTokens int64 `json:"known_cached_tokens,omitempty"`
	// The part of the known output that was reasoning.
	KnownReasoningTokens int64   `json:"known_reasoning_tokens,omitempty"`
	KnownCostUSD         float64 `json:"known_cost_usd"`
	// Every call's usage was reported.
	Complete bool `json:"complete"`
	// Some of the figures are an agent's or a file's own word, and were not metered.
	SelfReported bool `json:"self_reported,omitempty"`

	unpriced bool
}

// UsageOf describes recorded usage, which may be nil for none.
func UsageOf(recorded *pb.Usage) Usage {
	usage := Usage{
		KnownTokens:          recorded.Tokens(),
		KnownCachedTokens:    recorded.GetCachedTokens(),
		KnownReasoningTokens: recorded.GetReasoningTokens(),
		KnownCostUSD:         recorded.GetCostUsd(),
		Complete:             recorded.TokensKnown(),
		SelfReported:         recorded.GetSelfReported(),
		unpriced:             recorded.GetUnpriced(),
	}
	if usage.Complete {
		usage.InputTokens, usage.OutputTokens = new(recorded.GetInputTokens()), new(recorded.GetOutputTokens())
	}
	if recorded.CostKnown() {
		usage.CostUSD = new(recorded.GetCostUsd())
	}
	return usage
}

// None reports whether nothing was spent, for certain.
func (u Usage) None() bool { return u.Complete && u.KnownTokens == 0 && u.KnownCostUSD == 0 }

// TokensPer writes the tokens shared among n: "1,200", "at least 1,200" or "unknown".
func (u Usage) TokensPer(n int) string {
	return share(float64(u.KnownTokens), n, u.Complete, figure.Number)
}

// Marked adds to a written figure that it is self-reported, if it is.
func (u Usage) Marked(text string) string {
	if u.SelfReported && strings.ContainsAny(text, "0123456789") {
		return text + " (self-reported)"
	}
	return text
}

// CostPer writes the cost shared among n, as TokensPer does.
func (u Usage) CostPer(n int) string { return u.CostIn(figure.USD, n) }

// CostIn is CostPer with another way to write dollars.
func (u Usage) CostIn(write func(float64) string, n int) string {
	return share(u.KnownCostUSD, n, u.CostUSD != nil, write)
}

// Share is a usage that is shared among N.
type Share struct {
	Usage Usage
	N     int
}

// Costs writes costs as CostPer does, but so that those that differ read differently.
func Costs(shares ...Share) []string {
	amounts, texts := make([]float64, len(shares)), make([]string, len(shares))
	for i, s := range shares {
		amounts[i] = s.Usage.KnownCostUSD / float64(max(s.N, 1))
	}
	write := figure.USDAmong(amounts...)
	for i, s := range shares {
		texts[i] = s.Usage.CostIn(write, s.N)
	}
	return texts
}

func share(known float64, n int, whole bool, write func(float64) string) string {
	switch {
	case n == 0:
		return "n/a"
	case whole:
		return write(known / float64(n))
	case known == 0:
		return "unknown"
	default:
		return "at least " + write(known/float64(n))
	}
}
