package pb

import "slices"

// LeftOut reports whether the provider or the harness kept the trial from being finished. Such a trial says nothing
// about its variant. A request that the provider refused, such as a prompt that is too long, is the variant's own.
func (t *Trial) LeftOut() bool {
	endedIt := func(call *Exchange) bool { return call.GetLost() && call.GetError() == t.GetReason() }
	return t.GetOutcome() == HarnessError ||
		t.GetOutcome() == ProviderError && slices.ContainsFunc(t.GetBoard().GetLog().GetExchanges(), endedIt)
}
