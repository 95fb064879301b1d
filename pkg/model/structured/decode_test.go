package structured

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
)

type step struct {
	Role string `json:"role" jsonschema:"enum=sql,enum=analyst"`
	Rank int    `json:"rank" jsonschema:"minimum=1"`
}

type rich struct {
	SQL    string   `json:"sql" jsonschema:"description=One query,maxLength=9,default=x"`
	Accept bool     `json:"accept,omitempty"`
	Notes  []string `json:"notes" jsonschema:"minItems=2"`
	Steps  []step   `json:"steps"`
	Last   *step    `json:"last"`
}

func TestDecodeReads(t *testing.T) {
	plain := rich{SQL: "SELECT 1"}
	const object = `{"sql":"SELECT 1"}`
	for content, want := range map[string]rich{
		"\uFEFF " + object + "\n":                                     plain,
		`<think>{"sql":"draft"}</think>` + object:                     plain,
		`maybe {"sql": "dra </think>` + object:                        plain,
		`{"sql":"draft"} is wrong</think>` + object:                   plain,
		"<think>\nHm, so:\n" + object:                                 plain,
		"Here {it} is:\n```json\n" + object + "\n```\nHope {it helps": plain,
		`Like {"sql":"..."}, so: ` + object + ` not {"other":1}`:      plain,
		`{"answer":` + object + `}`:                                   plain,
		`[` + object + `]`:                                            plain,
		`{"SQL":"SELECT 1","extra":[1,],}`:                            plain,
		`{"sql":"SELECT '</think>', '}'"}`:                            {SQL: "SELECT '</think>', '}'"},
		"```\n{\"sql\":\"SELECT '</think>'\"}\n```":                   {SQL: "SELECT '</think>'"},
		"{\"sql\":\"SELECT\n\t1\"}":                                   {SQL: "SELECT\n\t1"},
		`{"sql":"x ~ '\d' AND y = \'a\'"}`:                            {SQL: `x ~ '\d' AND y = 'a'`},
		`{"sql":15260.50}`:                                            {SQL: "15260.50"},
		`{"accept":"True","notes":"one","steps":[{"rank":"2"}]}`: {
			Accept: true, Notes: []string{"one"}, Steps: []step{{Rank: 2}},
		},
		`{"sql":null,"notes":[1,"b"],"last":{"role":7}}`: {Notes: []string{"1", "b"}, Last: &step{Role: "7"}},
	} {
		var got rich
		if err := Decode(content, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
}

func TestDecodeTellsTheModelWhatToFix(t *testing.T) {
	for content, want := range map[string]string{
		" ":                                   "empty",
		"<think>Let me see":                   "only thinking",
		`{"sql":"draft"} no </think>`:         "only thinking",
		`<think>Maybe {"sql":"draft"}, but`:   "only thinking",
		"SELECT 1":                            "no JSON object",
		`{"last":{"sql":"x"},"sql":"SEL`:      "not closed",
		`{"sql":"SELECT "a" FROM t"}`:         "not valid near",
		`{"sql":"x"} No: {"sql":"SELECT`:      "not closed",
		`{"query":"SELECT 1"}`:                "fields sql, accept, notes",
		`{"sql":{"text":"SELECT 1"}}`:         `"sql" must be a string`,
		`{"accept":"perhaps"}`:                `"accept" must be true or false`,
		`{"steps":["sql"]}`:                   "must be an object",
		strings.Repeat(`{"a":`, 1<<17):        "not closed",
		strings.Repeat(`{"a":1} `, 1<<17):     "fields",
		"{" + strings.Repeat(" {", 1<<17):     "no JSON object",
		`{"steps":[{"role":"a","rank":1.5}]}`: "whole number",
	} {
		if err := Decode(content, new(rich)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", content, err, want)
		}
	}
}

func TestDecodeFindsAnyObjectInAnyWrapping(t *testing.T) {
	text := rapid.Map(
		rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"{", "}", `"`, `\`, "```", "</think>", ",]"}))),
		func(parts []string) string { return strings.Join(parts, "") })
	property.Check(t, func(t *rapid.T) {
		type query struct{ Why, SQL string }
		want := query{Why: text.Draw(t, "why"), SQL: text.Draw(t, "sql")}
		var object strings.Builder
		encoder := json.NewEncoder(&object)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(want)
		before := rapid.SampledFrom([]string{"", "Sure:\n```json\n", "<think>{</think>", "hm</think>\n"}).Draw(t, "before")
		after := rapid.SampledFrom([]string{"", "\n```", " Done }"}).Draw(t, "after")
		var got query
		if err := Decode(before+object.String()+after, &got); err != nil || got != want {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(`<think>a</think>{"sql":1,"notes":"\d","steps":[{"rank":"2"},],"last":null}`)
	f.Fuzz(func(t *testing.T, content string) {
		if err := Decode(content, new(rich)); err != nil && (strings.Contains(err.Error(), "\n") || len(err.Error()) > 300) {
			t.Errorf("the error is not one short line: %q", err)
		}
	})
}

func TestSchemasAreOrderedStrictAndPortable(t *testing.T) {
	const step = `{"properties":{"role":{"type":"string","enum":["sql","analyst"]},"rank":{"type":"integer"}},` +
		`"additionalProperties":false,"type":"object","required":["role","rank"]}`
	const want = `{"properties":{"sql":{"type":"string","description":"One query"},"accept":{"type":"boolean"},` +
		`"notes":{"items":{"type":"string"},"type":"array"},"steps":{"items":` + step +
		`,"type":"array"},"last":` + step + `},` +
		`"additionalProperties":false,"type":"object","required":["sql","accept","notes","steps","last"]}`
	if got := gjson.Get(SchemaOf[rich]("rich").load().format, "json_schema.schema").Raw; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	union := NewSchema("step", json.RawMessage(`{"properties": {"z": {"type": ["string", "null"]},
		"a": {"anyOf": [{"properties": {"tool": {"enum": ["look"]}}},
			{"properties": {"tool": {"const": "end"}, "of": {"items": {"type": "number"}}}}]}}}`))
	if note := union.load().note; !strings.HasSuffix(note,
		`{"z": string | null, "a": {"tool": "look"} | {"tool": "end", "of": [number, ...]}}`) {
		t.Errorf("got %s", note)
	}
}

func BenchmarkDecode(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if err := Decode(`{"sql":"SELECT 1","accept":true,"notes":["a count"]}`, new(rich)); err != nil {
			b.Fatal(err)
		}
	}
}
