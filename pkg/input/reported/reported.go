// Package reported reads what an agent, or a file of its answers, says that an answer took.
package reported

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

type kind int

const (
	input kind = iota
	output
	total
	dollars
	seconds
	milliseconds
	kinds
)

// kindOf has the normalized names of figures.
var kindOf = map[string]kind{
	"inputtokens": input, "prompttokens": input, "prompttokencount": input,
	"outputtokens": output, "completiontokens": output, "candidatestokencount": output,
	"totaltokens": total, "totaltokencount": total, "tokens": total, "tokensused": total,
	"costusd": dollars, "totalcostusd": dollars,
	"seconds": seconds, "latencyseconds": seconds, "durationseconds": seconds,
	"latencyms": milliseconds, "durationms": milliseconds,
}

// usageName names an object that holds figures.
const usageName = "usage"

// largest bounds a figure, so that sums cannot overflow.
const largest = 1e9

// Figures holds what is reported of one answer. In its zero value nothing is known.
type Figures struct {
	values [kinds]float64
	known  [kinds]bool
}

// IsName reports whether a column or a JSON member with this name holds figures.
func IsName(name string) bool {
	name = sheet.NormalizeName(name)
	_, ok := kindOf[name]
	return ok || name == usageName
}

// InReply returns the figures among the members of a JSON object.
func InReply(object gjson.Result) *Figures {
	f := &Figures{}
	for name, value := range object.ForEach {
		f.Read(name.Str, value.String())
	}
	return f
}

// Read takes a figure by its name, or those of a JSON object that is named usage. It passes over any other name, and
// any text that is not a number from 0 to a billion: that figure stays unknown.
func (f *Figures) Read(name, text string) {
	if sheet.NormalizeName(name) != usageName {
		f.readNumber(name, text)
		return
	}
	for name, value := range gjson.Parse(text).ForEach {
		f.readNumber(name.Str, value.String())
	}
}

func (f *Figures) readNumber(name, text string) {
	k, ok := kindOf[sheet.NormalizeName(name)]
	value, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if ok && err == nil && value >= 0 && value <= largest {
		f.values[k], f.known[k] = value, true
	}
}

// Usage returns the tokens and the cost, with whatever was not reported marked as unknown.
func (f *Figures) Usage() *pb.Usage {
	tokens := func(k kind) int64 { return int64(math.Round(f.values[k])) }
	if !f.known[input] && !f.known[output] && !f.known[total] && !f.known[dollars] {
		return &pb.Usage{Incomplete: true}
	}
	usage := &pb.Usage{
		SelfReported: true, InputTokens: tokens(input), OutputTokens: tokens(output), CostUsd: f.values[dollars],
		TokensUnknown: !f.known[input] || !f.known[output], Unpriced: !f.known[dollars],
	}
	// A total may be all that is known, or hold reasoning that the output leaves out.
	usage.OutputTokens += max(0, tokens(total)-usage.Tokens())
	return usage
}

// Time returns how long the answer took, if that was reported.
func (f *Figures) Time() (_ time.Duration, known bool) {
	if f.known[seconds] {
		return time.Duration(f.values[seconds] * float64(time.Second)), true
	}
	return time.Duration(f.values[milliseconds] * float64(time.Millisecond)), f.known[milliseconds]
}
