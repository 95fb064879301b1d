package analysis

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Setting is one line of a run's set-up. Its value is empty when it is not set.
type Setting struct{ Name, Value string }

// Difference is a setting that two runs do not share. A run that lacks it has an empty value.
type Difference struct{ Name, Before, After string }

// Setup lists what it takes to reproduce the run. A setting in which variants differ has a line for each value,
// which names the variants that have it.
func (a *Analysis) Setup() []Setting {
	var rows []variantRow[string]
	for _, variant := range a.Run.GetVariants() {
		for _, setting := range a.variantSettings(variant) {
			rows = append(rows, variantRow[string]{variant.GetName(), setting.Name, setting.Value})
		}
	}
	all := a.runSettings()
	mergeRows(rows, func(name, value string) { all = append(all, Setting{name, value}) })
	return slices.DeleteFunc(all, func(s Setting) bool { return s.Value == "" })
}

// setupDifferences lists the settings that changed, of the runs and of the variants that both runs have.
func (c *Comparison) setupDifferences() []Difference {
	var rows []variantRow[Difference]
	for _, match := range c.matches {
		before, after := c.Before.Run.GetVariants()[match[0]], c.After.Run.GetVariants()[match[1]]
		for _, d := range alignSettings(
			append(c.Before.variantSettings(before), Setting{"design", before.GetDesign()}),
			append(c.After.variantSettings(after), Setting{"design", after.GetDesign()}),
		) {
			rows = append(rows, variantRow[Difference]{after.GetName(), d.Name, d})
		}
	}
	all := alignSettings(c.Before.runSettings(), c.After.runSettings())
	mergeRows(rows, func(name string, d Difference) { all = append(all, Difference{name, d.Before, d.After}) })
	return slices.DeleteFunc(all, func(d Difference) bool { return d.Before == d.After })
}

// alignSettings pairs two lists of settings by name, whether their values differ or not.
func alignSettings(before, after []Setting) []Difference {
	var all []Difference
	for _, setting := range before {
		all = append(all, Difference{Name: setting.Name, Before: setting.Value})
	}
	for _, setting := range after {
		at := slices.IndexFunc(all, func(d Difference) bool { return d.Name == setting.Name })
		if at < 0 {
			at, all = len(all), append(all, Difference{Name: setting.Name})
		}
		all[at].After = setting.Value
	}
	return all
}

// variantRow is one variant's value of a setting.
type variantRow[V comparable] struct {
	variant, name string
	value         V
}

// mergeRows calls add once for each value of each setting. Where a setting has several values, its name is followed
// by the variants that have this one.
func mergeRows[V comparable](rows []variantRow[V], add func(name string, value V)) {
	var names groups[string, variantRow[V]]
	for _, row := range rows {
		names.add(row.name, row)
	}
	for _, setting := range names {
		var values groups[V, string]
		for _, row := range setting.members {
			values.add(row.value, row.variant)
		}
		for _, value := range values {
			name := setting.key
			if len(values) > 1 {
				name += " (" + strings.Join(slices.Compact(value.members), ", ") + ")"
			}
			add(name, value.key)
		}
	}
}

func (a *Analysis) runSettings() []Setting {
	run := a.Run
	var variants []string
	for _, variant := range run.GetVariants() {
		variants = append(variants, variant.GetBaseName())
	}
	unlessZero := func(value string) string {
		if value == "0" || value == "$0" {
			return ""
		}
		return value
	}
	return []Setting{
		{"suite", run.GetSuite()},
		{"suite hash", shortHash(run.GetSuiteHash())},
		{"tasks", textfmt.Count(len(a.Tasks))},
		{"repeats", textfmt.Count(run.GetRepeats())},
		{"seed", strconv.FormatInt(run.GetSeed(), 10)},
		{"backend", run.GetBackend()},
		{"variants", strings.Join(slices.Compact(variants), ", ")},
		{"--concurrency", unlessZero(textfmt.Count(run.GetConcurrency()))},
		{string(pb.CapTokens), unlessZero(textfmt.Count(run.GetCap().GetTokens()))},
		{string(pb.CapCost), unlessZero(fmt.Sprintf("$%g", run.GetCap().GetUsd()))},
		{"database", run.GetDatabaseFingerprint()},
		{"masbench", run.GetMasbenchVersion()},
		{"PostgreSQL", run.GetPostgresVersion()},
		{"regrade of", run.GetRegradeOf()},
		{"reuse of", run.GetReuseOf()},
	}
}

