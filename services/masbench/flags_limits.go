package main

import (
	"fmt"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/proto/pb"
)

// count is a flag's whole number above zero. Zero means that the flag was not given.
type count int64

func (c *count) UnmarshalText(text []byte) error {
	n, err := config.ParseCount(string(text))
	*c = count(n)
	return err
}

// smallCount is a count of at most a million.
type smallCount int32

func (c *smallCount) UnmarshalText(text []byte) error {
	n, err := config.ParseSmallCount(string(text))
	*c = smallCount(n)
	return err
}

// dollars is a flag's amount of money above zero.
type dollars float64

func (d *dollars) UnmarshalText(text []byte) error {
	amount, err := config.ParseAmount(string(text))
	if err != nil || amount == 0 {
		return fmt.Errorf("must be a number of US dollars above 0, not %q", text)
	}
	*d = dollars(amount)
	return nil
}

// limit is a flag that sets the limit of the same name.
type limit struct{ set *pb.Limits }

func (l *limit) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("value", &text); err != nil {
		return err
	}
	l.set = &pb.Limits{}
	return config.SetLimit(l.set, ctx.Value.Name, text)
}

// merged returns the limits that were given, and zero for the others.
func merged(flags ...limit) *pb.Limits {
	limits := &pb.Limits{}
	for _, flag := range flags {
		proto.Merge(limits, flag.set)
	}
	return limits
}

type queryLimitFlags struct {
	SQLTimeout     limit `name:"sql-timeout" placeholder:"2s" help:"Time for one query."`
	MaxRows        limit `placeholder:"500" help:"Rows of one query."`
	MaxResultBytes limit `placeholder:"1048576" help:"Size of one query's result."`
}

type limitFlags struct {
	MaxCalls        limit `placeholder:"12" help:"Model calls."`
	MaxTokens       limit `placeholder:"16000" help:"Input and output tokens."`
	MaxOutputTokens limit `placeholder:"700" help:"Output tokens of one call."`
	MaxSeconds      limit `placeholder:"120" help:"Working time."`
	MaxAttempts     limit `placeholder:"2" help:"SQL attempts, or whole team cycles."`
	queryLimitFlags
	Reserve limit `placeholder:"estimate" help:"${reserve}"`
	Retries limit `placeholder:"2" help:"Times that a call lost in flight is made again."`
}

func (f limitFlags) limits() *pb.Limits {
	return merged(f.MaxCalls, f.MaxTokens, f.MaxOutputTokens, f.MaxSeconds, f.MaxAttempts,
		f.SQLTimeout, f.MaxRows, f.MaxResultBytes, f.Reserve, f.Retries)
}

type paceFlags struct {
	Concurrency  smallCount `placeholder:"N" help:"${concurrency}"`
	MaxRunTokens count      `placeholder:"N" help:"Pause the run before its tokens pass this."`
	MaxRunCost   dollars    `placeholder:"USD" help:"Pause the run before its cost passes this."`
}

func (f paceFlags) pace() experiment.Pace {
	return experiment.Pace{
		Concurrency: int32(f.Concurrency), MaxTokens: int64(f.MaxRunTokens), MaxUSD: float64(f.MaxRunCost),
	}
}
