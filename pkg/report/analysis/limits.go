package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const reserveFlag = "--reserve"

// limit is one of a variant's limits.
type limit struct {
	flag  pb.Limit
	value string
	// phrase says it in a variant's description.
	phrase string
}

// limitsOf lists the limits that apply to a variant. One that calls no model has only those on time and queries.
func limitsOf(variant *pb.Variant) []limit {
	l := variant.GetLimits()
	count := func(flag pb.Limit, n int64, noun, per string) limit {
		return limit{flag, textfmt.Count(n), "up to " + textfmt.Plural(n, noun) + per}
	}
	seconds, timeout := fmt.Sprint(l.MaxWorking().Seconds()), l.SQLTimeout().String()
	common := []limit{
		{pb.LimitSeconds, seconds, "up to " + seconds + "s a trial"},
		{pb.LimitSQLTimeout, timeout, "up to " + timeout + " a query"},
		count(pb.LimitRows, l.GetMaxRows(), "row", ""),
		count(pb.LimitResultBytes, l.GetMaxResultBytes(), "byte", " a result"),
	}
	if !variant.GetCallsModel() {
		return common
	}
	reserve := limit{flag: reserveFlag}
	if l.GetReserveBytes() {
		reserve.value, reserve.phrase = "bytes", "a token reserved for each byte of a prompt"
	}
	return slices.Concat([]limit{
		count(pb.LimitAttempts, int64(l.GetMaxAttempts()), "attempt", ""),
		count(pb.LimitCalls, int64(l.GetMaxCalls()), "model call", ""),
		count(pb.LimitTokens, l.GetMaxTokens(), "token", " a trial"),
		count(pb.LimitOutputTokens, int64(l.GetMaxOutputTokens()), "token", " a reply"),
	}, common, []limit{count("--retries", int64(l.GetRetries()), "repeat", " of a lost call"), reserve})
}

// limitDiffers reports whether two of a run's variants have different values of the limit that a flag sets.
func limitDiffers(run *pb.Run, flag pb.Limit) bool {
	values := map[string]bool{}
	for _, variant := range run.GetVariants() {
		for _, limit := range limitsOf(variant) {
			if limit.flag == flag {
				values[limit.value] = true
			}
		}
	}
	return len(values) > 1
}

// whereSet tells a user where to change one of the variant's limits: with its flag, or, where the run's variants
// differ in it, with its key in masbench.yaml.
func (v *Variant) whereSet(flag pb.Limit) string {
	key := strings.ReplaceAll(strings.TrimPrefix(string(flag), "--"), "-", "_")
	switch {
	case !limitDiffers(v.run, flag):
		return string(flag)
	case v.BaseName == v.setup.GetDesign():
		// A design under its own name needs no entry in the file.
		return string(flag) + " (or " + key + " under variants in masbench.yaml)"
	default:
		return key + " of " + v.BaseName + " in masbench.yaml"
	}
}
