package report_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/pkg/report/summary"
	"github.com/masbench/masbench/proto/pb"
)

var update = flag.Bool("update", false, "rewrite docs/results.schema.json")

const docs = "../../docs"

// results is the whole of results.json, which the product only ever streams.
type results struct {
	FormatVersion int               `json:"format_version" jsonschema:"enum=2"`
	RunID         string            `json:"run_id"`
	Scripted      bool              `json:"scripted"`
	Run           export.Run        `json:"run"`
	Briefs        []export.Brief    `json:"briefs"`
	Tasks         []export.Task     `json:"tasks"`
	Trials        []export.Trial    `json:"trials"`
	Analysis      analysis.Analysis `json:"analysis"`
}

// schemaFromTypes describes results.json from the Go types and their comments.
func schemaFromTypes(t *testing.T) string {
	t.Chdir("../..")
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true,
		Mapper: func(t reflect.Type) *jsonschema.Schema {
			if t != reflect.TypeFor[[]*string]() {
				return nil
			}
			return &jsonschema.Schema{
				Type: "array", Items: &jsonschema.Schema{OneOf: []*jsonschema.Schema{{Type: "string"}, {Type: "null"}}},
			}
		}}
	for _, dir := range []string{"pkg/report", "pkg/eval/review", "pkg/eval/stats", "pkg/eval/table"} {
		must(t, reflector.AddGoComments("github.com/masbench/masbench", dir))
	}
	schema := reflector.Reflect(results{})
	schema.Title = "masbench results.json"
	scripted, _ := schema.Properties.Get("scripted")
	scripted.Description = "A script answered, so the run measures no model and its tokens are estimates."
	outcome, _ := schema.Definitions["Trial"].Properties.Get("outcome")
	for _, name := range pb.Outcomes {
		outcome.Enum = append(outcome.Enum, name)
	}
	reply, _ := schema.Definitions["Trial"].Properties.Get("reply")
	for _, part := range summary.Parts(&analysis.Replies{}) {
		reply.Enum = append(reply.Enum, part.Key)
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	must(t, err)
	return string(text) + "\n"
}

func TestTheSchemaIsUpToDate(t *testing.T) {
	schema := schemaFromTypes(t)
	if *update {
		must(t, os.WriteFile("docs/results.schema.json", []byte(schema), 0o644))
	}
	if strings.ReplaceAll(read(t, "docs", "results.schema.json"), "\r", "") != schema {
		t.Error("docs/results.schema.json is out of date: run go test ./pkg/report -run Schema -update")
	}
}

func TestResultsFollowTheSchema(t *testing.T) {
	schema, err := validator.NewCompiler().Compile(filepath.Join(docs, "results.schema.json"))
	must(t, err)
	sparse := withBigModel(demo())
	sparse.trials[1].Board.Spending.Usage.Incomplete = true
	sparse.trials[2].Board = nil
	sparse.Tasks[0].Expected.Rows[0].Cells[0].Null = true
	sparse.Tasks[1].Expected.Rows = nil
	for name, f := range map[string]*fixture{
		"demo": demo(), "hostile": hostile(), "sparse": sparse, "empty": newFixture("mas"), "all wrong": scored(2, "mas:00"),
		"outage": outage(), "wide": wide(t), "named": named(), "reusing": reusing(), "read": readBlind(),
		"talking": talking(),
	} {
		document, err := validator.UnmarshalJSON(strings.NewReader(read(t, f.write(t), report.ResultsFile)))
		must(t, err)
		if err := schema.Validate(document); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheManualNamesEveryColumn(t *testing.T) {
	manual := read(t, docs, "results-format.md")
	for column := range metrics(t, demo().write(t))[0] {
		says(t, manual, "`"+column+"`")
	}
}
