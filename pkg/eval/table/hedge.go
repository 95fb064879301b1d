package table

import (
	"math"
	"strings"
)

// hedge is what the words around a number say of its exactness.
type hedge int

const (
	exactly hedge = iota
	about
	over
	under
)

var hedges = map[hedge]map[string]bool{
	about: wordSet("about around roughly approximately approx some circa near около примерно порядка приблизительно"),
	over: wordSet("over above more greater higher least exceed exceeds exceeded exceeding topped tops " +
		"более больше свыше выше превышает превысила превысил превысило"),
	under: wordSet("under below less fewer lower nearly almost within почти менее меньше ниже"),
}

func (m mention) hedge() hedge {
	before := strings.TrimRight(m.before, " $€£¥₽*")
	switch {
	case strings.HasPrefix(m.after, "+"), strings.HasSuffix(before, ">"):
		return over
	case strings.HasSuffix(before, "<"):
		return under
	case strings.HasSuffix(before, "~"), strings.HasSuffix(before, "≈"), strings.HasSuffix(before, "close to"):
		return about
	}
	lead := m.lastWords()
	for h, set := range hedges {
		if !set[lead[1]] {
			continue
		}
		if h != about && negations[lead[0]] { // "no more than"
			return over + under - h
		}
		return h
	}
	return exactly
}

// approximates reports whether r, so hedged, is a fair round figure for x: "over 500" for 513, but not for 640 or 490.
// Signs are not compared.
func (r printedNumber) approximates(x float64, h hedge) bool {
	const farthest = 0.25
	round := math.Abs(r.float)
	gap := math.Abs(x) - round
	if h == exactly || math.IsNaN(gap) || math.Abs(gap) > farthest*round {
		return false
	}
	if h == about {
		return math.Abs(gap) <= r.step/2
	}
	return math.Abs(gap) < r.step && (gap == 0 || gap > 0 == (h == over))
}
