package plan

import (
	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

// MostPerTrial returns what the whole budget of a variant's trial comes to, at its models' highest prices.
// The cost leaves out a model with no prices.
func MostPerTrial(run *pb.Run, variant *pb.Variant) *pb.Amount {
	return priced(run, variant, variant.GetLimits().GetMaxTokens())
}

// Allowance returns the share of a run's caps that is set aside for a trial in flight. It holds for any variant, under
// any tokenizer.
func Allowance(run *pb.Run) *pb.Amount {
	most := &pb.Amount{}
	for _, variant := range run.GetVariants() {
		own := priced(run, variant, agent.AllowanceTokens(variant.GetLimits()))
		most.Tokens, most.Usd = max(most.GetTokens(), own.GetTokens()), max(most.GetUsd(), own.GetUsd())
	}
	return most
}

func priced(run *pb.Run, variant *pb.Variant, tokens int64) *pb.Amount {
	dearest := &pb.Prices{}
	for _, model := range run.ModelsOf(variant) {
		prices := model.ReservePrices()
		dearest.Input, dearest.Output = max(dearest.Input, prices.GetInput()), max(dearest.Output, prices.GetOutput())
	}
	return &pb.Amount{Tokens: tokens, Usd: agent.MostCost(variant.GetLimits(), tokens, dearest)}
}

// Unpriced returns a model of the run whose cost cannot be known before a call, or nil.
func Unpriced(run *pb.Run) *pb.Model {
	for _, model := range run.GetModels() {
		if model.ReservePrices() == nil {
			return model
		}
	}
	return nil
}
