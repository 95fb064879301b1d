package analysis

import (
	"fmt"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// Reused counts the trials of one variant that were taken from one earlier run.
type Reused struct {
	Identity
	// The run that made their calls and paid for them.
	Run    string `json:"run"`
	Trials int    `json:"trials"`
	// When the earliest of them ran.
	From time.Time `json:"from"`
	// When the latest of them ran.
	To time.Time `json:"to"`
}

func (t *variantTally) addReused(reuse *pb.Reuse) {
	ran := time.Unix(0, reuse.GetRanUnixNanos()).UTC()
	at := slices.IndexFunc(t.reused, func(r Reused) bool { return r.Run == reuse.GetRun() })
	if at < 0 {
		at, t.reused = len(t.reused), append(t.reused, Reused{t.variant.Identity, reuse.GetRun(), 0, ran, ran})
	}
	entry := &t.reused[at]
	entry.Trials++
	entry.include(ran)
}

// include widens the span of time to hold a moment.
func (r *Reused) include(moment time.Time) {
	if moment.Before(r.From) {
		r.From = moment
	} else if moment.After(r.To) {
		r.To = moment
	}
}

// reuseCaveats says which trials came from each earlier run, and when they ran.
func (a *Analysis) reuseCaveats() (caveats []string) {
	var runs groups[string, Reused]
	for _, entry := range a.Reused {
		runs.add(entry.Run, entry)
	}
	for _, run := range runs {
		span := run.members[0]
		var counts []string
		for _, entry := range run.members {
			span.include(entry.From)
			span.include(entry.To)
			counts = append(counts, textfmt.Plural(entry.Trials, "trial")+" of "+entry.Name)
		}
		when := "on " + figure.Time(span.From)
		if figure.Time(span.From) != figure.Time(span.To) {
			when = "from " + figure.Time(span.From) + " to " + figure.Time(span.To)
		}
		caveats = append(caveats, fmt.Sprintf("Reused from run %s, which ran them %s: %s.",
			run.key, when, figure.List(counts)))
	}
	if caveats != nil {
		caveats[len(caveats)-1] += " Reused trials count in scores, tokens and cost. A variant that has any shows " +
			"no times, since the load on a model differs from run to run."
	}
	return caveats
}
