package docs

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/pkg/testenv/property"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func files(pairs ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		root[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return root
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPages(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.md", "# Title #\n\nSee [the guide](x.md \"Guide\").\n\n```sh\n# not a heading\n" +
			"```\n## C#\nmore", "Title|Title See the guide. sh # not a heading|C# more"},
		{"a.MD", "---\ntitle: \"Front\"\n---\nHead\n====\n#tag text", "Front|Head #tag text"},
		{"a.md", "---\nJust a rule\n---\n", "|--- Just a rule ---"},
		{"a.txt", "# one\ntwo\n \nthree", "|# one two three"},
		{"a.html",
			`<title>A &amp; B</title><script>x="<p>no"</script><style/><nav><p>menu</nav><h2><a href="#h">Head</a></h2>` +
				`<p><a href="x">Only a link</a><p>One<b>word</b> <a href="y">linked</a><table><tr><td>a<td>b</table><p><a ` +
				`name="n">anchor</a>`,
			"A & B|Head Oneword linked a b anchor"},
	} {
		p := readerFor(c.name)(c.text)
		got := p.title
		for _, passage := range p.passages {
			got += "|" + passage.text
		}
		if got != c.want {
			t.Errorf("%s %q:\n got %q\nwant %q", c.name, c.text, got, c.want)
		}
	}
}

func TestPassagesLoseNothingAndStayShort(t *testing.T) {
	word := rapid.OneOf(rapid.SampledFrom([]string{
		"a ", "слово ", "end. ", "\n\n", strings.Repeat("я", 900), strings.Repeat("b ", 200),
	}))
	property.Check(t, func(t *rapid.T) {
		text, kept := strings.Join(rapid.SliceOf(word).Draw(t, "words"), ""), ""
		for _, p := range readText(text).passages {
			if kept += p.text; !utf8.ValidString(p.text) || utf8.RuneCountInString(p.text) > passageRunes*5/4+1 {
				t.Fatalf("a passage of %d runes", utf8.RuneCountInString(p.text))
			}
		}
		if strings.Join(strings.Fields(text), "") != strings.Join(strings.Fields(kept), "") {
			t.Fatalf("kept %q", kept)
		}
	})
}

func TestRead(t *testing.T) {
	clean := must(Read(files("a.md", "# Ёж\ntext\n"), "dir"))
	saved := must(Read(files("a.md", "\ufeff# Ёж\r\ntext\r\n", ".git/x.md", "x", ".notes.txt", "x", "node_modules/y.md",
		"y", "logo.png", "\x89", "empty.md", "\n",
		"old.txt", "ok\n\xe8\xf2", "huge.txt", strings.Repeat("x", maxFileBytes+1)), "dir"))
	if clean.Hash() != saved.Hash() || saved.Pages() != 1 {
		t.Errorf("the same page gave another index: %+v", saved.files)
	}
	if got := strings.Join(saved.Skipped, "\n"); !strings.Contains(got, "huge.txt: larger") ||
		!strings.Contains(got, "old.txt, line 2: not UTF-8") {
		t.Errorf("skipped %q", got)
	}
	for _, other := range []fstest.MapFS{files("b.md", "# Ёж\ntext\n"), files("a.md", "# Ёж\ntext!\n")} {
		if must(Read(other, "dir")).Hash() == clean.Hash() {
			t.Error("another folder has the same hash")
		}
	}
	vast, page := fstest.MapFS{}, &fstest.MapFile{Data: make([]byte, maxFileBytes)}
	for i := range maxFolderBytes/maxFileBytes + 1 {
		vast[strings.Repeat("a", i+1)+".txt"] = page
	}
	for want, root := range map[string]fstest.MapFS{
		"has no Markdown": files("a.pdf", "x"), "not UTF-8": files("a.txt", "\xff"), "256 MB": vast,
	} {
		if _, err := Read(root, "dir"); !usererr.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSearch(t *testing.T) {
	folder := must(Read(files(
		"memory.md", "# Memory\nSorting uses work_mem for each table.\n# Hashes\nHashing uses work_mem too.\n# More\n"+
			"And work_mem again.",
		"work.md", "# Work\nMem is short for memory. People work at a table.",
		"ru/ёлки и ели.txt", "Зелёные ЁЛКИ растут в лесах.",
		"vacuum.html", "<h1>Vacuuming</h1><p>Vacuuming a table reclaims the storage of dead rows.",
		"contents.html", `<p><a href="v">Vacuuming reclaims dead rows</a>, 7`,
	), "dir"))
	resultsURL := testenv.Postgres(t)
	readerURL := must(owndb.ReaderURL(resultsURL))
	tool := sqltool.New(sqltool.Config{OwnURL: readerURL})
	defer tool.Close()
	server := must(owndb.Open(t.Context(), resultsURL, readerURL))
	index := Index{SQL: tool, Database: must(server.Create(t.Context(), "docs", folder.Hash(), folder.Fill)), Base: "x:"}

	for query, want := range map[string][]string{
		"How do I reclaim the space that a dead row takes?": {"x:vacuum.html", "x:contents.html"},
		"work_mem": {"x:memory.md", "x:work.md"},
		"Где растёт зеленая елка?":      {"x:ru/%D1%91%D0%BB%D0%BA%D0%B8%20%D0%B8%20%D0%B5%D0%BB%D0%B8.txt"},
		`'); DROP x; -- \ %s & sorting`: {"x:memory.md"},
		"what is the":                   nil,
		"!?\x00":                        nil,
	} {
		var got []string
		for _, result := range must(index.Search(t.Context(), query, 2)) {
			got = append(got, result.URL)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", query, diff)
		}
	}
	best := must(index.Search(t.Context(), "hashing work_mem", 1))[0]
	if best.Title != "Memory" || len(best.Passages) != 2 ||
		!slices.Contains(best.Passages[:1], "Hashes Hashing uses work_mem too.") {
		t.Errorf("got %+v", best)
	}
}
