package chat_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

func TestQueuedIsWhatTheServerDidNotWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := chattest.InMemory(endpoints.Provider{}, func(chattest.Request) chattest.Response {
			time.Sleep(5 * time.Second)
			return chattest.With(chattest.OK, "timings", `{"prompt_ms":500,"predicted_ms":1500}`)
		})
		if reply, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("?")); err != nil ||
			reply.Queued != 3*time.Second {
			t.Errorf("got %v, %v", reply.Queued, err)
		}
	})
}

// The counts for the SQL sentence are those of a real Ollama 0.24 with SmolLM2 and a window of 512 tokens.
func TestSilentTruncation(t *testing.T) {
	const sentence = "SELECT region, sum(price) FROM orders WHERE id = 12 is a query. "
	for name, c := range map[string]struct {
		prompt       string
		window, read int
		cut          bool
	}{
		"fits":                    {strings.Repeat(sentence, 20), 512, 396, false},
		"tokens cut":              {strings.Repeat(sentence, 35), 512, 512, true},
		"a message dropped":       {strings.Repeat(sentence, 32), 512, 403, true},
		"shifted while writing":   {strings.Repeat(sentence, 26), 512, 510, true},
		"the window has grown":    {strings.Repeat(sentence, 35), 512, 681, false},
		"unknown window, cut":     {strings.Repeat(sentence, 90), 0, 512, true},
		"unknown window, fits":    {strings.Repeat(sentence, 35), 0, 681, false},
		"long runs of one letter": {strings.Repeat("word"+strings.Repeat(" ", 60), 100), 512, 210, false},
	} {
		client := chattest.InMemory(endpoints.Provider{}, chattest.Always(chattest.Completion("ok", c.read, 8)))
		model := &pb.Model{Wire: &pb.Wire{Preset: "ollama", CapField: endpoints.CapMaxTokens, ContextTokens: int32(c.window)}}
		if _, err := client.Complete(t.Context(), model,
			chattest.Question(c.prompt)); (chat.KindOf(err) == chat.Rejected) != c.cut {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFullContextIsNotTheCap(t *testing.T) {
	client := chattest.InMemory(endpoints.Provider{},
		chattest.Always(chattest.With(chattest.Completion("{", 500, 12), "choices.0.finish_reason", `"length"`)))
	_, err := client.Complete(t.Context(), &pb.Model{Wire: &pb.Wire{CapField: endpoints.CapMaxTokens, ContextTokens: 512}},
		chattest.Question("?"))
	chattest.WantCause(t, err, chat.Overflow)
}

func TestEstimates(t *testing.T) {
	if chat.EstimateTokens(10, false) != 4 || chat.EstimateTokens(10, true) != 10 {
		t.Error("want a third of the bytes rounded up, or all of them")
	}
	objectMode := &pb.Model{Wire: &pb.Wire{JsonMode: endpoints.ModeObject}}
	if chat.AddedBytes(chattest.Model(), chattest.QuerySchema) != 0 ||
		chat.AddedBytes(objectMode, chattest.QuerySchema) == 0 ||
		chat.AddedBytes(objectMode, nil) != 0 {
		t.Error("bytes are added only to show a schema that the server does not enforce")
	}
}
