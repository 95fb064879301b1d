package planner

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/team"
	"github.com/masbench/masbench/pkg/model/structured"
)

// field returns the name under which a model knows a role.
func field(role string) string { return strings.ReplaceAll(role, "-", "_") }

func spell(order []string) string { return field(strings.Join(order, ",")) }

func spellings(orders [][]string) []string {
	spelt := make([]string, len(orders))
	for i, order := range orders {
		spelt[i] = `"` + spell(order) + `"`
	}
	return spelt
}

var roleWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`sql|analyst|critic`) })

// rolesIn reads an order however a model punctuates it.
func rolesIn(order string) []string {
	roles := roleWord().FindAllString(strings.ToLower(order), -1)
	for i, role := range roles {
		if role == "sql" {
			roles[i] = team.SQL
		}
	}
	return roles
}

var schemas sync.Map

// schemaFor returns the shape of a reply that offers only the allowed orders, and an instruction for each role of the
// longest.
func schemaFor(allowed [][]string) *structured.Schema {
	choices := strings.Join(spellings(allowed), ",")
	if schema, ok := schemas.Load(choices); ok {
		return schema.(*structured.Schema)
	}
	text := func(most int) string { return fmt.Sprintf(`{"type":"string","maxLength":%d}`, most) }
	line := text(200)
	fields := []structured.Field{
		{Name: "approach", Schema: text(300)}, {Name: "order", Schema: `{"type":"string","enum":[` + choices + `]}`},
		{Name: field(team.SQL) + "_goal", Schema: text(800)},
	}
	for _, role := range allowed[0][1:] {
		fields = append(fields, structured.Field{Name: field(role) + "_goal", Schema: line})
	}
	// Written first, subquestions draw the goals away from the question.
	fields = append(fields,
		structured.Field{Name: "subquestions", Schema: `{"type":"array","items":` + line + `,"maxItems":3}`})
	fields = append(fields, structured.SchemaOf[agent.NoAnswer]("fields").Fields()...)
	schema := structured.NewSchema("plan", structured.Object(fields...))
	schemas.Store(choices, schema)
	return schema
}
