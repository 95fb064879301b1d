package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// count is a flag's whole number above zero. Zero means that the flag was not given.
type count int64

func (c *count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || n <= 0 {
		return fmt.Errorf("must be a whole number above 0, not %q", text)
	}
	*c = count(n)
	return nil
}

// smallCount is a count that fits the fields of a run with room to multiply.
type smallCount int32

func (c *smallCount) UnmarshalText(text []byte) error {
	var n count
	if err := n.UnmarshalText(text); err != nil {
		return err
	}
	if n > 1_000_000 {
		return errors.New("must be at most 1000000")
	}
	*c = smallCount(n)
	return nil
}

// span is a flag's time above zero: a number of seconds, or a duration such as 500ms or 2m.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil {
		d, err = time.ParseDuration(string(text) + "s")
	}
	if err != nil || d <= 0 || d > 30*24*time.Hour {
		return fmt.Errorf("must be a time above 0 and within 30 days, such as 2, 500ms or 5m, not %q", text)
	}
	*s = span(d)
	return nil
}

// dollars is a flag's amount of money above zero.
type dollars float64

func (d *dollars) UnmarshalText(text []byte) error {
	amount, err := parseAmount(string(text))
	if err != nil || amount == 0 {
		return fmt.Errorf("must be a number of US dollars above 0, not %q", text)
	}
	*d = dollars(amount)
	return nil
}

func parseAmount(text string) (float64, error) {
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, fmt.Errorf("must be a number that is 0 or more, not %q", text)
	}
	return amount, nil
}

type queryLimitFlags struct {
	SQLTimeout     span  `name:"sql-timeout" placeholder:"2s" help:"Time for one query."`
	MaxRows        count `placeholder:"500" help:"Rows of one query."`
	MaxResultBytes count `placeholder:"1048576" help:"Size of one query's result."`
}

func (f queryLimitFlags) typed() *pb.Limits {
	return &pb.Limits{
		SqlTimeoutNanos: int64(f.SQLTimeout), MaxRows: int64(f.MaxRows), MaxResultBytes: int64(f.MaxResultBytes),
	}
}

type limitFlags struct {
	MaxCalls        smallCount `placeholder:"12" help:"Model calls."`
	MaxTokens       count      `placeholder:"16000" help:"Input and output tokens."`
	MaxOutputTokens smallCount `placeholder:"700" help:"Output tokens of one call."`
	MaxSeconds      span       `placeholder:"120" help:"Working time."`
	MaxAttempts     smallCount `placeholder:"2" help:"SQL attempts, or whole team cycles."`
	queryLimitFlags
	Reserve string `enum:"estimate,bytes" default:"estimate" help:"How a prompt's tokens are reserved: estimate (a third of its bytes) or bytes."`
	Retries *int32 `placeholder:"2" help:"Times that a call lost in flight is made again."`
}

func (f limitFlags) Validate() error {
	if f.Retries != nil && (*f.Retries < 0 || *f.Retries > 100) {
		return fmt.Errorf("--retries: must be from 0 to 100, not %d", *f.Retries)
	}
	return nil
}

// typed returns the limits that were given, and zero for the others.
func (f limitFlags) typed() *pb.Limits {
	limits := f.queryLimitFlags.typed()
	limits.MaxCalls, limits.MaxTokens, limits.MaxOutputTokens = int32(f.MaxCalls), int64(f.MaxTokens),
		int32(f.MaxOutputTokens)
	limits.MaxWorkingNanos, limits.MaxAttempts, limits.Retries = int64(f.MaxSeconds), int32(f.MaxAttempts), f.Retries
	limits.ReserveBytes = new(f.Reserve == "bytes")
	return limits
}

type paceFlags struct {
	Concurrency  smallCount `placeholder:"N" help:"Trials in flight. By default the scheduler finds what the provider can take."`
	MaxRunTokens count      `placeholder:"N" help:"Pause the run before its tokens pass this."`
	MaxRunCost   dollars    `placeholder:"USD" help:"Pause the run before its cost passes this."`
}

// apply sets on a run each figure that was given.
func (f paceFlags) apply(run *pb.Run) {
	run.Concurrency = cmp.Or(int32(f.Concurrency), run.GetConcurrency())
	run.Cap = &pb.Amount{
		Tokens: cmp.Or(int64(f.MaxRunTokens), run.GetCap().GetTokens()),
		Usd:    cmp.Or(float64(f.MaxRunCost), run.GetCap().GetUsd()),
	}
}
