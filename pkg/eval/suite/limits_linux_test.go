package suite

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	tableBytes = sheet.MaxBytes
	yamlBytes  = 16 * sheet.MB
	bookBytes  = 127 * sheet.MB
	header     = "question,sql\n"
)

// filling repeats a piece between a start and an end, up to size bytes in all.
func filling(size int, start, piece, end string) string {
	return start + strings.Repeat(piece, (size-len(start)-len(end))/len(piece)) + end
}

// numbered repeats a format, with the numbers from 1 to count.
func numbered(count int, format string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n+1)
	}
	return text.String()
}

// bookWith returns a workbook of one task in which some parts have more XML before a closing tag.
func bookWith(insertions ...[3]string) string {
	data := must(sheet.Encode("s.xlsx", [][]string{{"question", "sql"}, {"q", "s"}}))
	archive := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	var out strings.Builder
	writer := zip.NewWriter(&out)
	for _, file := range archive.File {
		text := string(must(fs.ReadFile(archive, file.Name)))
		for _, insertion := range insertions {
			if strings.HasSuffix(file.Name, insertion[0]) {
				text = strings.Replace(text, insertion[1], insertion[2]+insertion[1], 1)
			}
		}
		must(io.WriteString(must(writer.Create(file.Name)), text))
	}
	must(0, writer.Close())
	return out.String()
}

func inSheet(xml string) [3]string   { return [3]string{"sheet1.xml", "</sheetData>", xml} }
func inStrings(xml string) [3]string { return [3]string{"sharedStrings.xml", "</sst>", xml} }

func words(size int) string { return filling(size, "", "a, bc def ", "") }

