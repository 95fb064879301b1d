package modelapi

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

// A passage is a stretch of a reply that is all reasoning or all text.
type passage int

const (
	noPassage passage = iota
	reasoningPassage
	textPassage
)

// A replyWriter builds a reply in one API's shape, and emits the events that tell of each step. It is given begin, then
// passages one at a time, then tool calls, then end. fail may come at any point after begin.
type replyWriter interface {
	begin()
	openPassage(passage)
	extendPassage(kind passage, more string)
	closePassage(kind passage, whole string)
	addCall(toolCall)
	// end returns the whole reply.
	end(ending) object
	fail(Error)
}

type ending struct {
	usage  *pb.Usage
	cutOff bool
	// stopSequence is the one that ended the reply, where the provider tells.
	stopSequence string
}

// events collects server-sent events until they are taken. Unless it is on, it drops them.
type events struct {
	on      bool
	pending []byte
}

func (e *events) emit(name string, fields object) {
	if e.on {
		fields["type"] = name
		e.pending = fmt.Appendf(e.pending, "event: %s\ndata: %s\n\n", name, encode(fields))
	}
}

func (e *events) take() (taken []byte) {
	taken, e.pending = e.pending, nil
	return taken
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// translation is a Call in an API other than the provider's. Text is passed on as it comes. Tool calls are passed on
// whole at the end, since providers may interleave their pieces and the other APIs may not.
type translation struct {
	request string
	writer  replyWriter
	events  *events
	memory  *Memory
	// showReasoning says that the agent asked for it. Others expect the answer to come first.
	showReasoning bool

	begun, answered bool
	open            passage
	passage         strings.Builder

	calls            []*partialCall
	callAt           map[int64]*partialCall
	reasoningContent strings.Builder
	reasoningDetails []json.RawMessage
	stopSequence     string
}

type partialCall struct {
	id, name     string
	arguments    strings.Builder
	extraContent json.RawMessage
}

func (t *translation) Request() string { return t.request }

func (t *translation) Chunk(chunk []byte) []byte {
	t.read(chunk, "delta")
	return t.events.take()
}

// read takes in a chunk's delta or a completion's message.
func (t *translation) read(body []byte, member string) {
	if !t.begun {
		t.begun, t.callAt = true, map[int64]*partialCall{}
		t.writer.begin()
	}
	choice := gjson.GetBytes(body, "choices.0").Map()
	t.stopSequence = cmp.Or(choice["stop_reason"].Str, t.stopSequence) // vLLM's
	said := choice[member].Map()
	t.reasoningContent.WriteString(said["reasoning_content"].Str)
	for _, detail := range said["reasoning_details"].Array() {
		t.reasoningDetails = append(t.reasoningDetails, json.RawMessage(detail.Raw))
	}
	if t.showReasoning {
		t.write(reasoningPassage, cmp.Or(said["reasoning_content"].Str, said["reasoning"].Str))
	}
	t.write(textPassage, chat.TextOf(said["content"]))
	for _, piece := range said["tool_calls"].Array() {
		t.readCall(piece, member == "message")
	}
}

// readCall takes in a tool call, or a piece of one. Some providers give parallel calls the same index, or none.
func (t *translation) readCall(piece gjson.Result, whole bool) {
	index, id, name := piece.Get("index").Int(), piece.Get("id").Str, piece.Get("function.name").Str
	call, arguments := t.callAt[index], piece.Get("function.arguments").String()
	if call == nil || whole || name != "" && call.name != "" &&
		(id != "" && id != call.id || arguments != "" && gjson.Valid(call.arguments.String())) {
		call = &partialCall{}
		t.calls, t.callAt[index] = append(t.calls, call), call
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments.WriteString(arguments)
	call.extraContent = rawOr(piece.Get("extra_content"), string(call.extraContent))
}

func (t *translation) write(kind passage, text string) {
	if text != "" {
		t.turnTo(kind)
		t.passage.WriteString(text)
		t.writer.extendPassage(kind, text)
	}
}

// turnTo closes the open passage and opens another, unless they are of one kind.
func (t *translation) turnTo(kind passage) {
	if kind == t.open {
		return
	}
	if t.open != noPassage {
		t.writer.closePassage(t.open, t.passage.String())
		t.passage.Reset()
	}
	if t.open = kind; kind != noPassage {
		t.writer.openPassage(kind)
	}
	t.answered = t.answered || kind == textPassage
}

func (t *translation) Finish(reply chat.Forwarded, cutOff bool) []byte {
	t.read(reply.Body, "message")
	if !t.answered && len(t.calls) == 0 {
		t.turnTo(textPassage) // Agents take a reply's text without looking whether it has any.
	}
	t.turnTo(noPassage)
	thought := reasoning{t.reasoningContent.String(), t.reasoningDetails}
	for _, call := range t.calls {
		id := t.memory.addCall(call.id, attached{thought, call.extraContent})
		t.writer.addCall(callMessage(id, call.name, cmp.Or(call.arguments.String(), "{}")).ToolCalls[0])
	}
	whole := t.writer.end(ending{reply.Usage, cutOff, t.stopSequence})
	if t.events.on {
		return t.events.take()
	}
	return encode(whole)
}

func (t *translation) Fail(e Error) []byte {
	t.writer.fail(e)
	return t.events.take()
}
