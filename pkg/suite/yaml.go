package suite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/masbench/masbench/pkg/sheet"
	"github.com/masbench/masbench/proto/pb"
)

func suiteKeys() []sheet.Column {
	return []sheet.Column{
		{Name: "name"},
		{Name: "description"},
		{Name: "rules", Also: []string{"business_rules"}},
		{Name: "database", Also: []string{"db"}},
		{Name: "setup"},
		{Name: "twins", Also: []string{"twin"}},
		{Name: "tables"},
		{Name: "tolerance"},
		{Name: "templates", Also: []string{"workflow"}},
		{Name: "tasks", Also: []string{"questions"}},
	}
}

func (s *draft) readYAML(path string, data []byte) error {
	root, err := sheet.ParseYAML(path, data)
	if err != nil {
		return err
	}
	fields := map[string]sheet.Node{"tasks": root}
	if !root.IsList() {
		if fields, err = sheet.NewForm(suiteKeys()).Fields(root); err != nil {
			return err
		}
	}
	if len(fields["tasks"].Items()) == 0 {
		return root.Errorf(`the suite has no tasks; list them under "tasks:"`)
	}
	name, err := fields["name"].Text()
	if err != nil {
		return err
	}
	s.Name = cmp.Or(name, s.Name)
	if s.Rules, err = readRules(fields["rules"]); err != nil {
		return err
	}
	tables, err := fields["tables"].Texts()
	if err != nil {
		return err
	}
	s.Tables = splitAny(tables, ",\n")
	if err := s.readTemplates(fields["templates"]); err != nil {
		return err
	}
	if err := s.readTasks(fields); err != nil {
		return err
	}
	if err := s.readSetup(fields["setup"], filepath.Dir(path)); err != nil {
		return err
	}
	return s.readTwins(fields["twins"], filepath.Dir(path))
}

func readRules(node sheet.Node) (string, error) {
	if !node.IsList() && !node.IsMapping() {
		text, err := node.Text()
		return tidyLines(text), err
	}
	var rules strings.Builder
	for _, item := range node.Items() {
		entries := []sheet.Entry{{Value: item}}
		// To YAML, "Revenue: completed orders only" is a mapping. To its author it is a sentence.
		if item.IsMapping() {
			var err error
			if entries, err = item.Entries(); err != nil {
				return "", err
			}
		}
		for _, entry := range entries {
			text, err := entry.Value.Text()
			if err != nil {
				return "", err
			}
			if entry.Key != "" {
				text = entry.Key + ": " + text
			}
			rules.WriteString("- " + text + "\n")
		}
	}
	return tidyLines(rules.String()), nil
}

// readTasks reads the tasks, and hands each the suite's database and tolerance unless it has its own.
func (s *draft) readTasks(fields map[string]sheet.Node) error {
	database, err := fields["database"].Text()
	if err != nil {
		return err
	}
	defaults, err := fields["tolerance"].Row("tolerance")
	if err != nil {
		return err
	}
	tolerance, err := readTolerance(defaults)
	if err != nil {
		return err
	}
	items := fields["tasks"].Items()
	if len(items) > sheet.MaxRows {
		return fields["tasks"].Errorf("more than the limit of %d tasks", sheet.MaxRows)
	}
	form := sheet.NewForm(taskColumns())
	for _, item := range items {
		row, err := form.Row(item)
		if err != nil {
			return err
		}
		task, err := s.readTask(row)
		if err != nil {
			return err
		}
		task.DB, task.Tolerance = cmp.Or(task.DB, database), cmp.Or(task.Tolerance, tolerance)
		s.Tasks = append(s.Tasks, task)
	}
	return nil
}

func (s *draft) readTemplates(node sheet.Node) error {
	form := sheet.NewForm([]sheet.Column{
		{Name: "name", Also: []string{"id"}},
		{Name: "keywords", Many: true, Also: []string{"keyword"}},
		{Name: "sql", Also: []string{"query"}},
		{Name: "chart"},
		{Name: "summary"},
	})
	for i, item := range node.Items() {
		row, err := form.Row(item)
		if err != nil {
			return err
		}
		template := &pb.Template{Name: cmp.Or(row.Text("name"), fmt.Sprintf("template %d", i+1)), Sql: row.Text("sql")}
		for _, entry := range row.List("keywords") {
			if alternatives := splitAny([]string{strings.ToLower(entry)}, "|"); len(alternatives) > 0 {
				template.Keywords = append(template.Keywords, strings.Join(alternatives, "|"))
			}
		}
		if template.Sql == "" || len(template.Keywords) == 0 {
			return row.Errorf("a template needs keywords and sql")
		}
		chart, err := readChart(row)
		if err != nil {
			return err
		}
		template.Chart = cmp.Or(chart, pb.ChartBar)
		template.Summary = cmp.Or(row.Text("summary"), "The leading row of {count} is {label}, with {value}.")
		s.Templates = append(s.Templates, template)
	}
	return nil
}
