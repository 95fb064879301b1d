package grade

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

const unpaired = -1

// pairing gives each reference row an equal row of the answer. Closeness is not transitive, so where the rows
// of one class differ within the tolerance this is a bipartite matching.
type pairing struct {
	*comparison
	mapping
	// approximate are the links whose numbers must be compared one by one, the one with most distinct values first.
	approximate []link
	// wantOrder and gotOrder are the rows sorted by class, then by those numbers.
	wantOrder, gotOrder []int
	// partnerOfWant and partnerOfGot hold the other table's row, or unpaired.
	partnerOfWant, partnerOfGot []int
	visited                     []int
}

func (c *comparison) newPairing(m mapping) *pairing {
	p := &pairing{comparison: c, mapping: m}
	for _, l := range m.links {
		if l.approximate {
			p.approximate = append(p.approximate, l)
		}
	}
	slices.SortStableFunc(p.approximate, func(a, b link) int { return b.distinct - a.distinct })
	p.wantOrder = p.sorted(m.want, func(l link) *keyedColumn { return l.want })
	p.gotOrder = p.sorted(m.got, func(l link) *keyedColumn { return l.got })
	p.partnerOfWant = slices.Repeat([]int{unpaired}, len(m.want))
	p.partnerOfGot = slices.Repeat([]int{unpaired}, len(m.got))
	p.visited = slices.Repeat([]int{unpaired}, len(m.got))
	p.pairInOrder()
	return p
}

func (p *pairing) sorted(classes []uint64, side func(link) *keyedColumn) []int {
	order := make([]int, len(classes))
	for row := range order {
		order[row] = row
	}
	slices.SortFunc(order, func(a, b int) int {
		if classes[a] != classes[b] {
			return cmp.Compare(classes[a], classes[b])
		}
		for _, l := range p.approximate {
			if numbers := side(l).numbers; numbers[a].value != numbers[b].value {
				return cmp.Compare(numbers[a].value, numbers[b].value)
			}
		}
		return a - b
	})
	p.budget -= len(order) * bits.Len(uint(len(order)))
	return order
}

// pairInOrder walks both sorted tables together, which nearly always pairs every row that can be paired.
func (p *pairing) pairInOrder() {
	for w, g := 0, 0; w < len(p.wantOrder) && g < len(p.gotOrder); {
		want, got := p.wantOrder[w], p.gotOrder[g]
		switch {
		case p.equal(want, got):
			p.partnerOfWant[want], p.partnerOfGot[got] = got, want
			w, g = w+1, g+1
		case p.before(want, got):
			w++
		default:
			g++
		}
	}
}

func (p *pairing) equal(want, got int) bool {
	p.budget--
	if p.mapping.want[want] != p.mapping.got[got] {
		return false
	}
	for _, l := range p.approximate {
		if !l.want.numbers[want].equals(l.got.numbers[got], p.tolerance) {
			return false
		}
	}
	return true
}

func (p *pairing) before(want, got int) bool {
	order := cmp.Compare(p.mapping.want[want], p.mapping.got[got])
	for _, l := range p.approximate {
		order = cmp.Or(order, cmp.Compare(l.want.numbers[want].value, l.got.numbers[got].value))
	}
	return order < 0
}

// pairAll reports whether every reference row can be paired.
func (p *pairing) pairAll() bool {
	for want := range p.partnerOfWant {
		if p.partnerOfWant[want] == unpaired && !p.augment(want, want) {
			return false
		}
	}
	return true
}

// pairMost pairs as many rows as the budget allows, and returns the rest.
func (p *pairing) pairMost() (missing, extra []int) {
	for want := range p.partnerOfWant {
		if p.partnerOfWant[want] == unpaired && !p.augment(want, want) {
			missing = append(missing, want)
		}
	}
	for got, partner := range p.partnerOfGot {
		if partner == unpaired {
			extra = append(extra, got)
		}
	}
	return missing, extra
}

// augment finds a partner for a reference row, moving other rows to other partners if need be (Kuhn's algorithm).
func (p *pairing) augment(want, start int) bool {
	if len(p.approximate) == 0 || p.overBudget() {
		return false
	}
	candidates := p.candidates(want)
	p.budget -= len(candidates)
	for _, mayMove := range []bool{false, true} {
		for _, got := range candidates {
			holder := p.partnerOfGot[got]
			if (holder != unpaired) != mayMove || p.visited[got] == start || !p.equal(want, got) {
				continue
			}
			p.visited[got] = start
			if holder == unpaired || p.augment(holder, start) {
				p.partnerOfWant[want], p.partnerOfGot[got] = got, want
				return true
			}
		}
	}
	return false
}

// candidates returns the answer's rows of the same class that are close in the first approximate column.
func (p *pairing) candidates(want int) []int {
	first, class := p.approximate[0], p.mapping.want[want]
	value := first.want.numbers[want].value
	from := func(bound float64, orEqual int) int {
		return sort.Search(len(p.gotOrder), func(i int) bool {
			got := p.gotOrder[i]
			return cmp.Or(cmp.Compare(p.mapping.got[got], class), cmp.Compare(first.got.numbers[got].value, bound)) >= orEqual
		})
	}
	distance := allowedError(value, p.tolerance) + first.slack
	return p.gotOrder[from(value-distance, 0):from(value+distance, 1)]
}
