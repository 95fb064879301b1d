package pb

import "slices"

// LeftOut reports whether the provider or the harness kept the trial from being finished. Such a trial says nothing
// about its variant. A request that the provider refused, such as a prompt that is too long, is the variant's own.
func (t *Trial) LeftOut() bool {
	for _, call := range slices.Backward(t.GetBoard().GetLog().GetExchanges()) {
		if t.GetOutcome() == ProviderError && call.GetError() == t.GetReason() {
			return call.GetLost()
		}
	}
	return t.GetOutcome() == HarnessError
}

// MostRestarts is how often a trial is done again, or pauses its run, for a fault that it may be bringing about itself.
const MostRestarts = 2

// Work measures calls in the time of one output token. Reading a token takes about a tenth of that, and each call has
// a cost of its own.
func Work(calls, input, output int64) int64 { return output + input/10 + 50*calls }