// variantSettings lists the settings that apply to a variant, set or not.
func (a *Analysis) variantSettings(variant *pb.Variant) (all []Setting) {
	for _, name := range slices.Sorted(maps.Keys(variant.GetOptions())) {
		all = append(all, Setting{variant.GetDesign() + " " + name, variant.GetOptions()[name]})
	}
	if variant.GetCallsModel() {
		for _, setting := range modelSettings {
			all = append(all, Setting{setting.name, byRole(a.Run, variant, setting.value)})
		}
		all = append(all, Setting{"extra rules", a.extraRules(variant)})
	}
	for _, limit := range limitsOf(variant) {
		all = append(all, Setting{string(limit.flag), limit.value})
	}
	for _, name := range slices.Sorted(maps.Keys(variant.GetPromptHashes())) {
		all = append(all, Setting{"prompt " + name, shortHash(variant.GetPromptHashes()[name])})
	}
	return all
}

// extraRules names a variant's own files of rules. It adds a hash of all its rules, so that an edited file shows.
func (a *Analysis) extraRules(variant *pb.Variant) string {
	files, first := strings.Join(variant.GetRulesFiles(), ", "), int(variant.GetFirstBrief())
	if files == "" || first >= len(a.briefs) {
		return files
	}
	return fmt.Sprintf("%s (%.8x)", files, sha256.Sum256([]byte(a.briefs[first].GetRules())))
}

// shortHash is enough to tell two hashes apart. results.json has them whole.
func shortHash(hash string) string { return hash[:min(len(hash), 16)] }

var modelSettings = []struct {
	name  string
	value func(*pb.Model) string
	// described puts it in a variant's description, where the run's models differ in it.
	described bool
}{
	{"model", (*pb.Model).GetName, false},
	{"model provider", (*pb.Model).GetProvider, true},
	{"model host", hostOf, false},
	{"model upstream", func(m *pb.Model) string { return m.GetWire().GetUpstream() }, false},
	{"model preset", func(m *pb.Model) string { return m.GetWire().GetPreset() }, false},
	{"model JSON mode", func(m *pb.Model) string { return m.GetWire().GetJsonMode() }, false},
	{"model thinking", func(m *pb.Model) string { return m.GetWire().GetThinking() }, true},
	{"model extra body", func(m *pb.Model) string { return m.GetWire().GetExtraBody() }, false},
	{"model temperature", temperatureOf, true},
	{"model prices", pricesOf, false},
}

func hostOf(model *pb.Model) string {
	if model.GetWire().GetScripted() {
		return "" // The script's port changes with every run.
	}
	return model.GetWire().GetEndpointHost()
}

// Temperature returns the temperature that was chosen for every call to a model, or nil if each role has its own.
func Temperature(model *pb.Model) *float64 {
	if model.Temperature != nil || model.GetWire() == nil {
		return model.Temperature
	}
	return model.GetWire().Temperature
}

func temperatureOf(model *pb.Model) string {
	if model.GetWire().GetOmitTemperature() {
		return "not sent"
	} else if chosen := Temperature(model); chosen != nil {
		return fmt.Sprint(*chosen)
	}
	return ""
}

func pricesOf(model *pb.Model) string {
	prices := model.GetPrices()
	if prices == nil {
		return ""
	}
	text := fmt.Sprintf("$%g in, $%g out", prices.GetInput(), prices.GetOutput())
	if prices.CachedInput != nil {
		text += fmt.Sprintf(", $%g cached", prices.GetCachedInput())
	}
	return text + " a million tokens"
}
