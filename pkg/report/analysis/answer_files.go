package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// addFromFiles compares the trials of variants whose answers are in files. They belong to no cell, since a file has
// its own number of answers to each task: all count, once, if the other variants' trials of that task are compared.
func (t *Tally) addFromFiles() {
	live := slices.IndexFunc(t.variants, func(v *variantTally) bool { return !v.variant.setup.FromFile() })
	for at, variant := range t.variants {
		for _, d := range variant.fromFile {
			t.place(at, d, t.counts(d) && (live < 0 || t.variants[live].variant.ByTask[d.GetTask()].Trials > 0))
		}
	}
}

func (a *Analysis) unansweredCaveats() (caveats []string) {
	for _, v := range a.Variants {
		if n := v.Outcomes[pb.NoAnswer]; n > 0 {
			caveats = append(caveats, fmt.Sprintf("%s has no query for %s. Such trials count as failures; "+
				"--task leaves their tasks out.", v.setup.GetAnswersFile(), v.trialsPhrase(n)))
		}
	}
	return caveats
}

// reportedNotes says whose figures are their own word.
func (a *Analysis) reportedNotes() (notes []string) {
	for _, v := range a.Variants {
		switch file := v.setup.GetAnswersFile(); {
		case file != "" && (v.Usage.SelfReported || v.Seconds != nil):
			notes = append(notes, "The tokens, cost and time of "+v.Name+" are self-reported, as far as "+file+
				" gives them: masbench measured none of them.")
		case file != "":
			notes = append(notes, "The tokens, cost and time of "+v.Name+" are unknown: its queries were made elsewhere.")
		case v.Usage.SelfReported:
			notes = append(notes, "Tokens and cost of "+v.Name+" are self-reported: masbench's meter saw none of the "+
				"calls in "+textfmt.Plural(v.BypassedMeter, "trial")+".")
		}
	}
	return notes
}
