package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// caveatShare is the share of a variant's trials from which forced failures get a caveat.
	caveatShare = 0.1
	// reasonColumns bounds a reason that a caveat quotes.
	reasonColumns = 200

	scriptedCaveat = "This run is scripted and measures no model. Its token counts are estimates."
)

// caveats lists what a reader must know before the verdict.
func (a *Analysis) caveats() []string {
	var caveats []string
	if a.Run.GetScripted() {
		caveats = append(caveats, scriptedCaveat)
	}
	if a.Coverage.Partial {
		caveats = append(caveats,
			fmt.Sprintf("This run is partial: %s. The figures use only what every variant finished: %s on %s.",
				a.Coverage.progress(), textfmt.Plural(a.Coverage.Compared, "trial"), textfmt.Plural(a.Coverage.Tasks, "task")))
	}
	if a.Coverage.LeftOut > 0 {
		caveats = append(caveats, a.retryAdvice()+". Such a trial counts against no variant, and is left out with "+
			"the others of its task, paraphrase and repeat.")
	}
	return slices.Concat(caveats, a.tablesCaveat(), a.unansweredCaveats(), a.outdatedCaveats(),
		a.reuseCaveats(), a.forcedCaveats(), a.unseenQueriesCaveat(), a.startupCaveat())
}

func (a *Analysis) startupCaveat() []string {
	var times []string
	for _, variant := range a.Variants {
		if startup := variant.StartupSeconds; startup != nil {
			times = append(times, fmt.Sprintf("%.2f s for %s", startup.Median, variant.Name))
		}
	}
	if times == nil {
		return nil
	}
	return []string{"A command's start-up, until its first request, took a median of " + figure.List(times) +
		". That is not counted in its time, unless it called no model through masbench."}
}

func (a *Analysis) unseenQueriesCaveat() []string {
	var unseen []string
	for _, variant := range a.Variants {
		if variant.UnseenQueries > 0 {
			unseen = append(unseen, variant.trialsPhrase(variant.UnseenQueries))
		}
	}
	if unseen == nil {
		return nil
	}
	return []string{"masbench's SQL tool was not used in " + figure.List(unseen) + ". If an agent has a database " +
		"connection of its own, its queries there were neither limited nor counted, as other variants' are."}
}

// progress says how far a partial run got.
func (c Coverage) progress() string {
	text := fmt.Sprintf("%s of %s finished",
		textfmt.Count(c.Finished), textfmt.Plural(max(c.Planned, c.Stored)-c.Excluded, "trial"))
	if c.Status != pb.StatusFinished && c.Status != "" {
		text += " and it is " + c.Status
	}
	if c.Cause != "" {
		text += " (" + c.Cause + ")"
	}
	return text
}

// forcedCaveats has a sentence for each limit, and for failed requests, that affected a variant's score.
func (a *Analysis) forcedCaveats() (caveats []string) {
	var causes groups[cause, string]
	for _, variant := range a.Variants {
		if a.forcedFailuresMatter(variant) {
			for _, forced := range variant.Forced {
				causes.add(variant.explain(forced), variant.trialsPhrase(forced.Trials)+forced.details())
			}
		}
	}
	for _, cause := range causes {
		caveats = append(caveats, fmt.Sprintf("%s decided %s. Such trials count as failures. %s.",
			cause.key.subject, figure.List(cause.members), cause.key.remedy))
	}
	return caveats
}

func (f ForcedFailure) details() string {
	switch {
	case f.Reason != "":
		return " (the first: " + textfmt.Clip(f.Reason, reasonColumns) + ")"
	case f.Earlier > 0:
		return " (" + textfmt.Count(f.Earlier) + " in an earlier attempt)"
	}
	return ""
}

// forcedFailuresMatter reports whether forced failures are many of a variant's trials, or explain at least half of
// a significant gap by which it is behind.
func (a *Analysis) forcedFailuresMatter(variant *Variant) bool {
	share := float64(variant.forcedTrials()) / float64(variant.Trials)
	return share >= caveatShare || slices.ContainsFunc(a.Pairs, func(p Pair) bool {
		return p.Significant && p.b == variant && (p.DecidedByLimit || share >= p.Difference.Value/2)
	})
}

// cause is what a caveat blames for forced failures, and what it advises.
type cause struct{ subject, remedy string }

func (v *Variant) explain(forced ForcedFailure) cause {
	raise := "Raise " + v.whereSet(forced.Flag)
	switch {
	case forced.Outcome == pb.ProviderError:
		return cause{"Requests that could not be served as they were written", "The trial list has each reason"}
	case forced.Outcome == pb.Truncated:
		return cause{"Truncated replies", raise}
	case forced.Flag == "":
		return cause{"The budget", "The trial list names each limit"}
	case forced.Flag == pb.LimitTokens && v.setup.GetLimits().GetReserveBytes():
		drop := strings.Replace(v.whereSet(reserveFlag), reserveFlag, reserveFlag+" bytes", 1)
		return cause{"The token limit, with a reserve of a token a byte,", raise + ", or drop " + drop}
	case forced.Flag == pb.LimitTokens:
		return cause{"The token limit, with its reserve for the next call,", raise}
	case forced.Flag == pb.LimitSeconds, forced.Flag == pb.LimitSQLTimeout:
		return cause{"A time limit", raise}
	case forced.Flag == pb.LimitRows:
		return cause{"The row limit", raise}
	default:
		return cause{"A limit", raise}
	}
}

func (a *Analysis) notes() []string {
	notes := slices.Concat(a.Coverage.Sample().Notes(), a.Run.GetNotes(), a.reviewNotes(), a.reportedNotes())
	if original := a.Run.GetRegradeOf(); original != "" {
		notes = append(notes, "These are the trials of run "+original+", graded again. Their spending is that run's.")
	}
	for _, model := range a.Run.GetModels() {
		for _, warning := range model.GetWire().GetWarnings() {
			if note := model.GetName() + ": " + warning; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	for _, variant := range a.Variants {
		if variant.Unmetered > 0 && (!variant.setup.FromFile() || variant.Usage.KnownTokens > 0) {
			notes = append(notes, "Usage is missing from "+variant.trialsPhrase(variant.Unmetered)+
				", so its tokens and cost are lower bounds.")
		}
		if variant.LostCalls > 0 {
			notes = append(notes, fmt.Sprintf("The figures of %s leave out %s lost in flight, whose cost is unknown and "+
				"is charged to no variant.", variant.Name, textfmt.Plural(variant.LostCalls, "call")))
		}
	}
	if slices.ContainsFunc(a.Totals, func(t Total) bool { return t.Usage.unpriced && !t.Usage.SelfReported }) {
		notes = append(notes, "Cost is unknown for a model with no prices. Give them with --input-price and --output-price.")
	}
	return append(notes, a.proseNote())
}
