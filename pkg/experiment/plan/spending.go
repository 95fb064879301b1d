package plan

import (
	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

// MostPerTrial returns what one trial's whole budget comes to, on the run's dearest model.
// The cost leaves out a model with no prices.
func MostPerTrial(run *pb.Run) *pb.Amount { return priced(run, run.GetLimits().GetMaxTokens()) }

// Allowance returns the share of a run's caps that is set aside for a trial in flight. It holds under any tokenizer.
func Allowance(run *pb.Run) *pb.Amount { return priced(run, agent.AllowanceTokens(run.GetLimits())) }

func priced(run *pb.Run, tokens int64) *pb.Amount {
	most := &pb.Amount{Tokens: tokens}
	for _, model := range run.GetModels() {
		most.Usd = max(most.GetUsd(), agent.MostCost(run.GetLimits(), tokens, model.ReservePrices()))
	}
	return most
}

// SpentOnProbes returns the known usage of the calls that tried a run's models.
func SpentOnProbes(run *pb.Run) *pb.Usage {
	spent := &pb.Usage{}
	for _, model := range run.GetModels() {
		for _, exchange := range model.GetWire().GetProbe() {
			spent.Add(exchange.GetUsage())
		}
	}
	return spent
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
