package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// ForcedFailure counts the failed trials that one limit decided, or that ended on a request which could not be served.
type ForcedFailure struct {
	Outcome string `json:"outcome"`
	// The flag that sets the limit, if one does.
	Flag   pb.Limit `json:"flag,omitempty"`
	Trials int      `json:"trials"`
	// Those of the trials that went on after the limit had cost them an attempt or a reply, and failed in another way.
	Earlier int `json:"earlier_attempts,omitempty"`
	// For provider_error, the reason of the first such trial.
	Reason string `json:"reason,omitempty"`
}

// byLimit reports whether a higher limit might have let the trials succeed.
func (f ForcedFailure) byLimit() bool { return f.Trials > 0 && f.Outcome != pb.ProviderError }

func (f ForcedFailure) sameCause(other ForcedFailure) bool {
	return f.Outcome == other.Outcome && f.Flag == other.Flag
}

// forcedFailureOf returns the limit or failed request that made a finished trial fail, or the zero ForcedFailure.
func forcedFailureOf(trial *pb.Trial, limits *pb.Limits) ForcedFailure {
	if trial.GetFinalSuccess() {
		return ForcedFailure{}
	}
	if last := limitMet(trial.GetOutcome(), trial.GetBoard().GetFailure().Limit()); last.Trials > 0 {
		return last
	}
	log := trial.GetBoard().GetLog()
	for _, candidate := range log.GetCandidates() {
		if earlier := limitMet(candidate.GetFailure().GetOutcome(), candidate.GetFailure().Limit()); earlier.Trials > 0 {
			earlier.Earlier = 1
			return earlier
		}
	}
	if trial.GetOutcome() == pb.ProviderError {
		return ForcedFailure{Outcome: pb.ProviderError, Trials: 1, Reason: trial.GetReason()}
	}
	// A review or a sample that was cut off leaves no failed candidate. An outside agent may set a lower cap of its own.
	if slices.ContainsFunc(log.GetExchanges(), func(call *pb.Exchange) bool {
		return call.CutOff() && call.GetMaxOutputTokens() >= limits.GetMaxOutputTokens()
	}) {
		return ForcedFailure{Outcome: pb.Truncated, Flag: pb.LimitOutputTokens, Trials: 1, Earlier: 1}
	}
	return ForcedFailure{}
}

// limitMet counts one trial if a limit caused a failure with this outcome and flag, and otherwise none. Running out
// of attempts has no flag: it is the variant's own result.
func limitMet(outcome string, flag pb.Limit) ForcedFailure {
	switch {
	case outcome == pb.ProviderError:
		return ForcedFailure{}
	case outcome == pb.Truncated:
		flag = cmp.Or(flag, pb.LimitOutputTokens)
	case flag == "" && outcome != pb.Budget:
		return ForcedFailure{}
	}
	return ForcedFailure{Outcome: outcome, Flag: flag, Trials: 1}
}

func (v *Variant) addForced(forced ForcedFailure) {
	if at := slices.IndexFunc(v.Forced, forced.sameCause); at >= 0 {
		v.Forced[at].Trials += forced.Trials
		v.Forced[at].Earlier += forced.Earlier
	} else if forced.Trials > 0 {
		v.Forced = append(v.Forced, forced)
	}
}

// forcedTrials counts the compared trials that a limit or a failed request decided.
func (v *Variant) forcedTrials() (trials int) {
	for _, forced := range v.Forced {
		trials += forced.Trials
	}
	return trials
}

// limitsToRaise says where to set the limits that decided some of the variant's trials, the commonest first.
func (v *Variant) limitsToRaise() string {
	var flags []string
	for _, forced := range v.Forced {
		if where := v.whereSet(forced.Flag); forced.Flag != "" && !slices.Contains(flags, where) {
			flags = append(flags, where)
		}
	}
	return cmp.Or(strings.Join(flags, ", "), "the limits")
}
