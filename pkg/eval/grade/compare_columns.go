package grade

import "slices"

// mapping is a partial assignment of the answer's columns to the reference's. want and got hold each row's class: a
// hash that rows share when they agree in their tie group and in all the linked columns.
type mapping struct {
	links     []link
	want, got []uint64
}

// search looks for a different column of the answer for each reference column, such that the rows agree as a multiset.
// options has the possible links of each reference column.
func (c *comparison) search(options [][]link, tieGroups []uint64) bool {
	c.resetBudget()
	return c.extend(byRowContents(options, tieGroups), options)
}

// byRowContents returns the mapping that a search starts from, with no links. If every complete mapping would use the
// same columns of the answer, keyed alike, each class also hashes its row's values in any order, which cuts the search
// short.
func byRowContents(options [][]link, tieGroups []uint64) mapping {
	plain := mapping{want: tieGroups, got: tieGroups}
	answerColumns, choice := map[int]*keyedColumn{}, false
	for _, links := range options {
		choice = choice || len(links) > 1
		for _, l := range links {
			if l.want != links[0].want || answerColumns[l.to] != nil && answerColumns[l.to] != l.got {
				return plain
			}
			answerColumns[l.to] = l.got
		}
	}
	if !choice || len(answerColumns) != len(options) {
		return plain
	}
	m := mapping{want: slices.Clone(tieGroups), got: slices.Clone(tieGroups)}
	add := func(classes []uint64, v *keyedColumn) {
		for row, key := range v.keys {
			classes[row] += mix(0, key)
		}
	}
	for _, links := range options {
		add(m.want, links[0].want)
	}
	for _, v := range answerColumns {
		add(m.got, v)
	}
	return m
}

func (c *comparison) extend(m mapping, options [][]link) bool {
	m, options, ok := m.withForced(options)
	if !ok || !c.rowsAgree(m) {
		return false
	}
	if len(options) == 0 {
		return true
	}
	if options = c.narrow(m, options); c.columnsLeft(options) < len(options) {
		return false
	}
	slices.SortStableFunc(options, func(a, b []link) int { return len(a) - len(b) })
	if len(options[0]) == 1 {
		return c.extend(m, options)
	}
	// Columns with the same cells are interchangeable, so only one of them is tried.
	var tried []uint64
	for _, l := range options[0] {
		if c.overBudget() {
			return false
		}
		if content := c.content(l.to); !slices.Contains(tried, content) {
			tried = append(tried, content)
			if c.extend(m, append([][]link{{l}}, options[1:]...)) {
				return true
			}
		}
	}
	return false
}

// withForced adds the link of each column that has only one option, and returns the options of the rest.
func (m mapping) withForced(options [][]link) (larger mapping, rest [][]link, ok bool) {
	larger = mapping{slices.Clip(m.links), slices.Clone(m.want), slices.Clone(m.got)}
	for _, links := range options {
		switch {
		case len(links) > 1:
			rest = append(rest, links)
		case larger.uses(links[0].to):
			return m, nil, false
		default:
			larger.add(links[0])
		}
	}
	return larger, rest, true
}

func (m *mapping) add(l link) {
	m.links = append(m.links, l)
	for row, key := range l.want.keys {
		m.want[row] = mix(m.want[row], key)
	}
	for row, key := range l.got.keys {
		m.got[row] = mix(m.got[row], key)
	}
}

func (m mapping) uses(column int) bool {
	return slices.ContainsFunc(m.links, func(l link) bool { return l.to == column })
}

func (c *comparison) rowsAgree(m mapping) bool {
	c.budget -= 4 * len(m.want)
	if sum(m.want) != sum(m.got) {
		return false
	}
	if !slices.ContainsFunc(m.links, func(l link) bool { return l.approximate }) {
		return true
	}
	return c.newPairing(m).pairAll()
}

// narrow keeps the links whose columns have the same values within each class of rows.
func (c *comparison) narrow(m mapping, options [][]link) [][]link {
	used := make([]bool, len(c.got.columns))
	for _, l := range m.links {
		used[l.to] = true
	}
	wantDigest, gotDigest := c.digestWithin(m.want), c.digestWithin(m.got)
	narrowed := make([][]link, len(options))
	for i, links := range options {
		const linkCost = 16 // two map look-ups, in cells
		c.budget -= linkCost * len(links)
		for _, l := range links {
			if !used[l.to] && wantDigest(l.want) == gotDigest(l.got) {
				narrowed[i] = append(narrowed[i], l)
			}
		}
	}
	return narrowed
}

// columnsLeft counts the answer's columns that some reference column can still take.
func (c *comparison) columnsLeft(options [][]link) (count int) {
	seen := make([]bool, len(c.got.columns))
	for _, links := range options {
		for _, l := range links {
			if !seen[l.to] {
				seen[l.to] = true
				count++
			}
		}
	}
	return count
}

// digestWithin returns a function that hashes a column's values together with their rows' classes.
func (c *comparison) digestWithin(classes []uint64) func(*keyedColumn) uint64 {
	known := map[*keyedColumn]uint64{}
	return func(v *keyedColumn) uint64 {
		digest, ok := known[v]
		if !ok {
			for row, key := range v.keys {
				digest += mix(classes[row], key)
			}
			known[v] = digest
			c.budget -= len(classes)
		}
		return digest
	}
}

// content returns a key for the type and the text of one of the answer's columns.
func (c *comparison) content(index int) uint64 {
	if c.contents == nil {
		c.contents = make([]uint64, len(c.got.columns))
	}
	if c.contents[index] == 0 {
		column := &c.got.columns[index]
		key := keyOf(asLabel, column.typeName)
		for row := range column.rows {
			key = mix(key, textKey(column.cell(row)))
		}
		c.contents[index] = key
	}
	return c.contents[index]
}
