package suite

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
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
		{Name: "examples"},
		{Name: "tolerance"},
		{Name: "templates", Also: []string{"workflow"}},
		{Name: "tasks", Also: []string{"questions"}},
	}
}

func (s *suiteReader) readYAML(path string, data []byte) error {
	root, err := sheet.ParseYAML(path, data)
	if err != nil {
		return err
	}
	fields := map[string]sheet.Node{"tasks": root}
	if !root.IsList() {
		fields, err = sheet.NewForm(suiteKeys()).Fields(root)
		// An unknown key may be a misspelt setup or database.
		s.databasesUnknown = s.faults.Add(err)
	}
	if len(fields["tasks"].Items()) == 0 {
		if s.databasesUnknown {
			return s.faults.Err()
		}
		return root.Errorf(`the suite has no tasks; list them under "tasks:"`)
	}
	name, err := fields["name"].Text()
	s.faults.Add(err)
	s.Name = cmp.Or(name, s.Name)
	s.Rules, err = readRules(fields["rules"])
	s.faults.Add(err)
	tables, err := fields["tables"].Texts()
	s.faults.Add(err)
	s.Tables = splitAny(tables, ",\n")
	s.faults.Add(s.readExamples(fields["examples"]))
	s.readTemplates(fields["templates"])
	s.readTasks(fields)
	if s.faults.Add(s.readSetup(fields["setup"])) || len(s.Tasks) > 0 &&
		s.faults.Add(s.readTwins(fields["twins"])) {
		s.databasesUnknown = true
	}
	return nil
}

func (s *suiteReader) readExamples(node sheet.Node) error {
	row, err := node.Row("examples")
	if err != nil {
		return err
	}
	shown, err := row.Bool("examples", true)
	s.NoExamples = !shown
	return err
}

func readRules(node sheet.Node) (string, error) {
	if !node.IsList() && !node.IsMapping() {
		text, err := node.Text()
		return trimLines(text), err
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
	return trimLines(rules.String()), nil
}

// readTasks reads the tasks. One with no database or tolerance of its own gets the suite's.
func (s *suiteReader) readTasks(fields map[string]sheet.Node) {
	database, err := fields["database"].Text()
	s.databasesUnknown = s.faults.Add(err) || s.databasesUnknown
	var tolerance *float64
	if defaults, err := fields["tolerance"].Row("tolerance"); !s.faults.Add(err) {
		tolerance, err = readTolerance(defaults)
		s.faults.Add(err)
	}
	items := fields["tasks"].Items()
	if len(items) > sheet.MaxRows {
		s.faults.Add(fields["tasks"].Errorf("more than the limit of %d tasks", sheet.MaxRows))
		return
	}
	form := sheet.NewForm(taskColumns())
	for _, item := range items {
		row, err := form.Row(item)
		row.Fault = err
		s.addTask(row, "")
	}
	for i := range s.Tasks {
		task := &s.Tasks[i]
		task.DB, task.Tolerance = cmp.Or(task.DB, database), cmp.Or(task.Tolerance, tolerance)
	}
}

func (s *suiteReader) readTemplates(node sheet.Node) {
	form := sheet.NewForm([]sheet.Column{
		{Name: "name", Also: []string{"id"}},
		{Name: "keywords", Many: true, Also: []string{"keyword"}},
		{Name: "sql", Also: []string{"query"}},
		{Name: "chart"},
		{Name: "summary"},
	})
	for i, item := range node.Items() {
		if row, err := form.Row(item); !s.faults.Add(err) {
			s.faults.Add(s.addTemplate(row, i+1))
		}
	}
}

func (s *suiteReader) addTemplate(row sheet.Row, number int) error {
	template := &pb.Template{Name: cmp.Or(row.Text("name"), fmt.Sprintf("template %d", number)), Sql: row.Text("sql")}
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
	template.Summary = row.Text("summary")
	s.Templates = append(s.Templates, template)
	return nil
}
