package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/services/roles/analyst"
	"github.com/masbench/masbench/services/roles/critic"
	"github.com/masbench/masbench/services/roles/planner"
	"github.com/masbench/masbench/services/roles/sqlagent"
)

// The names that Write and WritePages use in their folder.
const (
	SuiteFile   = "suite.yaml"
	SetupFile   = "setup.sql"
	AnswersFile = "answers.json"
	PeersFile   = "peers.json"
	PagesDir    = "pages"
)

type object = map[string]any

// Write fills a folder with the same tasks for masbench and for the peers, their database, and a right answer to each.
func Write(dir string, tasks, tables int) error {
	var suite, answers, peers []object
	for store := 1; store <= tasks; store++ {
		var expected []string
		for row := range regions {
			region, revenue := Revenue(store, row)
			expected = append(expected, region+"|"+strconv.Itoa(revenue))
		}
		id := strconv.Itoa(store)
		suite = append(suite, object{"id": id, "question": Question(store), "sql": Query(store, "revenue")})
		answers = append(answers, object{"task": id, "sql": Query(store, "total")})
		peers = append(peers, object{"question": Question(store), "expected": expected})
	}
	return errors.Join(
		os.MkdirAll(dir, 0o777),
		os.WriteFile(filepath.Join(dir, SetupFile), []byte(Setup(tasks, tables)), 0o666),
		writeJSON(filepath.Join(dir, SuiteFile), object{"name": "bench", "rules": rules(), "tasks": suite}), // JSON is YAML
		writeJSON(filepath.Join(dir, AnswersFile), answers),
		writeJSON(filepath.Join(dir, PeersFile), object{"tasks": peers, "steps": steps()}),
	)
}

func writeJSON(name string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o666)
}

// steps gives the peers the system message of each of masbench's roles, and a reply schema like its own.
func steps() object {
	step := func(role *agent.Role, fields ...string) object {
		properties := object{}
		for _, field := range fields {
			properties[field] = object{"type": "string"}
		}
		if slices.Contains(fields, "subquestions") {
			properties["subquestions"] = object{"type": "array", "items": object{"type": "string"}}
		}
		return object{
			"system": "PostgreSQL schema:\n" + ordersTable + "Rules:\n" + rules() + "\n\n" + role.Prompts[0].Text,
			"schema": object{"type": "object", "properties": properties, "required": fields, "additionalProperties": false},
		}
	}
	return object{
		"plan": step(planner.Role,
			"approach", "order", "sql_agent_goal", "analyst_goal", "critic_goal", "subquestions", "ask", "decline"),
		"query":  step(sqlagent.Role, "approach", "sql", "ask", "decline"),
		"report": step(analyst.Role, "chart", "summary", "claim", "decline"),
		"review": step(critic.Role, "reason", "verdict"),
	}
}

// WritePages adds a folder of Markdown pages of about 8 KB each, for research.
func WritePages(dir string, pages int) error {
	if err := os.MkdirAll(filepath.Join(dir, PagesDir), 0o777); err != nil {
		return err
	}
	for store := 1; store <= pages; store++ {
		var page strings.Builder
		fmt.Fprintf(&page, "# Revenue of store %d\n", store)
		for week := 1; week <= 52; week++ {
			region, revenue := Revenue(store+week, week%len(regions))
			fmt.Fprintf(&page, "\nIn week %d the revenue of store %d in the %s region was %d. "+
				"The table counts completed orders only, and no cancelled transaction.\n", week, store, region, revenue)
		}
		if err := os.WriteFile(filepath.Join(dir, PagesDir, fmt.Sprintf("store-%d.md", store)), []byte(page.String()),
			0o666); err != nil {
			return err
		}
	}
	return nil
}
