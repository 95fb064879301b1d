package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// maxReasons is how many reasons are told apart for one variant and outcome.
// Reasons that hold a request's id all differ.
const maxReasons = 3

// LeftOut counts the trials of one variant that the provider or the harness kept from being finished, for one cause.
type LeftOut struct {
	Identity
	// provider_error or harness_error.
	Outcome string `json:"outcome"`
	// Empty in the entry that gathers all reasons after a variant's first three for the outcome.
	Reason string `json:"reason"`
	Trials int    `json:"trials"`
}

func (t *variantTally) addLeftOut(trial *pb.Digest) {
	reason, reasons := trial.GetReason(), 0
	for i := range t.leftOut {
		if entry := &t.leftOut[i]; entry.Outcome == trial.GetOutcome() {
			// The entry after the named reasons takes all others.
			if reasons++; entry.Reason == reason || reasons > maxReasons {
				entry.Trials++
				return
			}
		}
	}
	if reasons == maxReasons {
		reason = ""
	}
	entry := LeftOut{Identity: t.variant.Identity, Outcome: trial.GetOutcome(), Reason: reason, Trials: 1}
	t.leftOut = append(t.leftOut, entry)
}

// retryAdvice opens with the command, so that a terminal does not wrap it.
func (a *Analysis) retryAdvice() string {
	return fmt.Sprintf("Run `masbench resume %s --retry-errors` to redo the %s that the provider or the harness "+
		"kept from being finished", a.Run.GetId(), textfmt.Plural(a.Coverage.LeftOut, "trial"))
}

// InComparison reports whether the stored trial with this seq is among those that the figures rest on.
func (a *Analysis) InComparison(seq int32) bool {
	_, found := slices.BinarySearch(a.Uncompared, seq)
	return !found
}
