package suite

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// Export is a suite as files.
type Export struct {
	// Files has the suite's own file first.
	Files []File
	// Options give a table the rules and the data that it cannot hold.
	Options
	// NoExamples is set when the suite turns example values off, and its file cannot.
	NoExamples bool
	// LeftOut names the parts of the suite that none of the files holds.
	LeftOut []string
}

// File is a file that has yet to be written.
type File struct {
	Path string
	Data []byte
}

// IsYAMLName reports whether a file of this name is read as YAML.
func IsYAMLName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// Export returns the suite in the format that the path's extension names. YAML and JSON hold all of it.
// Beside a table, its rules and the SQL of its database and twins get files of their own.
func (s *Suite) Export(path string) (*Export, error) {
	kind := strings.ToLower(filepath.Ext(path))
	if slices.Contains(sheet.Writable, kind) {
		return s.exportTable(path)
	}
	if kind != ".json" && !IsYAMLName(path) {
		return nil, usererr.New("%s: end the name with the kind of file to write: .yaml, .json, %s",
			path, strings.Join(sheet.Writable, ", "))
	}
	data, err := s.YAML()
	if err == nil && kind == ".json" {
		var layout any
		if err = yaml.Unmarshal(data, &layout); err == nil {
			data, err = json.MarshalIndent(layout, "", "  ")
			data = append(data, '\n')
		}
	}
	return &Export{Files: []File{{path, data}}}, err
}

func (s *Suite) exportTable(path string) (*Export, error) {
	twins, twinFiles, err := s.exportTwins(path)
	if err != nil {
		return nil, err
	}
	data, err := sheet.Encode(path, s.rows(twins))
	if err != nil {
		return nil, err
	}
	e := &Export{Files: []File{{path, data}}, NoExamples: s.NoExamples}
	base := strings.TrimSuffix(path, filepath.Ext(path))
	if s.Rules != "" {
		e.Rules = []string{base + ".rules.txt"}
		e.Files = append(e.Files, File{e.Rules[0], []byte(s.Rules + "\n")})
	}
	e.Files = append(e.Files, twinFiles...)
	used := s.databases()
	for _, lost := range []struct {
		name string
		has  bool
	}{
		{"the workflow's templates", len(s.Templates) > 0}, {"the choice of tables", len(s.Tables) > 0},
		{"the setup of its databases", len(used) > 1 && s.sources[used[0]] != nil},
	} {
		if lost.has {
			e.LeftOut = append(e.LeftOut, lost.name)
		}
	}
	if len(used) > 1 {
		return e, nil
	}
	src := s.sources[used[0]]
	if !slices.ContainsFunc(src, func(p part) bool { return p.text != "" }) {
		for _, p := range src {
			e.Setup = append(e.Setup, p.name)
		}
		return e, nil
	}
	sql, err := s.scriptText(used[0])
	e.Setup, e.Files = []string{base + ".sql"}, append(e.Files, File{base + ".sql", sql})
	return e, err
}

func (s *Suite) scriptText(database string) ([]byte, error) {
	script, err := s.Setup[database].Open()
	if err != nil {
		return nil, err
	}
	defer script.Close()
	return io.ReadAll(script)
}

// rows returns the tasks under a header, without the columns that no task fills. Every row names its database's twins,
// so that any may be deleted.
func (s *Suite) rows(twins map[string]string) [][]string {
	type column struct {
		title string
		value func(Task) string
	}
	columns := []column{{"id", func(t Task) string { return t.Id }},
		{"question", func(t Task) string { return t.Question }}}
	references := 1
	for _, t := range s.Tasks {
		references = max(references, len(t.References))
	}
	for i := range references {
		columns = append(columns, column{fmt.Sprintf("sql_%d", i+1), func(t Task) string {
			if i < len(t.References) {
				return t.References[i]
			}
			return ""
		}})
	}
	columns[2].title = "sql"
	columns = append(columns,
		column{"expect", func(t Task) string { return t.Expect }},
		column{"clarification", func(t Task) string { return t.Clarification }},
		column{"follows", func(t Task) string { return t.Follows }},
		column{"database", func(t Task) string { return t.givenDB }},
		column{"twins", func(t Task) string { return twins[t.DB] }},
		column{"hints", func(t Task) string { return t.Hints }},
		column{"paraphrases", func(t Task) string { return strings.Join(t.Paraphrases, "\n") }},
		column{"chart", func(t Task) string { return t.Chart }},
		column{"ordered", func(t Task) string {
			if t.givenOrder() != nil {
				return strconv.FormatBool(t.Ordered)
			}
			return ""
		}},
		column{"tolerance", func(t Task) string {
			if t.Tolerance != nil {
				return strconv.FormatFloat(*t.Tolerance, 'f', -1, 64)
			}
			return ""
		}},
		column{"tags", func(t Task) string { return strings.Join(t.Tags, ", ") }},
	)
	rows := make([][]string, 1+len(s.Tasks))
	for _, c := range columns {
		if slices.ContainsFunc(s.Tasks, func(t Task) bool { return c.value(t) != "" }) {
			rows[0] = append(rows[0], c.title)
			for i, t := range s.Tasks {
				rows[i+1] = append(rows[i+1], c.value(t))
			}
		}
	}
	return rows
}
