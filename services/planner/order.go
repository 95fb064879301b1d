package planner

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/pkg/team"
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

// schemaFor returns the shape of a reply that offers only the allowed orders, and an instruction for each role of the longest.
func schemaFor(allowed [][]string) *llm.Schema {
	choices := strings.Join(spellings(allowed), ",")
	if schema, ok := schemas.Load(choices); ok {
		return schema.(*llm.Schema)
	}
	var properties, required string
	for _, role := range allowed[0] {
		properties += fmt.Sprintf(`,"%s_goal":{"type":"string","maxLength":300}`, field(role))
		required += fmt.Sprintf(`,"%s_goal"`, field(role))
	}
	schema := llm.NewSchema("plan", json.RawMessage(`{"type":"object","properties":{`+
		`"subquestions":{"type":"array","items":{"type":"string","maxLength":300},"maxItems":2},`+
		`"order":{"type":"string","enum":[`+choices+`]}`+properties+`},"required":["subquestions","order"`+required+`],"additionalProperties":false}`))
	schemas.Store(choices, schema)
	return schema
}
