package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

const (
	attemptsFlag = "--max-attempts"
	outputFlag   = "--max-output-tokens"
	retriesFlag  = "--retries"
	tokensFlag   = "--max-tokens"

	// manyTrials is the share of an arm's trials from which limits and failed requests colour its figures.
	manyTrials = 0.1
	// reasonColumns bounds a reason that a caveat quotes.
	reasonColumns = 200

	scriptedCaveat = "This run is scripted and measures no model. Its token counts are estimates."
	proseNote      = "The meaning of a summary's prose is not graded: only the table, " +
		"the chart kind and the cited value are."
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
				a.Coverage.shortfall(), textfmt.Plural(a.Coverage.Compared, "trial"), textfmt.Plural(a.Coverage.Tasks, "task")))
	}
	if a.Coverage.LeftOut > 0 {
		caveats = append(caveats, a.retryAdvice()+". Such a trial counts against no variant, and is left out with "+
			"the others of its task, paraphrase and repeat.")
	}
	return slices.Concat(caveats, a.accidentCaveats(), a.unseenQueriesCaveat())
}

func (a *Analysis) unseenQueriesCaveat() []string {
	var unseen []string
	for _, arm := range a.Arms {
		if arm.UnseenQueries > 0 {
			unseen = append(unseen, arm.someTrials(arm.UnseenQueries))
		}
	}
	if unseen == nil {
		return nil
	}
	return []string{"masbench's SQL tool was not used in " + figure.List(unseen) + ". If an agent has a database " +
		"connection of its own, its queries there were neither limited nor counted, as other variants' are."}
}

// shortfall says how far a partial run got.
func (c Coverage) shortfall() string {
	text := fmt.Sprintf("%s of %s finished", textfmt.Count(c.Finished), textfmt.Plural(max(c.Planned, c.Stored), "trial"))
	if c.Status != pb.StatusFinished && c.Status != "" {
		text += " and it is " + c.Status
	}
	if c.Cause != "" {
		text += " (" + c.Cause + ")"
	}
	return text
}

// accidentCaveats has a sentence for each limit, and for failed requests, where they colour an arm's score.
func (a *Analysis) accidentCaveats() []string {
	var causes []Accident
	var struck [][]string
	for _, arm := range a.Arms {
		if !a.colouredByAccidents(arm) {
			continue
		}
		for _, accident := range arm.Accidents {
			at := slices.IndexFunc(causes, accident.sameCause)
			if at < 0 {
				at, causes, struck = len(causes), append(causes, accident), append(struck, nil)
			}
			struck[at] = append(struck[at], arm.someTrials(accident.Trials)+accident.particulars())
		}
	}
	caveats := make([]string, len(causes))
	for i, cause := range causes {
		subject, remedy := a.explain(cause)
		caveats[i] = fmt.Sprintf("%s decided %s. Such trials count as failures. %s.", subject, figure.List(struck[i]), remedy)
	}
	return caveats
}

func (a Accident) particulars() string {
	switch {
	case a.Reason != "":
		return " (the first: " + textfmt.Clip(a.Reason, reasonColumns) + ")"
	case a.Earlier > 0:
		return " (" + textfmt.Count(a.Earlier) + " in an earlier attempt)"
	}
	return ""
}

// colouredByAccidents reports whether accidents decided many of an arm's trials, or a gap by which it was behind,
// or enough of its trials to make up half of one.
func (a *Analysis) colouredByAccidents(arm *Arm) bool {
	share := float64(arm.accidentTrials()) / float64(arm.Trials)
	return share >= manyTrials || slices.ContainsFunc(a.Pairs, func(p Pair) bool {
		return p.Significant && p.b == arm && (p.DecidedByLimit || share >= p.Difference.Value/2)
	})
}

func (a *Analysis) explain(cause Accident) (subject, remedy string) {
	raise := "Raise " + cause.Flag
	switch {
	case cause.Outcome == pb.ProviderError:
		return "Requests that could not be served as they were written", "The trial list has each reason"
	case cause.Outcome == pb.Truncated:
		return "Truncated replies", raise
	case cause.Flag == "":
		return "The budget", "The trial list names each limit"
	case cause.Flag == tokensFlag && a.Run.GetVariants()[0].GetLimits().GetReserveBytes():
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
			notes = append(notes, "Usage is missing from "+arm.someTrials(arm.Unmetered)+
				", so its tokens and cost are lower bounds.")
		}
		if arm.LostCalls > 0 {
			notes = append(notes, fmt.Sprintf("The figures of %s leave out %s lost in flight, whose cost is unknown and "+
				"is charged to no variant.", arm.Name, textfmt.Plural(arm.LostCalls, "call")))
		}
	}
	if a.SpentOnTrials.unpriced {
		notes = append(notes, "Cost is unknown for a model with no prices. Give them with --input-price and --output-price.")
	}
	return append(notes, proseNote)
}
