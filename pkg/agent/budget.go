package agent

import (
	"context"
	"time"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// reserveMargin covers a chat template's own tokens.
	reserveMargin = 256
	// maxFormatBytes is more than the schema of any reply that a built-in role asks for.
	maxFormatBytes = 8 << 10
)

type amount struct {
	tokens int64
	usd    float64
}

func (a amount) plus(b amount) amount  { return amount{a.tokens + b.tokens, a.usd + b.usd} }
func (a amount) minus(b amount) amount { return amount{a.tokens - b.tokens, a.usd - b.usd} }

// reserve is what is set aside for a call.
type reserve struct {
	// expected is its estimated tokens, which must fit the trial's budget.
	expected int64
	// most is what it can spend under any tokenizer, which must fit the run's caps.
	most amount
}

// ReserveTokens returns the tokens of a trial's budget that are set aside for a call.
func ReserveTokens(limits *pb.Limits, promptBytes int, maxOutput int32) int64 {
	return chat.EstimateTokens(promptBytes, limits.GetReserveBytes()) + reserveMargin + int64(maxOutput)
}

// Model returns the model that the variant gives this role, or nil if it calls none.
func (t *Turn) Model() *pb.Model { return t.Run.ModelFor(t.Variant, t.entry.GetRole()) }

func (t *Turn) reserveFor(call *Call) reserve {
	output := call.Request.GetMaxOutputTokens()
	input := chat.EstimateTokens(call.PromptBytes+call.FormatBytes, true) + reserveMargin
	return reserve{
		ReserveTokens(t.Limits(), call.PromptBytes, output),
		amount{input + int64(output), t.Model().ReservePrices().Cost(input, 0, int64(output))},
	}
}

// MostCost returns the most that so many tokens of one trial can cost.
func MostCost(limits *pb.Limits, tokens int64, prices *pb.Prices) float64 {
	output := min(tokens, int64(limits.GetMaxCalls())*int64(limits.GetMaxOutputTokens()))
	return max(prices.Cost(tokens-output, 0, output), prices.Cost(tokens, 0, 0))
}

// AllowanceTokens returns the share of a run's caps within which a trial can always finish. It is more than the
// trial's budget, since its last prompt may take a token for every byte where one for three was expected.
func AllowanceTokens(limits *pb.Limits) int64 {
	if limits.GetReserveBytes() {
		return limits.GetMaxTokens() + maxFormatBytes
	}
	return 3*limits.GetMaxTokens() + maxFormatBytes
}

// maxSpendPerTurn returns the most that one turn of a role can have spent.
func (t *Turn) maxSpendPerTurn(role *Role) amount {
	if role.ManyCalls {
		tokens := AllowanceTokens(t.Limits())
		return amount{tokens, MostCost(t.Limits(), tokens, t.Model().ReservePrices())}
	}
	request := &pb.Exchange{MaxOutputTokens: t.Limits().GetMaxOutputTokens()}
	size := len(t.briefText) + len(t.Task()) + len(t.Board.GetScratch()) + blackboard.MaxNoteBytes
	return t.reserveFor(&Call{Request: request, PromptBytes: size}).most
}

// acquireReserve sets a call's reserve aside, or fails if it does not fit the trial's budget or the run's caps.
// It first waits for any calls in flight, since they give back what they don't use.
func (t *Turn) acquireReserve(ctx context.Context, r reserve) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ctx.Err() == nil {
		if err := t.tryReserve(r); err == nil || t.heldCalls == 0 {
			return err
		}
		if t.released == nil {
			t.released = make(chan struct{})
		}
		released := t.released
		t.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
	return context.Cause(ctx)
}

// spentTokens returns what counts against the trial's limit.
func (t *Turn) spentTokens() int64 {
	return t.Board.GetSpending().GetUsage().Tokens() + t.Board.GetSpending().GetTokenAdjustment()
}

func (t *Turn) tryReserve(r reserve) error {
	limits, spent := t.Limits(), t.spentTokens()+t.held.expected
	switch {
	case t.Board.GetSpending().GetCalls()+t.heldCalls >= limits.GetMaxCalls():
		return OverBudget(pb.LimitCalls, "all %d model calls are used", limits.GetMaxCalls())
	case spent+r.expected > limits.GetMaxTokens():
		return OverBudget(pb.LimitTokens, "%d tokens spent and %d reserved for the next call pass the limit of %d",
			spent, r.expected, limits.GetMaxTokens())
	}
	if err := t.reserveInAllowance(r.most); err != nil {
		return err
	}
	t.held.expected += r.expected
	t.heldCalls++
	return nil
}

