package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// Accident counts the failed trials that one limit decided, or that ended on a request which could not be served.
type Accident struct {
	Outcome string `json:"outcome"`
	// The flag that sets the limit, if one does.
	Flag   string `json:"flag,omitempty"`
	Trials int    `json:"trials"`
	// Those of the trials that went on after the limit had cost them an attempt or a reply, and failed in another way.
	Earlier int `json:"earlier_attempts,omitempty"`
	// For provider_error, the reason of the first such trial.
	Reason string `json:"reason,omitempty"`
}

// byLimit reports whether a higher limit might have let the trials succeed.
func (a Accident) byLimit() bool { return a.Trials > 0 && a.Outcome != pb.ProviderError }

func (a Accident) sameCause(b Accident) bool { return a.Outcome == b.Outcome && a.Flag == b.Flag }

// accidentOf returns what decided a finished trial. It has no trials when the variant's own answers did.
func accidentOf(trial *pb.Trial, limits *pb.Limits) Accident {
	if trial.GetFinalSuccess() {
		return Accident{}
	}
	if last := limitMet(trial.GetOutcome(), trial.GetBoard().GetFailure().GetFlag()); last.Trials > 0 {
		return last
	}
	log := trial.GetBoard().GetLog()
	for _, candidate := range log.GetCandidates() {
		if earlier := limitMet(candidate.GetFailure().GetOutcome(), candidate.GetFailure().GetFlag()); earlier.Trials > 0 {
			earlier.Earlier = 1
			return earlier
		}
	}
	if trial.GetOutcome() == pb.ProviderError {
		return Accident{Outcome: pb.ProviderError, Trials: 1, Reason: trial.GetReason()}
	}
	// A review or a sample that was cut off leaves no failed candidate. An outside agent may set a lower cap of its own.
	if slices.ContainsFunc(log.GetExchanges(), func(call *pb.Exchange) bool {
		return cutOff(call) && call.GetMaxOutputTokens() >= limits.GetMaxOutputTokens()
	}) {
		return Accident{Outcome: pb.Truncated, Flag: outputFlag, Trials: 1, Earlier: 1}
	}
	return Accident{}
}

func cutOff(call *pb.Exchange) bool {
	return slices.Contains([]string{"length", "max_tokens", "model_length"}, strings.ToLower(call.GetFinishReason()))
}

// limitMet returns one trial's accident if a failure with this outcome and flag is a limit's doing.
func limitMet(outcome, flag string) Accident {
	switch {
	case flag == attemptsFlag, outcome == pb.ProviderError:
		// Running out of attempts follows from the attempts, which are looked at one by one.
		return Accident{}
	case outcome == pb.Truncated:
		flag = cmp.Or(flag, outputFlag)
	case flag == "" && outcome != pb.Budget:
		return Accident{}
	}
	return Accident{Outcome: outcome, Flag: flag, Trials: 1}
}

func (a *Arm) addAccident(accident Accident) {
	if at := slices.IndexFunc(a.Accidents, accident.sameCause); at >= 0 {
		a.Accidents[at].Trials += accident.Trials
		a.Accidents[at].Earlier += accident.Earlier
	} else if accident.Trials > 0 {
		a.Accidents = append(a.Accidents, accident)
	}
}

// accidentTrials counts the compared trials that an accident decided.
func (a *Arm) accidentTrials() (trials int) {
	for _, accident := range a.Accidents {
		trials += accident.Trials
	}
	return trials
}

// limitFlags lists the flags of the limits that decided some of the arm's trials, the commonest first.
func (a *Arm) limitFlags() string {
	var flags []string
	for _, accident := range a.Accidents {
		if accident.Flag != "" && !slices.Contains(flags, accident.Flag) {
			flags = append(flags, accident.Flag)
		}
	}
	return cmp.Or(strings.Join(flags, ", "), "the limits")
}
