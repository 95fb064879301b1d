package config

import (
	"path/filepath"

	"github.com/masbench/masbench/pkg/input/sheet"
)

// Agent is an entry of "agents". It has at most one of a URL, a command and a file of answers.
type Agent struct {
	URL string
	// Command is a line that is still to be split. Words is set instead where the file gives a list.
	Command string
	Words   []string
	// Answers is a path from the working folder.
	Answers string
	// Dir is the folder in which the command runs.
	Dir string
	// Env names the variables, of the environment or .env, that the command is given.
	Env         []string
	Concurrency int
	// UsesErrors is nil unless the file says.
	UsesErrors *bool
	// Place is the file and line, for messages.
	Place string
}

func (s *Settings) readAgent(entry sheet.Entry) (err error) {
	a := Agent{Place: entry.At.Place()}
	if entry.Value.IsMapping() {
		err = s.readAgentFields(&a, entry.Value)
	} else if a.URL, err = entry.Value.Text(); err != nil || a.URL == "" {
		return entry.At.Errorf(`agent %s needs a URL, as in "mine: http://localhost:8000/answer", or a command, `+
			`as in "mine: {command: python agent.py}"`, sheet.Quote(entry.Key))
	}
	s.Agents[entry.Key] = a
	return err
}

func (s *Settings) readAgentFields(a *Agent, node sheet.Node) error {
	fields, err := readFields(node, []sheet.Column{
		{Name: "url"}, {Name: "command"}, {Name: "answers"}, {Name: "concurrency"}, {Name: "env"}, {Name: "uses_errors"},
	})
	if err != nil {
		return err
	}
	sources := 0
	for _, key := range []string{"url", "command", "answers"} {
		if !fields[key].Absent() {
			sources++
		}
	}
	if sources > 1 {
		return node.Errorf("an agent has only one of url, command and answers")
	}
	var concurrency, usesErrors string
	var faults sheet.Faults
	faults.Add(readTexts(fields, []textField{
		{"url", &a.URL, sheet.Node.Text},
		{"answers", &a.Answers, sheet.Node.Text},
		{"concurrency", &concurrency, sheet.Node.Text},
		{"uses_errors", &usesErrors, sheet.Node.Text},
	}))
	if a.Answers != "" && !filepath.IsAbs(a.Answers) {
		a.Answers = filepath.Join(s.dir, a.Answers)
	}
	if concurrency != "" {
		n, err := ParseSmallCount(concurrency)
		if a.Concurrency = int(n); err != nil {
			faults.Add(fields["concurrency"].Errorf("concurrency %v", err))
		}
	}
	if on, ok := sheet.ParseBool(usesErrors); usesErrors != "" && ok {
		a.UsesErrors = &on
	} else if usesErrors != "" {
		faults.Add(fields["uses_errors"].Errorf("uses_errors takes true or false"))
	}
	faults.Add(a.readCommand(fields["command"], s.dir))
	faults.Add(a.readEnv(fields["env"]))
	return faults.Err()
}

func (a *Agent) readCommand(node sheet.Node, dir string) (err error) {
	if a.Dir = dir; !node.IsList() {
		a.Command, err = node.Text()
		return err
	}
	for _, item := range node.Items() {
		word, err := item.Text()
		if err != nil {
			return item.Errorf(`each word of a command is text; put one such as "{question}" in quotes`)
		}
		a.Words = append(a.Words, word)
	}
	return nil
}

func (a *Agent) readEnv(node sheet.Node) error {
	if node.IsMapping() {
		return node.Errorf(`env takes the names of variables, as in "env: [MY_API_KEY]"; put their values in .env`)
	}
	for _, item := range node.Items() {
		name, err := readVariableName("env", item)
		if err != nil {
			return err
		}
		a.Env = append(a.Env, name)
	}
	return nil
}
