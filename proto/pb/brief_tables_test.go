package pb

import (
	"fmt"
	"strings"
	"testing"
)

func briefOf(names ...string) *Brief {
	b, schema := &Brief{}, &strings.Builder{}
	for i, name := range names {
		start := schema.Len()
		fmt.Fprintf(schema, "%s(column_%d int)", name, i)
		b.Tables = append(b.Tables, &BriefTable{
			Name: name, BareName: strings.ToLower(strings.Trim(name[strings.LastIndexByte(name, '.')+1:], `"`)),
			Comment: "kept", SchemaStart: int32(start), SchemaEnd: int32(schema.Len()),
		})
	}
	b.Schema = schema.String()
	return b
}

func TestTablesAreFoundHoweverAnAgentNamesThem(t *testing.T) {
	b := briefOf("orders", "old.orders", `crm."Top Buyers"`, "a.staff", "b.staff")
	for name, want := range map[string]string{
		"ORDERS": "orders(column_0 int)", "public.orders": "orders(column_0 int)", "old.orders": "old.orders(column_1 int)",
		"top buyers": `crm."Top Buyers"(column_2 int)`, "staff": "a.staff(column_3 int)\nb.staff(column_4 int)",
		"x": `There is no table "x": list the tables to see their names.`,
	} {
		if got := b.DescribeTables([]string{name}); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if got := b.ListTables("COLUMN_0, %buyers%"); got != `crm."Top Buyers" -- kept`+"\norders -- kept" {
		t.Errorf("the search finds %q", got)
	}
}

func TestThousandsOfTablesAreBoundedAndSearchable(t *testing.T) {
	var names []string
	for i := range 5000 {
		names = append(names, fmt.Sprint("ledger_", i))
	}
	b := briefOf(names...)
	for _, text := range []string{b.ListTables(""), b.DescribeTables(names)} {
		if len(text) > maxTablesText+200 || !strings.Contains(text, "left out") {
			t.Errorf("%d bytes end with %q", len(text), text[len(text)-80:])
		}
	}
	if got := b.ListTables("ledger_4999"); got != "ledger_4999 -- kept" {
		t.Errorf("the search finds %q", got)
	}
}
