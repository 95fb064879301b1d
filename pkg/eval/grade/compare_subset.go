package grade

import (
	"iter"
	"slices"
)

// embeddings yields the mappings under which each column of the answer holds only values of the reference's, the
// likeliest first. It tries a bounded number. The tables may differ in their numbers of rows.
func (c *comparison) embeddings() iter.Seq[mapping] {
	var options [][]link
	for _, from := range c.want.required() {
		options = append(options, c.linksWhere(from, link.gotIsSubset))
	}
	const tries = 16
	steps := tries * (1 + len(options))
	var extend func(links []link, yield func(mapping) bool) bool
	extend = func(links []link, yield func(mapping) bool) bool {
		if steps--; len(links) == len(options) {
			m := mapping{want: make([]uint64, len(c.want.Rows)), got: make([]uint64, len(c.got.Rows))}
			for _, l := range links {
				m.add(l)
			}
			steps -= len(options)
			return yield(m)
		}
		for _, l := range options[len(links)] {
			if steps < 0 || !(mapping{links: links}).uses(l.to) && !extend(append(slices.Clip(links), l), yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(mapping) bool) { extend(nil, yield) }
}

func (l link) gotIsSubset() bool {
	if l.got == nil {
		return false
	}
	keys := make(map[uint64]bool, len(l.want.keys))
	for _, key := range l.want.keys {
		keys[key] = true
	}
	return !slices.ContainsFunc(l.got.keys, func(key uint64) bool { return !keys[key] })
}