// reserveInAllowance sets an amount aside if it fits the trial's share of the run's caps.
func (t *Turn) reserveInAllowance(most amount) error {
	caps, allowance, charge := t.Run.GetCap(), t.Board.GetAllowance(), t.Board.GetSpending().Charge()
	held := t.held.most.plus(most)
	switch {
	case caps.GetTokens() > 0 && charge.GetTokens()+held.tokens > allowance.GetAmount().GetTokens():
		return &suspension{cause: pb.CauseCapNear(pb.CapTokens), pausesRun: allowance.GetLast()}
	case caps.GetUsd() > 0 && charge.GetUsd()+held.usd > allowance.GetAmount().GetUsd():
		return &suspension{cause: pb.CauseCapNear(pb.CapCost), pausesRun: allowance.GetLast()}
	}
	t.held.most = held
	return nil
}

// releaseReserve gives back a reserve, and books the exchange that it was held for, if there was one.
func (t *Turn) releaseReserve(r reserve, exchange *pb.Exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held = reserve{t.held.expected - r.expected, t.held.most.minus(r.most)}
	t.heldCalls--
	if exchange != nil {
		t.book(r.most, exchange)
	}
	if t.released != nil {
		close(t.released)
		t.released = nil
	}
}

func (t *Turn) book(most amount, exchange *pb.Exchange) {
	spending := t.Board.GetSpending()
	exchange.Role, exchange.Step = t.entry.GetRole(), int32(len(t.Board.GetHistory()))
	t.Board.Log.Exchanges = append(t.Board.Log.Exchanges, exchange)
	spending.Usage.Add(exchange.GetUsage())
	spending.Refusals += exchange.GetRefusals()
	if exchange.GetLost() {
		spending.LostCalls++
		// What a lost call is known to have spent is outside the trial's limit too.
		spending.TokenAdjustment -= exchange.GetUsage().Tokens()
	} else {
		spending.Calls++
	}
	t.bookUnknown(most, exchange.GetUsage())
}

// bookControl gives back what was held for a control call, and books its usage.
func (t *Turn) bookControl(most amount, usage *pb.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held.most = t.held.most.minus(most)
	if t.Board.Spending.Probes == nil {
		t.Board.Spending.Probes = &pb.Usage{}
	}
	t.Board.Spending.Probes.Add(usage)
	t.probes.Add(usage)
	t.bookUnknown(most, usage)
}

func (t *Turn) bookUnknown(most amount, usage *pb.Usage) {
	if spending := t.Board.GetSpending(); usage.GetIncomplete() {
		unknown := spending.GetUnknown()
		spending.Unknown = &pb.Amount{Tokens: unknown.GetTokens() + most.tokens, Usd: unknown.GetUsd() + most.usd}
	}
}

func (t *Turn) bookEstimate(tokens int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Board.Spending.TokenAdjustment += tokens
}

// TimeLeft returns what is left of the trial's working time, or a Fault if nothing is.
func (t *Turn) TimeLeft() (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	left := t.Limits().MaxWorking() - time.Duration(t.Board.GetSpending().GetWorkingNanos())
	if t.clock != nil {
		working, _ := t.clock.read(awake.Now())
		left -= working
	}
	if left <= 0 {
		return 0, t.OutOfTime()
	}
	return left, nil
}

// OutOfTime returns the Fault of a trial whose working time has run out.
func (t *Turn) OutOfTime() *Fault {
	return OverBudget(pb.LimitSeconds, "the trial's %s of working time ran out", t.Limits().MaxWorking())
}

// CallsLeft returns how many more calls the trial's budget allows, if each prompt holds the brief and so many
// bytes more. Each is taken to spend its whole reserve, and to last as long as those before it did on average.
func (t *Turn) CallsLeft(promptBytes int) int { return t.callsLeft(len(t.briefText) + promptBytes) }

func (t *Turn) callsLeft(promptBytes int) int {
	t.Board.ReadBudget = true
	timeLeft, _ := t.TimeLeft()
	limits, spending := t.Limits(), t.Board.GetSpending()
	each := ReserveTokens(limits, promptBytes, limits.GetMaxOutputTokens())
	calls := int64(spending.GetCalls())
	left := min(int64(limits.GetMaxCalls())-calls, (limits.GetMaxTokens()-t.spentTokens())/each)
	if calls > 0 {
		left = min(left, int64(timeLeft)/max(1, spending.GetWorkingNanos()/calls))
	}
	return int(max(0, left))
}
