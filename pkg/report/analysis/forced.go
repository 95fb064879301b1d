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

// forcedOf returns the limit or failed request that made a finished trial fail. If there is none, it returns the
// highest cap at which a failed trial's reply was cut off, if any was.
func forcedOf(trial *pb.Trial) (_ *pb.Forced, cutOffAt *int32) {
	if trial.GetFinalSuccess() {
		return nil, nil
	}
	if last := limitMet(trial.GetOutcome(), trial.GetBoard().GetFailure().Limit()); last != nil {
		return last, nil
	}
	log := trial.GetBoard().GetLog()
	for _, candidate := range log.GetCandidates() {
		if earlier := limitMet(candidate.GetFailure().GetOutcome(), candidate.GetFailure().Limit()); earlier != nil {
			earlier.Earlier = true
			return earlier, nil
		}
	}
	if trial.GetOutcome() == pb.ProviderError {
		return &pb.Forced{Outcome: pb.ProviderError}, nil
	}
	for _, call := range log.GetExchanges() {
		if call.CutOff() && (cutOffAt == nil || call.GetMaxOutputTokens() > *cutOffAt) {
			cutOffAt = new(call.GetMaxOutputTokens())
		}
	}
	return nil, cutOffAt
}

// forcedFailureOf counts a trial if a limit or a failed request made it fail, and otherwise none.
func forcedFailureOf(d *pb.Digest, limits *pb.Limits) ForcedFailure {
	switch forced := d.GetForced(); {
	case forced.GetOutcome() == pb.ProviderError:
		return ForcedFailure{Outcome: pb.ProviderError, Trials: 1, Reason: d.GetReason()}
	case forced != nil:
		return ForcedFailure{
			Outcome: forced.GetOutcome(), Flag: pb.Limit(forced.GetFlag()), Trials: 1, Earlier: one(forced.GetEarlier()),
		}
	// A review or a sample that was cut off leaves no failed candidate. An outside agent may set a lower cap of its own.
	case d.CutOffAt != nil && d.GetCutOffAt() >= limits.GetMaxOutputTokens():
		return ForcedFailure{Outcome: pb.Truncated, Flag: pb.LimitOutputTokens, Trials: 1, Earlier: 1}
	}
	return ForcedFailure{}
}

// limitMet returns the limit that caused a failure with this outcome and flag, or nil. Running out of attempts has no
// flag: it is the variant's own result.
func limitMet(outcome string, flag pb.Limit) *pb.Forced {
	switch {
	case outcome == pb.ProviderError:
		return nil
	case outcome == pb.Truncated:
		flag = cmp.Or(flag, pb.LimitOutputTokens)
	case flag == "" && outcome != pb.Budget:
		return nil
	}
	return &pb.Forced{Outcome: outcome, Flag: string(flag)}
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
