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
func (a ForcedFailure) byLimit() bool { return a.Trials > 0 && a.Outcome != pb.ProviderError }

func (a ForcedFailure) sameCause(b ForcedFailure) bool {
	return a.Outcome == b.Outcome && a.Flag == b.Flag
}

// forcedFailureOf returns what decided a finished trial. It has no trials when the variant's own answers did.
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

// limitMet returns one trial's forced if a failure with this outcome and flag is a limit's doing.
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

func (a *Variant) addForced(forced ForcedFailure) {
	if at := slices.IndexFunc(a.Forced, forced.sameCause); at >= 0 {
		a.Forced[at].Trials += forced.Trials
		a.Forced[at].Earlier += forced.Earlier
	} else if forced.Trials > 0 {
		a.Forced = append(a.Forced, forced)
	}
}

// forcedTrials counts the compared trials that an forced decided.
func (a *Variant) forcedTrials() (trials int) {
	for _, forced := range a.Forced {
		trials += forced.Trials
	}
	return trials
}

// limitsToRaise says where to set the limits that decided some of the variant's trials, the commonest first.
func (a *Variant) limitsToRaise() string {
	var flags []string
	for _, forced := range a.Forced {
		if where := a.whereSet(forced.Flag); forced.Flag != "" && !slices.Contains(flags, where) {
			flags = append(flags, where)
		}
	}
	return cmp.Or(strings.Join(flags, ", "), "the limits")
}
