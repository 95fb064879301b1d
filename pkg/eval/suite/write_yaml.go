package suite

import (
	"bytes"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

type suiteFile struct {
	Name      string           `yaml:"name"`
	Rules     string           `yaml:"rules,omitempty"`
	Database  string           `yaml:"database,omitempty"`
	Twins     map[string][]any `yaml:"twins,omitempty"`
	Tables    []string         `yaml:"tables,omitempty,flow"`
	Examples  *bool            `yaml:"examples,omitempty"`
	Tasks     []taskFile       `yaml:"tasks"`
	Templates []templateFile   `yaml:"templates,omitempty"`
	Setup     map[string]texts `yaml:"setup,omitempty"`
}

type taskFile struct {
	ID            string   `yaml:"id"`
	Question      string   `yaml:"question"`
	Follows       string   `yaml:"follows,omitempty"`
	Expect        string   `yaml:"expect,omitempty"`
	Clarification string   `yaml:"clarification,omitempty"`
	Paraphrases   []string `yaml:"paraphrases,omitempty"`
	Hints         string   `yaml:"hints,omitempty"`
	Database      string   `yaml:"database,omitempty"`
	SQL           texts    `yaml:"sql,omitempty"`
	Chart         string   `yaml:"chart,omitempty"`
	Ordered       *bool    `yaml:"ordered,omitempty"`
	Tolerance     *float64 `yaml:"tolerance,omitempty"`
	Tags          []string `yaml:"tags,omitempty,flow"`
}

type templateFile struct {
	Name     string   `yaml:"name"`
	Keywords []string `yaml:"keywords,flow"`
	SQL      string   `yaml:"sql"`
	Chart    string   `yaml:"chart"`
	Summary  string   `yaml:"summary"`
}

// texts is written as a list only when there are several.
type texts []string

func (t texts) MarshalYAML() (any, error) {
	if len(t) == 1 {
		return t[0], nil
	}
	return []string(t), nil
}

// YAML writes the suite as a file that loads to the same suite. Setup files get absolute paths,
// so that it may be saved anywhere.
func (s *Suite) YAML() ([]byte, error) {
	file := suiteFile{Name: s.Name, Rules: s.Rules, Tables: s.Tables, Twins: map[string][]any{}, Setup: map[string]texts{}}
	if s.NoExamples {
		file.Examples = new(false)
	}
	if databases := s.databases(); len(databases) == 1 {
		file.Database = databases[0]
	}
	for _, t := range s.Tasks {
		task := taskFile{
			ID: t.Id, Question: t.Question, Paraphrases: t.Paraphrases, Hints: t.Hints, SQL: t.References,
			Chart: t.Chart, Tolerance: t.Tolerance, Tags: t.Tags, Database: strings.TrimPrefix(t.DB, file.Database),
			Expect: t.Expect, Clarification: t.Clarification, Follows: t.Follows,
		}
		task.Ordered = t.givenOrder()
		file.Tasks = append(file.Tasks, task)
	}
	for _, t := range s.Templates {
		file.Templates = append(file.Templates, templateFile{t.Name, t.Keywords, t.Sql, t.Chart, t.Summary})
	}
	if err := s.writeDatabases(&file); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(file); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func (s *Suite) writeDatabases(file *suiteFile) error {
	for name, src := range s.sources {
		for _, p := range src {
			text := p.text
			if text == "" {
				path, err := filepath.Abs(p.name)
				if err != nil {
					return err
				}
				text = filepath.ToSlash(path)
			}
			file.Setup[name] = append(file.Setup[name], text)
		}
	}
	for database, twins := range s.Twins {
		for _, name := range twins {
			var twin any = name
			// Under "setup", this script would make the user's own database need a script too.
			if parts, hasScript := file.Setup[name]; hasScript && s.sources[database] == nil {
				twin = []string(parts)
				delete(file.Setup, name)
			}
			file.Twins[database] = append(file.Twins[database], twin)
		}
	}
	return nil
}
