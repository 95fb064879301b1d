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

// allLimits lists every limit: first those on queries and time, and then those that need a model.
func allLimits(l *pb.Limits) (common, ofModel []limit) {
	count := func(flag pb.Limit, n int64, noun, per string) limit {
		return limit{flag, textfmt.Count(n), "up to " + textfmt.Plural(n, noun) + per}
	}
	seconds, timeout := fmt.Sprint(l.MaxWorking().Seconds()), l.SQLTimeout().String()
	reserve := limit{flag: reserveFlag}
	if l.GetReserveBytes() {
		reserve.value, reserve.phrase = "bytes", "a token reserved for each byte of a prompt"
	}
	common = []limit{
		{pb.LimitSeconds, seconds, "up to " + seconds + "s a trial"},
		{pb.LimitSQLTimeout, timeout, "up to " + timeout + " a query"},
		count(pb.LimitRows, l.GetMaxRows(), "row", ""),
		count(pb.LimitResultBytes, l.GetMaxResultBytes(), "byte", " a result"),
	}
	return common, []limit{
		count(pb.LimitAttempts, int64(l.GetMaxAttempts()), "attempt", ""),
		count(pb.LimitCalls, int64(l.GetMaxCalls()), "model call", ""),
		count(pb.LimitTokens, l.GetMaxTokens(), "token", " a trial"),
		count(pb.LimitOutputTokens, int64(l.GetMaxOutputTokens()), "token", " a reply"),
		count("--retries", int64(l.GetRetries()), "repeat", " of a lost call"),
		reserve,
	}
}

// limitsOf lists the limits that apply to a variant.
func limitsOf(variant *pb.Variant) []limit {
	common, ofModel := allLimits(variant.GetLimits())
	if variant.GetCallsModel() {
		return append(ofModel, common...)
	}
	return common
}

// limitChosen reports whether the user set one of a variant's limits.
func limitChosen(variant *pb.Variant, flag pb.Limit) bool {
	unset := slices.Concat(allLimits(nil))
	return slices.ContainsFunc(slices.Concat(allLimits(variant.GetChosenLimits())), func(l limit) bool {
		return l.flag == flag && !slices.Contains(unset, l)
	})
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

// whereSet tells a user where to change one of the variant's limits. A key in masbench.yaml overrides the flag, so it
// names the key wherever the file may have set the limit.
func (v *Variant) whereSet(flag pb.Limit) string {
	key := strings.ReplaceAll(strings.TrimPrefix(string(flag), "--"), "-", "_")
	switch differs := limitDiffers(v.run, flag); {
	case v.BaseName != v.setup.GetDesign() && (differs || limitChosen(v.setup, flag)):
		return key + " of " + v.BaseName + " in masbench.yaml"
	case differs:
		// A design under its own name needs no entry in the file.
		return string(flag) + " (or " + key + " under variants in masbench.yaml)"
	default:
		return string(flag)
	}
}
