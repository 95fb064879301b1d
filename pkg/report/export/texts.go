package export

import (
	"crypto/sha256"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// longText is the size from which a request's text is stored in parts.
	longText = 2 << 10
	// A part has at least shortestPart bytes, and about usualPart more.
	shortestPart, usualPart = 256, 1 << 10
	// cutWindow is how many bytes before a place decide whether a text is cut there.
	cutWindow = 64
	// maxParts bounds the memory of Texts. Past it, parts are forgotten and stored anew.
	maxParts = 1 << 17
)

// Texts stores once what the requests of many trials repeat, such as a schema, its outline or the rules.
// Its zero value is ready for use.
type Texts struct {
	numbers map[[sha256.Size]byte]int
	next    int
}

// Share returns a copy of a trial whose long request texts are lists of parts. Its Texts holds the parts that no
// earlier trial had.
func (t *Texts) Share(whole *Trial) *Trial {
	trial := *whole
	trial.Exchanges = slices.Clone(trial.Exchanges)
	for i := range trial.Exchanges {
		call := &trial.Exchanges[i]
		if len(call.RawRequest) >= longText {
			call.RawRequest, call.RawRequestParts = "", t.split(call.RawRequest, &trial)
		}
		call.Messages = slices.Clone(call.Messages)
		for j, message := range call.Messages {
			if len(*message.Content) >= longText {
				call.Messages[j].Content, call.Messages[j].Parts = nil, t.split(*message.Content, &trial)
			}
		}
	}
	return &trial
}

// split returns the numbers of a text's parts, and adds the new ones to the trial.
func (t *Texts) split(text string, trial *Trial) (numbers []int) {
	for part := range partsOf(text) {
		key := sha256.Sum256([]byte(part))
		number, known := t.numbers[key]
		if !known {
			if t.numbers == nil || len(t.numbers) == maxParts {
				t.numbers = map[[sha256.Size]byte]int{}
			}
			if trial.Texts == nil {
				trial.Texts = map[int]string{}
			}
			number, t.next = t.next, t.next+1
			t.numbers[key], trial.Texts[number] = number, part
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// partsOf cuts a text where a hash of the bytes just before says so. A passage thus falls into the same parts
// wherever it stands, and whatever was added to it or taken from it some way off. Cuts come before a line break,
// a comma or a JSON escape, so they never divide a character.
func partsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, last := 0, 0
		for at := range len(text) {
			if c := text[at]; c != '\n' && c != ',' && c != '\\' {
				continue
			}
			// The longer the stretch since the last such place, the likelier the cut.
			if at-start >= shortestPart && xxhash.Sum64String(text[at-cutWindow:at])%usualPart < uint64(at-last) {
				if !yield(text[start:at]) {
					return
				}
				start = at
			}
			last = at
		}
		yield(text[start:])
	}
}
