package chat

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/redact"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Reply is the result of one attempt. It is also returned with an error, since one that was cut off is still billed.
type Reply struct {
	Content, Reasoning, FinishReason string
	// Calls and Echo, which is as in Message, are read only if the Request has Tools.
	Calls []ToolCall
	Echo  string
	// Usage is never nil. It is zero and complete for an attempt that was not billed.
	Usage *pb.Usage
	// Queued is the time spent in the server's own queue, where the server tells.
	Queued time.Duration
}

// A completion is the parts of a response that matter here, whether it came whole or as a stream.
type completion struct {
	content, reasoning, refusal, toolCalls, finishReason string
	hasChoice                                            bool
	usage, timings, failure                              gjson.Result
	// withheld says that the completion was recovered from an error, and so has no usage.
	withheld bool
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
			c.content = TextOf(value)
		case "reasoning", "reasoning_content":
			c.reasoning = cmp.Or(c.reasoning, value.Str)
		case "refusal":
			c.refusal = value.Str
		case "tool_calls":
			for _, function := range value.Get("#.function").Array() {
				if name := function.Get("name").Str; name != "" {
					c.toolCalls += "\n" + name + " "
				}
				c.toolCalls += function.Get("arguments").String()
			}
		}
		return true
	})
}

// TextOf returns the text of a message's content, which is a string or a list of parts.
func TextOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		text.WriteString(part.Str)
	}
	return text.String()
}

// answered reports whether the model wrote anything.
func (c *completion) answered() bool {
	return c.content != "" || c.reasoning != "" || c.toolCalls != ""
}

// queued returns the part of elapsed that the server, by its own timings, did not spend on the call.
func (c *completion) queued(elapsed time.Duration) time.Duration {
	worked := c.timings.Get("prompt_ms").Num + c.timings.Get("predicted_ms").Num
	if worked <= 0 || worked >= float64(elapsed)/float64(time.Millisecond) {
		return 0
	}
	return elapsed - time.Duration(worked*float64(time.Millisecond))
}

// check returns the Error, if any, in a completion that came with status 200.
func (c *completion) check(call *call, header http.Header, usage *pb.Usage) *Error {
	switch {
	case c.failure.Exists():
		failure := classifyEmbedded(header, c.failure)
		if usage.Tokens() > 0 || c.answered() {
			// The model did work, so the call is billed and cannot count as refused.
			failure.Billed = true
			if failure.Kind == Refused {
				failure.Kind = Lost
			}
		}
		return failure
	case !c.hasChoice:
		return Unreadable.Errorf("it has no choices")
	case call.promptWasCut(usage):
		return PromptCut.billedErrorf("a prompt of %d bytes and its reply did not fit, and %d tokens were read; "+
			"raise OLLAMA_CONTEXT_LENGTH",
			call.prompt.bytes, usage.GetInputTokens())
	case call.capWasIgnored(c.usage):
		return CapIgnored.billedErrorf("it wrote %d tokens where %s was %d",
			usage.GetOutputTokens(), call.model.GetWire().GetCapField(), call.maxOutputTokens)
	case c.refusal != "":
		return Filtered.billedErrorf("the model declined: %s", redact.Shorten(c.refusal, redact.MaxQuoteBytes))
	}
	return c.checkFinish(call, usage)
}

func (c *completion) checkFinish(call *call, usage *pb.Usage) *Error {
	reason := strings.ToLower(c.finishReason)
	switch {
	case (&pb.Exchange{FinishReason: reason}).CutOff():
		if call.filledContext(usage) {
			return Overflow.billedErrorf("prompt and reply filled the server's context of %d tokens",
				call.model.GetWire().GetContextTokens())
		}
		if c.onlyThought(usage) {
			return CutOff.billedErrorf("the model spent the cap of %d output tokens on thinking", call.maxOutputTokens)
		}
		return CutOff.billedErrorf("it reached the cap of %d output tokens", call.maxOutputTokens)
	case containsAny(reason, "content_filter", "safety", "recitation", "refusal", "prohibited"):
		return Filtered.billedErrorf("finish reason %s", redact.Shorten(reason, redact.MaxQuoteBytes))
	case reason == "error" || reason == "abort" || reason == "aborted" || reason == "insufficient_system_resource":
		return ServerFailed.Errorf("finish reason %s", reason)
	case !c.answered() && (reason == "" || usage.GetOutputTokens() == 0):
		// A model that chooses to say nothing still writes the token that ends its reply.
		return ServerFailed.Errorf("the model wrote no reply")
	}
	return nil
}

// onlyThought reports whether the model had not begun its answer.
func (c *completion) onlyThought(usage *pb.Usage) bool {
	answer, thought := structured.AfterThinking(c.content)
	return strings.TrimSpace(answer) == "" && c.toolCalls == "" &&
		(thought || c.reasoning != "" || usage.GetOutputTokens() > 0 || c.withheld)
}
