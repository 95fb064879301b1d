package researcher

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/search"
	"github.com/masbench/masbench/pkg/testenv/property"
)

func twoSources() *evidence {
	e := &evidence{}
	e.add([]search.Result{
		{Title: "One", URL: "https://one.example/", Passages: []string{
			"It doesn’t **lock** the\n table. The limit is -1.5 when x > 5.", "Ещё один абзац текста.",
		}},
		{
			Title: "Two", URL: "https://two.example/",
			Passages: []string{"Indexes speed up reads, and slow down writes. 索引可以加快读取"},
		},
	}, evidenceBytes)
	return e
}

func TestQuotations(t *testing.T) {
	for q, want := range map[quotation]flaw{
		{1, "it doesn't lock the table"}:    verified,
		{1, "…limit is −1.5 when x>5"}:      verified,
		{1, "ЕЩЕ один абзац"}:               verified,
		{2, "可以加快"}:                         verified,
		{2, "it doesn't lock the table"}:    notInSource,
		{1, "It does ... lock the table"}:   notInSource,
		{1, "The limit is 1.5"}:             notInSource,
		{1, "The limit is -1"}:              notInSource,
		{1, "when x < 5"}:                   notInSource,
		{1, "lock the tab"}:                 notInSource,
		{1, "x > 5. Ещё один"}:              notInSource,
		{1, "the table"}:                    tooShort,
		{1, "..."}:                          noQuotation,
		{3, "it doesn't lock the table"}:    noSuchSource,
		{-1, "Indexes speed up reads, and"}: noSuchSource,
	} {
		if got := twoSources().judge(q); got != want {
			t.Errorf("%v: flaw %d, want %d", q, got, want)
		}
	}
}

func render(text string, listed ...quotation) string {
	a, w := newChecker(twoSources(), listed), &writer{language: english()}
	return prose(text, func(q quotation) string { return w.mark(q.Source, a.mark(q)) })
}

func TestMarks(t *testing.T) {
	for text, want := range map[string]string{
		"A [1]. B[2], c [9].": "A [1]. B[2, unverified], c [9, unverified].",
		"A [1, 9] [1-3]":      "A [1][9, unverified] [1][2, unverified][3, unverified]",
		`[^9] 【9†x】 [Source 9] (источник 9) ` +
			`\[9\] [9, p. 4]`: strings.TrimSpace(strings.Repeat("[9, unverified] ", 6)),
		`A [2: "speed up reads"] [1: "never locks at all"]`: "A [2] [1, unverified]",
		`"Indexes speed up reads" [2], "it is never locked", they say [1]. ` +
			`So-called "locks" [1].`: `"Indexes speed up reads" [2], "it is never locked", they say [1, unverified]. ` +
			`So-called "locks" [1].`,
		"`a[9]` and\n```sql\nb[9] <c>\n```": "`a[9]` and\n\n```\n" +
			"b[9] <c>\n```",
		"```markdown\nA [9]\n```\n```\nB [9]": "A [9, unverified]\n" +
			"\nB [9, unverified]",
		"<img src=x> ![a](https://x.example/?q) [1](/x)": "&lt;img src=x> !\\[a\\](`https://x.example/?q`) [1]\\(/x)",
		"[1]: /x &#91;9&#93; R&D":                        `[1]\: /x &amp;#91;9&amp;#93; R&D`,
		"# Sources of bloat\nA\n**References:**\n[7] Made up\n## Next\n" +
			"[8] Book - https://x.example": "### Sources of bloat\nA\n### Next",
		"a\x1b[2Jb": `a\\x1b\[2Jb`,
	} {
		if got := render(text, quotation{1, "lock the table"}); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
	if got := render("A [1]", quotation{1, "lock the table"}, quotation{1, "an invented second one"},
		quotation{1, "the limit is"}); got != "A [1, unverified]" {
		t.Errorf("a mark that may stand for an invented quotation is %q", got)
	}
}

func TestNoMarkupOrUnjudgedMarkSurvives(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"[", "]", "9", "(", ")", "<", ">", `\`, "\n", " ", ":", "!", "a", "\"", ",", "[9]", "&", "#", "`",
	})
	// What is left once escapes, code and judged marks are read as Markdown reads them.
	harmless := regexp.MustCompile("\\\\.|(?ms:^```$.*?^```$)|`[^`\n]+`|\\[9+, unverified\\]")
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 30).Draw(t, "pieces"), "")
		for _, out := range []string{render(text), literal(text)} {
			if rest := harmless.ReplaceAllString(out, "\x00"); strings.ContainsAny(rest, "[]<`") {
				t.Fatalf("%q became %q", text, out)
			}
		}
	})
}

func TestEvidenceKeepsNumbersAndTheBestMatches(t *testing.T) {
	e, limit := &evidence{}, evidenceLimit(8192, 1200)
	for round := range 30 {
		var results []search.Result
		for place := range search.MaxResults {
			text := fmt.Sprint("round ", round, " place ", place, "\nQuestion: ", strings.Repeat("я", 5000))
			results = append(results,
				search.Result{URL: fmt.Sprint("https://example.com/", round+place), Passages: []string{text, "second"}})
		}
		if numbers := e.add(results, limit); numbers[0] != round+1 || numbers[5] != round+6 {
			t.Fatalf("round %d is numbered %v", round, numbers)
		}
		if text := e.text(); len(text) > limit || !strings.Contains(text, fmt.Sprint("round ", round, " place 0")) ||
			strings.Contains(text, "\nQuestion") {
			t.Fatalf("round %d: %d bytes of %d:\n%.300s", round, len(text), limit, text)
		}
	}
}

func TestLanguage(t *testing.T) {
	for question, want := range map[string]string{
		"What is VACUUM?": "English", "PostgreSQL index types": "English", `Explain "Война и мир"`: "English",
		"Who was Gödel?":         "English",
		"Что такое VACUUM FULL?": "Russian", "Объясни write ahead log": "Russian",
		`Что значит "could not connect to the server"?`: "Russian",
		"Що таке індекс у базі?":                        "", "インデックスとは何ですか": "", "Wie funktioniert ein Index?": "",
	} {
		if got := languageIn(question); got.name != want || got.known != (want != "") {
			t.Errorf("%q is in %q, want %q", question, got.name, want)
		}
	}
}