// atLimits makes files at the limits of docs/suites.md. Those whose name starts with "full" are ordinary, and must be
// read. Those with "answers" in their name answer a suite of 100,000 tasks.
var atLimits = map[string]func() string{
	"full.csv": func() string {
		return "id," + header + numbered(sheet.MaxRows, `%d,"`+words(300)+`","`+words(350)+"\"\n")
	},
	"full.jsonl": func() string {
		return numbered(sheet.MaxRows, `{"id":%d,"question":"`+words(300)+`","sql":"`+words(330)+"\"}\n")
	},
	"full-wide.csv": func() string {
		return "question,sql" + numbered(998, ",c%d") + "\n" +
			filling(tableBytes-8000, "", "q,s"+strings.Repeat(",x", 998)+"\n", "")
	},
	"full.yaml": func() string {
		return numbered(sheet.MaxRows, "- id: %d\n  question: "+words(50)+"\n  sql: "+words(60)+"\n  tags: [a, b]\n")
	},
	"full-setup.yaml": func() string {
		return filling(yamlBytes, "tasks: [{question: q, sql: s}]\nsetup: |\n", "  (1,2,3,4,5),\n", "")
	},
	"full.xlsx": func() string {
		return bookWith(inStrings(numbered(sheet.MaxRows-1, "<si><t>%d "+words(1000)+"</t></si>")),
			inSheet(numbered(sheet.MaxRows-1,
				`<row><c t="s"><v>%d</v></c><c t="s"><v>3</v></c>`+strings.Repeat(`<c s="0"><v>1234567</v></c>`, 8)+"</row>")))
	},
	"full-references.csv": func() string { return header + strings.Repeat(`q,"`+words(sheet.MB-10)+"\"\n", 63) },
	"full-expanded.csv": func() string {
		return header + strings.Repeat(`q,"select {a,b,c,d,e,f,g,h} `+words(15_000)+"\"\n", 34)
	},
	"full-answers.csv": func() string {
		return "task,query,generated_query\n" +
			numbered(sheet.MaxRows, `%d,"select `+words(300)+`","select `+words(330)+"\"\n")
	},
	"full-answers.json": func() string { return "{" + numbered(sheet.MaxRows-1, `"%d":"`+words(600)+`",`) + `"0":""}` },
	"full-answers.txt":  func() string { return numbered(sheet.MaxRows, "select %d "+words(650)+"\n") },

	"commas.csv":      func() string { return filling(tableBytes, header, ",", "") },
	"comma-rows.csv":  func() string { return filling(tableBytes, header, strings.Repeat(",", 999)+"\n", "") },
	"empty-lines.csv": func() string { return filling(tableBytes, "", "\n", header) },
	"dashes.csv":      func() string { return filling(tableBytes, header, "-\n", "") },
	"quotes.csv":      func() string { return filling(tableBytes, header+"q,", `""`, "") },
	"many-values.csv": func() string {
		return "question" + numbered(999, ",sql%d") + "\n" +
			filling(tableBytes-9000, "", "q"+strings.Repeat(",s", 999)+"\n", "")
	},
	"tags.csv": func() string {
		return filling(tableBytes, "question,sql,tags\n", "q,s,"+numbered(999, "%d|")+"\n", "")
	},
	"shorthand.csv":  func() string { return header + strings.Repeat("q,\"{a,b,c,d,e,f,g,h}\"\n", sheet.MaxRows) },
	"semicolons.csv": func() string { return header + strings.Repeat("q,"+filling(sheet.MB, "", "s;", "\n"), 63) },
	"repeats.csv": func() string {
		return header + strings.Repeat("q,"+filling(sheet.MB, numbered(255, "%03d;"), "255;", "\n"), 63)
	},
	"braces.csv":    func() string { return header + strings.Repeat("q,"+filling(sheet.MB, "{a}", "{}", "\n"), 63) },
	"databases.csv": func() string { return "question,sql,db\n" + numbered(sheet.MaxRows, "q,s,%d\n") },
	"list.json":     func() string { return filling(tableBytes, `[{"question":"q","sql":[`, "1,", "1]}]") },
	"objects.json":  func() string { return filling(tableBytes, "[", "{},", "{}]") },
	"keys.jsonl": func() string {
		return filling(tableBytes, "", `{"question":"q","sql":"s"`+numbered(990, `,"%d":1`)+"}", "")
	},
	"list.yaml":  func() string { return filling(yamlBytes, "[", "1,", "1]") },
	"items.yaml": func() string { return filling(yamlBytes, "", "- 1\n", "") },
	"keys.yaml":  func() string { return "{" + numbered(1_199_000, "k%d,") + "}" },
	"pairs.yaml": func() string { return "[" + numbered(1_199_000, "k%d: v,") + "]" },
	"aliases.yaml": func() string {
		return "- &a {question: q, sql: s, tags: [" + numbered(30, "t%d,") + "]}\n" +
			strings.Repeat("- *a\n", sheet.MaxRows-1)
	},
	"twins.yaml": func() string {
		return "tasks: [{question: q, sql: s}]\ntwins:\n" + strings.Repeat("- s;\n", 1_000_000)
	},
	"cells.xlsx": func() string { return bookWith(inSheet(filling(bookBytes, "<row>", "<c/>", "</row>"))) },
	"rows.xlsx":  func() string { return bookWith(inSheet(filling(bookBytes, "", "<row/>", ""))) },
	"numbers.xlsx": func() string {
		return bookWith(inSheet(filling(bookBytes, "", "<row>"+strings.Repeat("<c><v>1</v></c>", 99)+"</row>", "")))
	},
	"strings.xlsx": func() string { return bookWith(inStrings(filling(bookBytes, "", "<si><t>a</t></si>", ""))) },
	"most-cells.xlsx": func() string {
		return bookWith(
			inSheet(strings.Repeat("<row>"+strings.Repeat(`<c s="0" t="str"><v>`+words(30)+`</v></c>`, 99)+"</row>", 19_900)))
	},
	"most-styles.xlsx": func() string {
		return bookWith([3]string{"styles.xml", "</cellXfs>", strings.Repeat("<xf/>", 1_990_000)})
	},
	"most-texts.xlsx": func() string { return bookWith(inStrings(strings.Repeat("<si/>", 1_990_000))) },
	"styles.xlsx": func() string {
		return bookWith([3]string{"styles.xml", "</cellXfs>", filling(bookBytes, "", "<xf/>", "")})
	},

	"answers-lines.txt": func() string { return filling(tableBytes, "select 1\n", "s\n", "") },
	"answers-list.json": func() string { return filling(tableBytes, "[", "1,", "1]") },
	"answers-keys.json": func() string {
		return numbered(99_000, `{"task":1,"sql":"s"`+numbered(40, `,"%%[1]d_%d":1`)+"}")
	},
	"answers-quotes.csv": func() string {
		return "task,sql,reply\n" + strings.Repeat("1,s,"+filling(sheet.MB, "a ", "select ", "\n"), 63)
	},
	"answers-values.csv": func() string {
		fields := strings.Repeat(",Ab"+strings.Repeat(" É", 10), 18)
		return "task,sql" + numbered(18, ",c%d") + "\n" + numbered(sheet.MaxRows, "%d,s"+fields+"\n")
	},
	"answers-cells.xlsx": func() string {
		titles := numbered(18, `<c t="str"><v>c%d</v></c>`)
		return bookWith([3]string{"sheet1.xml", "</row>", titles}, inSheet(numbered(sheet.MaxRows-1,
			`<row><c t="str"><v>q%d</v></c>`+strings.Repeat(`<c t="str"><v>`+words(40)+`</v></c>`, 18)+"</row>")))
	},
	"answers-lost.csv": func() string { return "task,sql\n" + numbered(sheet.MaxRows, "x%d,s\n") },
	"answers-wide.csv": func() string {
		return "task,sql" + numbered(998, ",c%d") + "\n" +
			filling(tableBytes-8000, "", "1,s"+strings.Repeat(",a b", 998)+"\n", "")
	},
}

// readAtLimit makes one of those files, and returns the function that reads it.
func readAtLimit(tb testing.TB, name string) func() {
	path := write(tb, name, atLimits[name]())
	read := func() (any, error) { return Load(path, Options{}) }
	if strings.Contains(name, "answers") {
		s := mustLoad(tb, write(tb, "s.csv", header+numbered(sheet.MaxRows, "q%d,s\n")), Options{})
		read = func() (any, error) { return s.ReadAnswers(path) }
	}
	return func() {
		if _, err := read(); err != nil && (!usererr.Is(err) || strings.HasPrefix(name, "full")) {
			tb.Fatalf("%.300v", err)
		}
	}
}

func TestAFileOfSeparatorsIsRefusedInLittleMemory(t *testing.T) {
	for _, name := range []string{"commas.csv", "list.yaml"} {
		read := readAtLimit(t, name)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		read()
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<30 {
			t.Errorf("%s took %d MB", name, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

// BenchmarkLimits reports the CPU time and the peak memory of reading each file. Run it with -benchtime 1x.
func BenchmarkLimits(b *testing.B) {
	cpu := func() float64 {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	for name := range atLimits {
		b.Run(name, func(b *testing.B) {
			read := readAtLimit(b, name)
			debug.FreeOSMemory()
			must(0, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // It resets the peak.
			start := cpu()
			for b.Loop() {
				read()
			}
			b.ReportMetric((cpu()-start)/float64(b.N), "cpu-s/op")
			peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
			b.ReportMetric(must(strconv.ParseFloat(string(peak[1]), 64))/1024, "peak-MB")
		})
	}
}
