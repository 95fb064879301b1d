package catalog

import (
	"slices"
	"strings"
	"unicode"
)

// private reports whether a column may hold personal or secret data, going by what the schema says. In doubt, it does.
func (r *relation) private(c *column) bool {
	if privateColumn(r.name, c.name) || sensitive.in(words(c.domain)) || sensitive.in(words(c.comment)) ||
		nameWords.in(words(c.domain)) {
		return true
	}
	// A view can give a private column any name.
	// So if it reads one, only its columns that have the same name in a table are taken to be safe.
	readsPrivate, passedOn := false, false
	for _, s := range r.sources {
		private := privateColumn(s.table, s.column) && !identifies(s.column)
		if private && s.column == c.name {
			return true
		}
		readsPrivate, passedOn = readsPrivate || private, passedOn || s.column == c.name && !s.inView
	}
	return readsPrivate && !passedOn
}

func identifies(column string) bool { return identifiers.in([]string{last(words(column))}) }

func privateColumn(tableName, columnName string) bool {
	table, column := words(tableName), words(columnName)
	noun := mainNoun(tableName, columnName)
	switch {
	case len(column) == 0 || sensitive.in(column) || last(column) == "by" || last(column) == "to" ||
		identifies(columnName):
		return true
	case sensitive.in(table) || secretTables.in(table):
		return !states.in(noun)
	case nameWords.in(column):
		// Most names are people's. A team's name is not, but the names in a table called team may be.
		return people.in(column) || !isCategory(noun) && (len(column) == 1 || !groupings.in(noun))
	case people.in(column) || people.in(table):
		return !isCategory(noun) && !reasons.in(noun) && !groupings.in(noun)
	}
	return false
}

func isCategory(noun []string) bool { return states.in(noun) || categories.in(noun) }

// mainNoun returns the one word for what a column holds or labels: that of order_status, region_name or colors.title.
// It returns none if the name has another word that is not known to be harmless.
func mainNoun(tableName, columnName string) []string {
	name := words(columnName)
	if n := len(name); n > 0 && labels.in(name[n-1:]) {
		if name = name[:n-1]; n == 1 {
			name = words(tableName)
		}
	}
	if len(name) == 0 {
		return nil
	}
	// English puts the main noun last (order_status), and Russian first (статус_заказа).
	noun, others := name[len(name)-1:], name[:len(name)-1]
	if name[0][0] > unicode.MaxASCII {
		noun, others = name[:1], name[1:]
	}
	if slices.ContainsFunc(others, func(word string) bool { return !subjects.in([]string{word}) }) {
		return nil
	}
	return noun
}

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// words splits a name at everything but letters, and where camelCase starts a word. They are in lower case.
func words(name string) []string {
	var split strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) &&
			(unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			split.WriteByte(' ')
		}
		split.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(strings.ReplaceAll(split.String(), "ё", "е"), func(r rune) bool {
		return !unicode.IsLetter(r)
	})
}

// privateValue reports whether a value looks like an address on a network, a number or token that stands for someone,
// or a person's name.
func privateValue(value string) bool {
	digits := 0
	for _, r := range value {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	const mostDigits = 6 // As in 2026-01. Phones, cards, documents and full dates have more.
	return digits > mostDigits || strings.ContainsAny(value, "@=") || strings.Contains(value, "://") ||
		strings.Count(value, ".") > 2 || strings.Count(value, ":") > 1 ||
		slices.ContainsFunc(strings.Fields(value), looksRandom) || looksLikePerson(value) ||
		digits > 0 && streets.in(words(value))
}

// looksRandom reports whether a long word keeps switching between digits, capitals and small letters, as a key does.
func looksRandom(word string) bool {
	switches, previous := 0, 'a'
	for _, r := range word {
		if unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			switches++
		}
		previous = r
	}
	return len(word) >= 10 && switches >= 5 || secretPrefixes.in([]string{strings.ToLower(word)})
}

func looksLikePerson(value string) bool {
	parts := words(value)
	if len(parts) == 0 {
		return false
	}
	// "Иванов И.И.", "J. Smith".
	initial := slices.ContainsFunc(strings.Fields(value), func(field string) bool {
		letters := []rune(field)
		return len(letters) >= 2 && unicode.IsUpper(letters[0]) && letters[1] == '.'
	})
	return initial && len(parts) > 1 || givenNames.in(parts[:1]) ||
		len(parts) == 2 && !places.in(parts[:1]) && givenNames.in(parts[1:]) ||
		len(parts) > 1 && patronymics.in(parts)
}
