package chat

import (
	"cmp"
	"math"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// maxCount bounds a reported token count, so that sums of them cannot overflow.
const maxCount = 1 << 40

// readUsage counts each token once: cached ones are part of the input, and reasoning is part of the output.
func readUsage(reported gjson.Result, prices *pb.Prices, reportsCost, answered bool) *pb.Usage {
	count := func(path string) int64 { return min(max(reported.Get(path).Int(), 0), maxCount) }
	usage := &pb.Usage{InputTokens: count("prompt_tokens"), OutputTokens: count("completion_tokens")}
	if usage.InputTokens > 0 {
		// Gemini leaves thinking out of completion_tokens, but not out of the total.
		hidden := max(count("total_tokens")-usage.InputTokens-usage.OutputTokens, 0)
		if usage.OutputTokens > 0 {
			usage.ReasoningTokens = hidden
		}
		usage.OutputTokens += hidden
	}
	usage.ReasoningTokens = min(cmp.Or(count("completion_tokens_details.reasoning_tokens"), usage.ReasoningTokens),
		usage.OutputTokens)
	usage.CachedTokens = min(cmp.Or(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")),
		usage.InputTokens)
	usage.Incomplete = usage.InputTokens == 0 || answered && usage.OutputTokens == 0

	switch {
	case prices != nil:
		usage.CostUsd = prices.Cost(usage.InputTokens, usage.CachedTokens, usage.OutputTokens)
		written := min(count("prompt_tokens_details.cache_write_tokens"), usage.InputTokens-usage.CachedTokens)
		usage.CostUsd += prices.CacheWriteSurcharge(written)
	case reportsCost:
		cost, known := reportedCost(reported)
		usage.CostUsd, usage.Unpriced = cost, !known
	default:
		usage.Unpriced = true
	}
	return usage
}

func reportedCost(usage gjson.Result) (float64, bool) {
	cost, known := ParseMoney(usage.Get("cost"))
	if known && usage.Get("is_byok").Bool() { // then cost is only the router's fee
		upstream, upstreamKnown := ParseMoney(usage.Get("cost_details.upstream_inference_cost"))
		return cost + upstream, upstreamKnown
	}
	return cost, known
}

// ParseMoney reads a sum of money, which may be written as a string.
func ParseMoney(value gjson.Result) (float64, bool) {
	if value.Type == gjson.String && gjson.Valid(value.Str) {
		value = gjson.Parse(value.Str)
	}
	if value.Type != gjson.Number || value.Num < 0 || math.IsInf(value.Num, 0) || math.IsNaN(value.Num) {
		return 0, false
	}
	return value.Num, true
}
