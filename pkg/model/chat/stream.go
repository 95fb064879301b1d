package chat

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

// readStream passes each chunk to onEvent as it comes, and returns them joined.
// An error event ends the stream and is not passed on.
func readStream(response *http.Response, onEvent func(data string, chunk *completion)) (completion, error) {
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	events := ssestream.NewDecoder(response)
	var joined joinedChunks
	done := false
	for !joined.failure.Exists() && events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		if done = done || data == "[DONE]"; done || !gjson.Valid(data) {
			continue // reading on to the end lets the connection be used again
		}
		chunk := parseCompletion(data)
		if joined.add(&chunk); !chunk.failure.Exists() {
			onEvent(data, &chunk)
		}
	}
	whole := joined.whole()
	switch err := events.Err(); {
	case done || whole.failure.Exists():
		return whole, nil
	case err != nil:
		return whole, readError(err)
	case whole.finishReason == "":
		return whole, ConnectionBroke.Errorf("the stream ended before the reply did")
	}
	return whole, nil
}

type joinedChunks struct {
	completion
	contents, reasonings, refusals, calls strings.Builder
}

func (j *joinedChunks) add(chunk *completion) {
	j.contents.WriteString(chunk.content)
	j.reasonings.WriteString(chunk.reasoning)
	j.refusals.WriteString(chunk.refusal)
	j.calls.WriteString(chunk.toolCalls)
	j.finishReason = cmp.Or(chunk.finishReason, j.finishReason)
	j.hasChoice = j.hasChoice || chunk.hasChoice
	j.failure = chunk.failure
	// Servers that repeat usage in every chunk give running totals, so the last one is kept.
	if chunk.usage.IsObject() {
		j.usage = chunk.usage
	}
	if chunk.timings.IsObject() {
		j.timings = chunk.timings
	}
}

func (j *joinedChunks) whole() completion {
	whole := j.completion
	whole.content, whole.reasoning = j.contents.String(), j.reasonings.String()
	whole.refusal, whole.toolCalls = j.refusals.String(), j.calls.String()
	return whole
}
