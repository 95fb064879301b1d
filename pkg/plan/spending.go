package plan

import (
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
)

// MostPerTrial returns the most that one trial's budget lets it spend, on the run's dearest model.
// The cost leaves out a model with no prices.
func MostPerTrial(run *pb.Run) *pb.Amount {
	most := &pb.Amount{Tokens: run.GetLimits().GetMaxTokens()}
	for _, model := range run.GetModels() {
		most.Usd = max(most.GetUsd(), worker.MostCost(run.GetLimits(), model.ReservePrices()))
	}
	return most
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
