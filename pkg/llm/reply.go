package llm

import (
	"cmp"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// DemoFingerprint is the system_fingerprint by which the demo's scripted server makes itself known.
const DemoFingerprint = "masbench-demo"

// Reply is what came of one attempt. It comes with an error too, since a reply that was cut off is still billed.
type Reply struct {
	Content, Reasoning, FinishReason string
	// Usage is never nil. It is zero and complete for an attempt that was not billed.
	Usage *pb.Usage
	// Queued is the time spent in the server's own queue, where the server tells.
	Queued time.Duration
}

// A completion is the parts of a response that matter here, whether it came whole or as a stream.
type completion struct {
	content, reasoning, refusal, finishReason string
	hasChoice                                 bool
	usage, timings, failure                   gjson.Result
	// body is the whole response, for the probe.
	body gjson.Result
}

// parseCompletion reads a response, or one chunk of a stream. Fields of an unexpected type count as absent.
func parseCompletion(body string) completion {
	parsed := completion{body: gjson.Parse(body)}
	parsed.body.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "choices":
			parsed.readChoice(value.Get("0"))
		case "usage":
			parsed.usage = value
		case "timings":
			parsed.timings = value
		case "error":
			parsed.failure = errorIn(parsed.body)
		}
		return true
	})
	if !parsed.hasChoice && !parsed.failure.Exists() {
		parsed.failure = errorIn(parsed.body)
	}
	return parsed
}

func (c *completion) readChoice(choice gjson.Result) {
	choice.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "message", "delta":
			c.hasChoice = true
			c.readMessage(value)
		case "finish_reason":
			c.hasChoice = true
			c.finishReason = value.Str
		case "error":
			c.failure = errorIn(choice)
		}
		return true
	})
}

func (c *completion) readMessage(message gjson.Result) {
	message.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "content":
			c.content = value.Str
			if value.IsArray() {
				for _, part := range value.Get(`#(type=="text")#.text`).Array() {
					c.content += part.Str
				}
			}
		case "reasoning", "reasoning_content":
			c.reasoning = cmp.Or(c.reasoning, value.Str)
		case "refusal":
			c.refusal = value.Str
		}
		return true
	})
}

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
	usage.ReasoningTokens = min(cmp.Or(count("completion_tokens_details.reasoning_tokens"), usage.ReasoningTokens), usage.OutputTokens)
	usage.CachedTokens = min(cmp.Or(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")), usage.InputTokens)
	usage.Incomplete = usage.InputTokens == 0 || answered && usage.OutputTokens == 0

	switch {
	case prices != nil:
		usage.CostUsd = prices.Cost(usage.InputTokens, usage.CachedTokens, usage.OutputTokens)
	case reportsCost:
		cost, known := reportedCost(reported)
		usage.CostUsd, usage.Unpriced = cost, !known
	default:
		usage.Unpriced = true
	}
	return usage
}

func reportedCost(usage gjson.Result) (float64, bool) {
	cost, known := amount(usage.Get("cost"))
	if known && usage.Get("is_byok").Bool() { // then cost is only the router's fee
		upstream, upstreamKnown := amount(usage.Get("cost_details.upstream_inference_cost"))
		return cost + upstream, upstreamKnown
	}
	return cost, known
}

// amount reads a sum of money, which may be written as a string.
func amount(value gjson.Result) (float64, bool) {
	if value.Type == gjson.String && gjson.Valid(value.Str) {
		value = gjson.Parse(value.Str)
	}
	if value.Type != gjson.Number || value.Num < 0 || math.IsInf(value.Num, 0) || math.IsNaN(value.Num) {
		return 0, false
	}
	return value.Num, true
}

// reply returns what the caller sees of a completion that took elapsed to arrive.
func (c *completion) reply(call *call, elapsed time.Duration) Reply {
	reply := Reply{
		Content:      strings.ToValidUTF8(c.content, "\uFFFD"),
		Reasoning:    strings.ToValidUTF8(c.reasoning, "\uFFFD"),
		FinishReason: strings.ToValidUTF8(c.finishReason, "\uFFFD"),
		Usage:        readUsage(c.usage, call.prices, call.wire.GetReportsCost(), c.content != "" || c.reasoning != ""),
	}
	if c.timings.Exists() {
		worked := time.Duration((c.timings.Get("prompt_ms").Num + c.timings.Get("predicted_ms").Num) * float64(time.Millisecond))
		if worked > 0 {
			reply.Queued = max(elapsed-worked, 0)
		}
	}
	return reply
}

// fault names what is wrong with a completion that came with status 200, or returns nil.
func (c *completion) fault(call *call, header http.Header, usage *pb.Usage) *Error {
	switch {
	case c.failure.Exists():
		failure := classifyInside(header, c.failure)
		if usage.Tokens() > 0 || c.content != "" || c.reasoning != "" {
			// Work was done, so this is no refusal to be waited out for free.
			failure.Billed = true
			if failure.Kind == Refused {
				failure.Kind = Lost
			}
		}
		return failure
	case !c.hasChoice:
		return unreadable.fail("it has no choices")
	case call.promptWasCut(usage.GetInputTokens()):
		return promptCut.failBilled("it read only %d tokens of a %d-byte prompt; raise its context length (OLLAMA_CONTEXT_LENGTH)",
			usage.GetInputTokens(), call.promptBytes)
	case call.capWasIgnored(c.usage):
		return capIgnored.failBilled("it wrote %d tokens where %s was %d", usage.GetOutputTokens(), call.wire.GetCapField(), call.maxOutputTokens)
	case c.refusal != "":
		return filtered.failBilled("the model declined: %s", shorten(c.refusal, maxQuoteBytes))
	}
	return c.finishFault(call, usage)
}

func (c *completion) finishFault(call *call, usage *pb.Usage) *Error {
	reason := strings.ToLower(c.finishReason)
	switch {
	case reason == "length" || reason == "max_tokens" || reason == "model_length":
		if call.filledContext(usage) {
			return overflow.failBilled("prompt and reply filled the server's context of %d tokens", call.wire.GetContextTokens())
		}
		if c.onlyThought(usage) {
			return cutOff.failBilled("the model spent the cap of %d output tokens on thinking", call.maxOutputTokens)
		}
		return cutOff.failBilled("it reached the cap of %d output tokens", call.maxOutputTokens)
	case containsAny(reason, "content_filter", "safety", "recitation", "refusal", "prohibited"):
		return filtered.failBilled("finish reason %s", shorten(reason, maxQuoteBytes))
	case reason == "error" || reason == "abort" || reason == "aborted" || reason == "insufficient_system_resource":
		return serverFailed.fail("finish reason %s", reason)
	}
	return nil
}

// onlyThought reports whether the model had not begun its answer.
func (c *completion) onlyThought(usage *pb.Usage) bool {
	answer, thought := afterThinking(c.content)
	return strings.TrimSpace(answer) == "" && (thought || c.reasoning != "" || usage.GetOutputTokens() > 0)
}
