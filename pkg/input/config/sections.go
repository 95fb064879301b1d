package config

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

func (s *Settings) readProvider(entry sheet.Entry) error {
	fields, err := readFields(entry.Value, []sheet.Column{
		{Name: "preset"}, {Name: "endpoint", Also: []string{"base_url", "url"}}, {
			Name: "key_env", Also: []string{"api_key_env"},
		},
		{Name: "cap_field"}, {Name: "json_mode"}, {Name: "temperature"}, {Name: "thinking"}, {Name: "extra_body"},
		{Name: "upstream"},
	})
	if err != nil {
		return err
	}
	p := Provider{Place: entry.At.Place()}
	err = readTexts(fields, []textField{
		{"preset", &p.Preset, readWord},
		{"endpoint", &p.Endpoint, sheet.Node.Text},
		{"key_env", &p.KeyEnv, func(node sheet.Node) (string, error) { return readVariableName("key_env", node) }},
		{"cap_field", &p.CapField, readWord},
		{"json_mode", &p.JSONMode, readWord},
		{"temperature", &p.Temperature, readTemperature},
		{"thinking", &p.Thinking, readThinking},
		{"extra_body", &p.ExtraBody, readJSON},
		{"upstream", &p.Upstream, sheet.Node.Text},
	})
	s.Providers[entry.Key] = p
	return err
}

// readFields reads a mapping that has these keys and no secret.
func readFields(node sheet.Node, keys []sheet.Column) (map[string]sheet.Node, error) {
	if err := eachEntry(node, func(sheet.Entry) error { return nil }); err != nil {
		return nil, err
	}
	return sheet.NewForm(keys).Fields(node)
}

type textField struct {
	key  string
	into *string
	read func(sheet.Node) (string, error)
}

func readTexts(fields map[string]sheet.Node, wanted []textField) (err error) {
	for _, field := range wanted {
		if node := fields[field.key]; !node.Absent() {
			if *field.into, err = field.read(node); err != nil {
				return err
			}
		}
	}
	return nil
}

func readWord(node sheet.Node) (string, error) {
	text, err := node.Text()
	return strings.ToLower(text), err
}

func readVariableName(key string, node sheet.Node) (string, error) {
	name, err := node.Text()
	name = strings.Trim(name, "${}")
	// Keys mix digits with small letters; names hardly ever do at such a length.
	likeKey := len(name) >= 20 && name != strings.ToUpper(name) && strings.ContainsAny(name, "0123456789")
	if err == nil && (likeKey || !isVariableName(name)) {
		return "", node.Errorf("%s takes the name of a variable, such as MY_API_KEY; "+
			"put the key itself in .env under that name", key)
	}
	return name, err
}

func readTemperature(node sheet.Node) (string, error) {
	word, err := readWord(node)
	if err != nil || word == "none" || word == "" {
		return word, err
	}
	value, err := ParseTemperature(word)
	if err != nil {
		return "", node.Errorf("temperature %v", err)
	}
	return strconv.FormatFloat(*value, 'g', -1, 64), nil
}

func readThinking(node sheet.Node) (string, error) {
	text, err := node.Text()
	switch on, ok := sheet.ParseBool(text); {
	case err != nil:
		return "", err
	case !ok:
		return "", node.Errorf("thinking takes on or off")
	case on:
		return "on", nil
	}
	return "off", nil
}

// readJSON takes a mapping, or a JSON object in quotes.
func readJSON(node sheet.Node) (string, error) {
	const advice = "extra_body takes a mapping of text keys to values that JSON can hold"
	var body map[string]any
	if node.IsMapping() {
		if err := node.Decode(&body); err != nil {
			return "", err
		}
	} else if text, err := node.Text(); err != nil || json.Unmarshal([]byte(text), &body) != nil {
		return "", node.Errorf(advice)
	}
	for key := range body {
		if name := sheet.NormalizeName(key); strings.HasSuffix(name, "apikey") || name == "authorization" {
			return "", node.Errorf("extra_body is recorded with each run, so it must not hold a key; put that in .env")
		}
	}
	data, err := json.Marshal(body)
	if err != nil {
		return "", node.Errorf(advice)
	}
	return string(data), nil
}

func (s *Settings) readPrices(entry sheet.Entry) error {
	keys := []sheet.Column{
		{Name: "input", Also: []string{"input_price"}},
		{Name: "output", Also: []string{"output_price"}},
		{Name: "cached_input", Also: []string{"cached", "cached_price", "cached_input_price"}},
	}
	row, err := sheet.NewForm(keys).Row(entry.Value)
	if err != nil {
		return err
	}
	var figures [3]*float64
	for i, key := range keys {
		if figures[i], err = row.Number(key.Name); err != nil {
			return err
		}
		if figures[i] != nil && *figures[i] < 0 {
			return row.Errorf("the %s price is negative", key.Name)
		}
	}
	if figures[0] == nil || figures[1] == nil {
		return entry.At.Errorf("the prices of %s need both input and output, in US dollars per million tokens",
			sheet.Quote(entry.Key))
	}
	s.Prices[entry.Key] = &pb.Prices{Input: *figures[0], Output: *figures[1], CachedInput: figures[2]}
	return nil
}
