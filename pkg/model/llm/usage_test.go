package llm

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/model/llm/llmtest"
	"github.com/masbench/masbench/proto/pb"
)

func TestUsage(t *testing.T) {
	prices := &pb.Prices{Input: 1e6, Output: 2e6, CachedInput: new(0.5e6)}
	for _, c := range []struct {
		reported string
		prices   *pb.Prices
		want     *pb.Usage
	}{
		{
			`{"prompt_tokens":100,"completion_tokens":50,"total_tokens":150,"prompt_tokens_details":{"cached_tokens":40},"completion_tokens_details":{"reasoning_tokens":30},"cost":9}`,
			prices, &pb.Usage{InputTokens: 100, OutputTokens: 50, CachedTokens: 40, ReasoningTokens: 30, CostUsd: 60 + 20 + 100},
		},
		{`{"prompt_tokens":100,"completion_tokens":5,"prompt_cache_hit_tokens":64}`, nil, &pb.Usage{
			InputTokens: 100, OutputTokens: 5, CachedTokens: 64, Unpriced: true,
		}},
		{`{"prompt_tokens":20,"completion_tokens":424,"total_tokens":1016}`, nil, &pb.Usage{
			InputTokens: 20, OutputTokens: 996, ReasoningTokens: 572, Unpriced: true,
		}},
		{`{"prompt_tokens":"7","completion_tokens":2.0,"cost":"0.25"}`, nil, &pb.Usage{
			InputTokens: 7, OutputTokens: 2, CostUsd: 0.25,
		}},
		{`{"prompt_tokens":7,"completion_tokens":2,"cost":0}`, nil, &pb.Usage{InputTokens: 7, OutputTokens: 2}},
		{`{"prompt_tokens":7,"completion_tokens":2,"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}}`,
			nil, &pb.Usage{InputTokens: 7, OutputTokens: 2, CostUsd: 5.25}},
		{`{"prompt_tokens":7,"completion_tokens":2,"cost":-1,"prompt_tokens_details":{"cached_tokens":99}}`, nil, &pb.Usage{
			InputTokens: 7, OutputTokens: 2, CachedTokens: 7, Unpriced: true,
		}},
		{`{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}`, prices, &pb.Usage{Incomplete: true}},
		{`{"prompt_tokens":7,"completion_tokens":-3}`, prices, &pb.Usage{InputTokens: 7, CostUsd: 7, Incomplete: true}},
		{``, nil, &pb.Usage{Incomplete: true, Unpriced: true}},
	} {
		if got := readUsage(gjson.Parse(c.reported), c.prices, true, true); !proto.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.reported, got, c.want)
		}
	}
}

func TestQueuedIsWhatTheServerDidNotWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := inMemory(Provider{}, func(llmtest.Request) llmtest.Response {
			time.Sleep(5 * time.Second)
			return with(fine, "timings", `{"prompt_ms":500,"predicted_ms":1500}`)
		})
		if reply, err := client.Complete(t.Context(), testModel(), testRequest("?")); err != nil ||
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
		client := inMemory(Provider{}, llmtest.Always(llmtest.Completion("ok", c.read, 8)))
		model := &pb.Model{Wire: &pb.Wire{Preset: "ollama", CapField: capMaxTokens, ContextTokens: int32(c.window)}}
		if _, err := client.Complete(t.Context(), model, testRequest(c.prompt)); (KindOf(err) == Rejected) != c.cut {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFullContextIsNotTheCap(t *testing.T) {
	client := inMemory(Provider{},
		llmtest.Always(with(llmtest.Completion("{", 500, 12), "choices.0.finish_reason", `"length"`)))
	_, err := client.Complete(t.Context(), &pb.Model{Wire: &pb.Wire{CapField: capMaxTokens, ContextTokens: 512}},
		testRequest("?"))
	wantCause(t, err, overflow)
}

func TestEstimates(t *testing.T) {
	if EstimateTokens(10, false) != 4 || EstimateTokens(10, true) != 10 {
		t.Error("want a third of the bytes rounded up, or all of them")
	}
	objectMode := &pb.Model{Wire: &pb.Wire{JsonMode: modeObject}}
	if AddedBytes(testModel(), querySchema) != 0 || AddedBytes(objectMode, querySchema) == 0 ||
		AddedBytes(objectMode, nil) != 0 {
		t.Error("bytes are added only to show a schema that the server does not enforce")
	}
}
