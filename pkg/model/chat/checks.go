package chat

import (
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// A call is a request's body, with the settings that its reply is checked against.
type call struct {
	body            []byte
	model           *pb.Model
	maxOutputTokens int
	hasTools        bool
	// prompt is measured only for a server that cuts prompts in silence.
	prompt promptSize
	// onEvent takes each chunk of a streamed reply.
	onEvent func(data string, chunk *completion)
}

// capWasIgnored reports whether completion_tokens passed the cap. A few more are allowed, since servers differ on
// counting the end marker and speculative decoding overshoots. Thinking that is reported apart does not count.
func (c *call) capWasIgnored(usage gjson.Result) bool {
	const slack = 4
	return c.maxOutputTokens > 0 && usage.Get("completion_tokens").Int() > int64(c.maxOutputTokens)+slack
}

// filledContext reports whether a reply stopped short of the cap because the server's context was full.
func (c *call) filledContext(usage *pb.Usage) bool {
	window := int64(c.model.GetWire().GetContextTokens())
	return window > 0 && usage.Tokens() >= window-1 && usage.GetOutputTokens() < int64(c.maxOutputTokens)
}

// promptWasCut reports whether the server dropped part of the prompt. It may cut tokens to fit its window, drop whole
// messages, or shift the window while it writes, and only the count of tokens shows it.
func (c *call) promptWasCut(usage *pb.Usage) bool {
	read, window := usage.GetInputTokens(), int64(c.model.GetWire().GetContextTokens())
	tooFew := read < c.prompt.leastTokens*9/10
	switch {
	case c.prompt.bytes == 0 || read == 0:
		return false
	case window == 0 || read > window: // the window is unknown, or has grown since the probe
		return tooFew && c.prompt.bytes > 5*read
	}
	return usage.Tokens() > window || tooFew && c.prompt.bytes > 2*window
}

// promptSize holds a prompt's bytes, and a lower bound on its tokens under any common tokenizer.
type promptSize struct{ bytes, leastTokens int64 }

// add counts the pieces that tokenizers split text into before they merge bytes: words, groups of up to three digits,
// and runs of punctuation, of which a single mark may join the word after it.
func (p *promptSize) add(text string) {
	p.bytes += int64(len(text))
	previous, run := spaces, 0
	for i := range len(text) {
		class := classOf(text[i])
		if class == previous && (class != digits || run < 3) {
			run++
			continue
		}
		if class != spaces && (class != letters || previous != marks || run > 1) {
			p.leastTokens++
		}
		previous, run = class, 1
	}
}

type byteClass int

const (
	spaces byteClass = iota
	letters
	digits
	marks
)

func classOf(c byte) byteClass {
	switch lower := c | 0x20; {
	case c <= ' ':
		return spaces
	case c >= 0x80 || lower >= 'a' && lower <= 'z':
		return letters
	case c >= '0' && c <= '9':
		return digits
	}
	return marks
}
