package llm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tidwall/gjson"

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
