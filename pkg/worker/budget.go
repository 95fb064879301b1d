package worker

import (
	"context"
	"time"

	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/proto/pb"
)

// reserveMargin covers a chat template's own tokens.
const reserveMargin = 256

// reserve is the most that a call is expected to spend.
type reserve struct {
	tokens int64
	usd    float64
}

// ReserveTokens returns the tokens that are set aside for a call.
func ReserveTokens(limits *pb.Limits, promptBytes int, maxOutput int32) int64 {
	return llm.EstimateTokens(promptBytes, limits.GetReserveBytes()) + reserveMargin + int64(maxOutput)
}

// Model returns the trial's model.
func (t *Turn) Model() *pb.Model { return t.Run.ModelAt(t.Board.GetModel()) }

func (t *Turn) reserveFor(promptBytes int, maxOutput int32) reserve {
	tokens := ReserveTokens(t.Limits(), promptBytes, maxOutput)
	return reserve{tokens, t.Model().ReservePrices().Cost(tokens-int64(maxOutput), 0, int64(maxOutput))}
}

// MostCost returns the most that the tokens of one trial's budget can cost.
func MostCost(limits *pb.Limits, prices *pb.Prices) float64 {
	tokens := limits.GetMaxTokens()
	output := min(tokens, int64(limits.GetMaxCalls())*int64(limits.GetMaxOutputTokens()))
	return max(prices.Cost(tokens-output, 0, output), prices.Cost(tokens, 0, 0))
}

// mostPerTurn returns the most that one turn of a role can have spent.
func (t *Turn) mostPerTurn(role *Role) reserve {
	if role.ManyCalls {
		return reserve{t.Limits().GetMaxTokens(), MostCost(t.Limits(), t.Model().ReservePrices())}
	}
	return t.reserveFor(len(t.briefText)+mostNoteBytes, t.Limits().GetMaxOutputTokens())
}

// admit holds a reserve if the call fits the trial's budget and the run's caps. One that does not fit
// beside the calls in flight waits for them, since they give back what they don't use.
func (t *Turn) admit(ctx context.Context, r reserve) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ctx.Err() == nil {
		if err := t.hold(r); err == nil || t.heldCalls == 0 {
			return err
		}
		if t.settled == nil {
			t.settled = make(chan struct{})
		}
		settled := t.settled
		t.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
	return context.Cause(ctx)
}

func (t *Turn) hold(r reserve) error {
	limits, spending := t.Limits(), t.Board.GetSpending()
	spent := spending.GetUsage().Tokens() + t.held.tokens
	switch {
	case spending.GetCalls()+t.heldCalls >= limits.GetMaxCalls():
		return overBudget("--max-calls", "all %d model calls are used", limits.GetMaxCalls())
	case spent+r.tokens > limits.GetMaxTokens():
		return overBudget("--max-tokens", "%d tokens spent and %d reserved for the next call pass the limit of %d", spent, r.tokens, limits.GetMaxTokens())
	}
	caps, allowance, charge := t.Run.GetCap(), t.Board.GetAllowance(), spending.Charge()
	switch {
	case caps.GetTokens() > 0 && charge.GetTokens()+t.held.tokens+r.tokens > allowance.GetAmount().GetTokens():
		return &setback{cause: "the next call could pass --max-run-tokens", pausesRun: allowance.GetLast()}
	case caps.GetUsd() > 0 && charge.GetUsd()+t.held.usd+r.usd > allowance.GetAmount().GetUsd():
		return &setback{cause: "the next call could pass --max-run-cost", pausesRun: allowance.GetLast()}
	}
	t.held = reserve{t.held.tokens + r.tokens, t.held.usd + r.usd}
	t.heldCalls++
	return nil
}

// settle gives back a reserve, and books the exchange that it was held for, if there was one.
func (t *Turn) settle(r reserve, exchange *pb.Exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held = reserve{t.held.tokens - r.tokens, t.held.usd - r.usd}
	t.heldCalls--
	if exchange != nil {
		t.book(r, exchange)
	}
	if t.settled != nil {
		close(t.settled)
		t.settled = nil
	}
}

func (t *Turn) book(r reserve, exchange *pb.Exchange) {
	spending := t.Board.GetSpending()
	exchange.Role, exchange.Step = t.entry.GetRole(), int32(len(t.Board.GetHistory()))
	t.Board.Log.Exchanges = append(t.Board.Log.Exchanges, exchange)
	spending.Usage.Add(exchange.GetUsage())
	spending.Refusals += exchange.GetRefusals()
	if exchange.GetLost() {
		spending.LostCalls++
	} else {
		spending.Calls++
	}
	if exchange.GetUsage().GetIncomplete() {
		spending.Unknown = &pb.Amount{Tokens: spending.GetUnknown().GetTokens() + r.tokens, Usd: spending.GetUnknown().GetUsd() + r.usd}
	}
}

// TimeLeft returns what is left of the trial's working time, or a Fault if nothing is.
func (t *Turn) TimeLeft() (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	spending := t.Board.GetSpending()
	left := t.Limits().MaxWorking() - time.Duration(spending.GetWorkingNanos())
	if t.clock != nil {
		left -= t.clock.read(time.Now())[spentWorking]
	}
	if left <= 0 {
		return 0, t.outOfTime()
	}
	return left, nil
}

func (t *Turn) outOfTime() *Fault {
	return overBudget("--max-seconds", "the trial's %s of working time ran out", t.Limits().MaxWorking())
}
