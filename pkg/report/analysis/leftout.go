package analysis

import (
	"slices"

	"github.com/masbench/masbench/proto/pb"
)

// mostReasons is how many reasons are told apart for one arm and outcome. Reasons that hold a request's id all differ.
const mostReasons = 3

// LeftOut counts the trials of one arm that the provider or the harness kept from being finished, for one cause.
type LeftOut struct {
	Identity
	// provider_error or harness_error.
	Outcome string `json:"outcome"`
	// Empty in the entry that gathers all reasons after an arm's first three for the outcome.
	Reason string `json:"reason"`
	Trials int    `json:"trials"`
}

func (t *armTally) addLeftOut(trial *pb.Trial) {
	reason, reasons := trial.GetReason(), 0
	for i := range t.leftOut {
		if entry := &t.leftOut[i]; entry.Outcome == trial.GetOutcome() {
			// The entry after the named reasons takes all others.
			if reasons++; entry.Reason == reason || reasons > mostReasons {
				entry.Trials++
				return
			}
		}
	}
	if reasons == mostReasons {
		reason = ""
	}
	t.leftOut = append(t.leftOut, LeftOut{Identity: t.arm.Identity, Outcome: trial.GetOutcome(), Reason: reason, Trials: 1})
}

func (a *Analysis) retryAdvice() string {
	return "To finish what was left out, run: masbench resume " + a.Run.GetId() + " --retry-errors"
}

// InComparison reports whether the stored trial with this seq is among those that the figures rest on.
func (a *Analysis) InComparison(seq int32) bool {
	_, found := slices.BinarySearch(a.Uncompared, seq)
	return !found
}
