package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

const (
	attemptsFlag = "--max-attempts"
	outputFlag   = "--max-output-tokens"
	retriesFlag  = "--retries"
	tokensFlag   = "--max-tokens"

	// manyTrials is the share of an arm's trials from which a limit, a fault or missing usage colours its figures.
	manyTrials = 0.1

	scriptedCaveat = "This run is scripted and measures no model. Its token counts are estimates."
	proseNote      = "The meaning of a summary's prose is not graded: only the table, the chart kind and the cited value are."
)

// caveats lists what a reader must know before the verdict.
func (a *Analysis) caveats() []string {
	var caveats []string
	if a.Run.GetScripted() {
		caveats = append(caveats, scriptedCaveat)
	}
	if a.Coverage.Partial {
		caveats = append(caveats, fmt.Sprintf("This run is partial: %s. The figures use only what every variant finished: %s on %s.",
			a.Coverage.shortfall(), figure.Plural(a.Coverage.Compared, "trial"), figure.Plural(a.Coverage.Tasks, "task")))
	}
	return append(caveats, a.accidentCaveats()...)
}

// shortfall says how far a partial run got.
func (c Coverage) shortfall() string {
	text := fmt.Sprintf("%s of %s finished", figure.Count(c.Finished), figure.Plural(max(c.Planned, c.Stored), "trial"))
	if c.Status != pb.StatusFinished && c.Status != "" {
		text += " and it is " + c.Status
	}
	if c.Cause != "" {
		text += " (" + c.Cause + ")"
	}
	return text
}

// accidentCaveats has a sentence for each limit or fault that struck an arm whose score they colour.
func (a *Analysis) accidentCaveats() []string {
	var causes []Accident
	struck := map[Accident][]string{}
	for _, arm := range a.Arms {
		if !a.colouredByAccidents(arm) {
			continue
		}
		for _, accident := range arm.Accidents {
			cause := Accident{Outcome: accident.Outcome, Flag: accident.Flag}
			if struck[cause] == nil {
				causes = append(causes, cause)
			}
			struck[cause] = append(struck[cause], fmt.Sprintf("%s of %s of %s",
				figure.Count(accident.Trials), figure.Plural(arm.Trials, "trial"), arm.Name))
		}
	}
	caveats := make([]string, len(causes))
	for i, cause := range causes {
		subject, remedy := a.explain(cause)
		caveats[i] = fmt.Sprintf("%s decided %s. Such trials count as failures. %s.",
			subject, figure.List(struck[cause]), remedy)
	}
	return caveats
}

// colouredByAccidents reports whether limits and faults decided many of an arm's trials, or enough of them to
// make up half of a gap by which it was found worse.
func (a *Analysis) colouredByAccidents(arm *Arm) bool {
	decided := 0
	for _, accident := range arm.Accidents {
		decided += accident.Trials
	}
	share := float64(decided) / float64(arm.Trials)
	return share >= manyTrials || slices.ContainsFunc(a.Pairs, func(p Pair) bool {
		return p.Significant && p.b == arm && share >= p.Difference.Value/2
	})
}

func (a *Analysis) explain(cause Accident) (subject, remedy string) {
	raise := "Raise " + cause.Flag
	switch {
	case cause.Outcome == pb.HarnessError:
		return "Harness errors", "Their reasons are in the trial list"
	case cause.Outcome == pb.ProviderError:
		return "Provider errors", "Check the provider, or raise " + cause.Flag
	case cause.Outcome == pb.Truncated:
		return "Truncated replies", raise
	case cause.Flag == "":
		return "The budget", "The trial list names each limit"
	case cause.Flag == tokensFlag && a.Run.GetLimits().GetReserveBytes():
		return "The token limit, with a reserve of a token a byte,", raise + ", or drop --reserve bytes"
	case cause.Flag == tokensFlag:
		return "The token limit, with its reserve for the next call,", raise
	case cause.Flag == "--max-seconds", cause.Flag == "--sql-timeout":
		return "A time limit", raise
	case cause.Flag == "--max-rows":
		return "The row limit", raise
	default:
		return "A limit", raise
	}
}

func (a *Analysis) notes() []string {
	notes := slices.Clone(a.Run.GetNotes())
	if original := a.Run.GetRegradeOf(); original != "" {
		notes = append(notes, "These are the trials of run "+original+", graded again. Their spending is that run's.")
	}
	for _, model := range a.Run.GetModels() {
		for _, warning := range model.GetWire().GetWarnings() {
			notes = append(notes, model.GetName()+": "+warning)
		}
	}
	for _, arm := range a.Arms {
		if arm.Unmetered > 0 {
			notes = append(notes, fmt.Sprintf("Usage is missing from %s of %s of %s, so its tokens and cost are lower bounds.",
				figure.Count(arm.Unmetered), figure.Plural(arm.Trials, "trial"), arm.Name))
		}
	}
	if a.SpentOnTrials.unpriced {
		notes = append(notes, "Cost is unknown for a model with no prices. Give them with --input-price and --output-price.")
	}
	return append(notes, proseNote)
}
