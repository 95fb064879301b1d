package chat

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

func costOf(prices *pb.Prices, input, cached, written, output int64) float64 {
	reported := fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":%d,`+
		`"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}`, input, output, cached, written)
	return readUsage(gjson.Parse(reported), prices, false, true).GetCostUsd()
}

func TestCacheWritesCostAQuarterMore(t *testing.T) {
	prices := &pb.Prices{Input: 4, Output: 20, CachedInput: new(0.4)}
	const want = (100*4 + 300*0.4 + 600*5 + 50*20) / 1e6
	if got := costOf(prices, 1000, 300, 600, 50); math.Abs(got-want) > 1e-12 {
		t.Errorf("got $%v, want $%v", got, want)
	}
}

func TestNoCallCostsMoreThanItsReserve(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		prices := &pb.Prices{Input: random.Float64(), Output: random.Float64()}
		if random.IntN(2) == 0 {
			prices.CachedInput = new(random.Float64())
		}
		input, output := 1+random.Int64N(1000), random.Int64N(1000)
		cached, written := random.Int64N(2*input), random.Int64N(2*input)
		reserve := (&pb.Model{Prices: prices}).ReservePrices().Cost(input, 0, output)
		if cost := costOf(prices, input, cached, written, output); cost > reserve+1e-12 {
			t.Fatalf("%v, %d in (%d read, %d written): $%v is over the reserve of $%v",
				prices, input, cached, written, cost, reserve)
		}
	}
	if (&pb.Model{}).ReservePrices() != nil {
		t.Error("a model with no prices has a reserve")
	}
}

func TestUsage(t *testing.T) {
	prices := &pb.Prices{Input: 1e6, Output: 2e6, CachedInput: new(0.5e6)}
	for _, c := range []struct {
		reported string
		prices   *pb.Prices
		want     *pb.Usage
	}{
		{
			`{"prompt_tokens":100,"completion_tokens":50,"total_tokens":150,"prompt_tokens_details":{"cached_tokens":40},
			"completion_tokens_details":{"reasoning_tokens":30},"cost":9}`,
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
