package demomodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/model/probing"
)

const runesPerChunk = 24

// reply is what the script says: a message, or with a tool's name the arguments of a call to it.
type reply struct{ content, tool string }

func (r reply) write(w http.ResponseWriter, req *request) {
	size := 0
	for _, message := range req.Messages {
		size += len(message.Content)
	}
	// The counts are estimates, so that dashboards have something to show.
	input, output := size/4+1, len(r.content)/4+1
	usage := object{"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output}
	body := object{
		"id": "chatcmpl-demo", "object": "chat.completion", "created": time.Now().Unix(),
		"model": cmp.Or(req.Model, Model), "system_fingerprint": probing.DemoFingerprint,
	}
	if req.Stream {
		r.stream(w, req, body, usage)
		return
	}
	body["choices"], body["usage"] = []object{
		{"index": 0, "finish_reason": r.finishReason(), "message": r.message(req, r.content)},
	}, usage
	writeJSON(w, http.StatusOK, body)
}

func (r reply) finishReason() string {
	if r.tool != "" {
		return "tool_calls"
	}
	return "stop"
}

// message returns the whole message, or with no text the chunk that opens a stream.
func (r reply) message(req *request, text string) object {
	if r.tool == "" {
		return object{"role": "assistant", "content": text}
	}
	call := object{"index": 0, "id": fmt.Sprint("call_", len(req.Messages)), "type": "function", "function": object{
		"name": r.tool, "arguments": text,
	}}
	return object{"role": "assistant", "content": nil, "tool_calls": []object{call}}
}

func (r reply) stream(w http.ResponseWriter, req *request, chunk, usage object) {
	w.Header().Set("Content-Type", "text/event-stream")
	chunk["object"] = "chat.completion.chunk"
	send := func(choices ...object) {
		chunk["choices"] = append([]object{}, choices...)
		data, _ := json.Marshal(chunk) // Text and numbers always encode.
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	send(object{"index": 0, "delta": r.message(req, "")})
	for piece := range slices.Chunk([]rune(r.content), runesPerChunk) {
		delta := object{"content": string(piece)}
		if r.tool != "" {
			delta = object{"tool_calls": []object{{"index": 0, "function": object{"arguments": string(piece)}}}}
		}
		send(object{"index": 0, "delta": delta})
	}
	send(object{"index": 0, "delta": object{}, "finish_reason": r.finishReason()})
	if req.StreamOptions.IncludeUsage {
		chunk["usage"] = usage
		send()
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
