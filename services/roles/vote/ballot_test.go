package vote

import "testing"

// tally returns the ballot of samples that each fall in group 0, 1 or 2, or fail (3), and its leader's name.
func tally(samples []int) (*ballot, string) {
	b, groups := &ballot{Samples: len(samples)}, map[int]*group{}
	for _, sample := range samples {
		if sample == 3 {
			continue
		}
		if groups[sample] == nil {
			groups[sample] = &group{}
			b.Groups = append(b.Groups, groups[sample])
		}
		groups[sample].Queries = append(groups[sample].Queries, string(rune('a'+sample)))
	}
	if leader, _ := b.leader(); leader != nil {
		return b, leader.Queries[0]
	}
	return b, ""
}

func TestSamplingStopsExactlyWhenTheWinnerIsCertain(t *testing.T) {
	var winners func(samples []int) map[string]bool
	winners = func(samples []int) map[string]bool {
		b, leader := tally(samples)
		possible := map[string]bool{leader: true}
		for next := 0; next < 4 && len(samples) < maxSamples; next++ {
			for winner := range winners(append(samples[:len(samples):len(samples)], next)) {
				possible[winner] = true
			}
		}
		if b.decided() != (len(possible) == 1) {
			t.Errorf("after %v decided is %v, and the possible winners are %v", samples, b.decided(), possible)
		}
		return possible
	}
	winners(nil)
}
