package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Setting is one line of a run's set-up.
type Setting struct{ Name, Value string }

type settings []Setting

func (s *settings) add(name, value string) {
	if value != "" {
		*s = append(*s, Setting{name, value})
	}
}

// Setup lists what it takes to reproduce the run.
func (a *Analysis) Setup() []Setting {
	var s settings
	run := a.Run
	s.add("suite", run.GetSuite())
	s.add("suite hash", shortHash(run.GetSuiteHash()))
	s.add("tasks", textfmt.Count(len(a.Tasks)))
	s.add("repeats", textfmt.Count(run.GetRepeats()))
	s.add("seed", strconv.FormatInt(run.GetSeed(), 10))
	s.add("backend", run.GetBackend())
	var variants []string
	for _, variant := range run.GetVariants() {
		variants = append(variants, variant.GetBaseName())
	}
	s.add("variants", strings.Join(slices.Compact(variants), ", "))
	for _, variant := range run.GetVariants() {
		for _, name := range slices.Sorted(maps.Keys(variant.GetOptions())) {
			s.add(variant.GetName()+" "+name, variant.GetOptions()[name])
		}
	}
	for i, model := range run.GetModels() {
		name := "model"
		if i > 0 {
			name += " " + strconv.Itoa(i+1)
		}
		s.addModel(name, model)
	}
	s.addLimits(run)
	s.add("database", run.GetDatabaseFingerprint())
	s.add("masbench", run.GetMasbenchVersion())
	s.add("PostgreSQL", run.GetPostgresVersion())
	s.add("regrade of", run.GetRegradeOf())
	hashes := map[string]string{}
	for _, variant := range run.GetVariants() {
		maps.Copy(hashes, variant.GetPromptHashes())
	}
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		s.add("prompt "+name, shortHash(hashes[name]))
	}
	return s
}

// shortHash is enough to tell two hashes apart. results.json has them whole.
func shortHash(hash string) string { return hash[:min(len(hash), 16)] }

func (s *settings) addModel(name string, model *pb.Model) {
	wire := model.GetWire()
	s.add(name, model.GetName())
	// The script's port changes with every run, and means nothing.
	if !wire.GetScripted() {
		s.add(name+" host", wire.GetEndpointHost())
	}
	s.add(name+" upstream", wire.GetUpstream())
	s.add(name+" preset", wire.GetPreset())
	s.add(name+" JSON mode", wire.GetJsonMode())
	s.add(name+" thinking", wire.GetThinking())
	s.add(name+" extra body", wire.GetExtraBody())
	if wire.GetOmitTemperature() {
		s.add(name+" temperature", "not sent")
	} else if wire != nil && wire.Temperature != nil {
		s.add(name+" temperature", fmt.Sprint(wire.GetTemperature()))
	}
	if prices := model.GetPrices(); prices != nil {
		text := fmt.Sprintf("$%g in, $%g out", prices.GetInput(), prices.GetOutput())
		if prices.CachedInput != nil {
			text += fmt.Sprintf(", $%g cached", prices.GetCachedInput())
		}
		s.add(name+" prices", text+" a million tokens")
	}
}

func (s *settings) addLimits(run *pb.Run) {
	limits := run.GetVariants()[0].GetLimits()
	s.add("--max-calls", textfmt.Count(limits.GetMaxCalls()))
	s.add(tokensFlag, textfmt.Count(limits.GetMaxTokens()))
	s.add(outputFlag, textfmt.Count(limits.GetMaxOutputTokens()))
	s.add("--max-seconds", fmt.Sprint(limits.MaxWorking().Seconds()))
	s.add(attemptsFlag, textfmt.Count(limits.GetMaxAttempts()))
	s.add("--sql-timeout", limits.SQLTimeout().String())
	s.add("--max-rows", textfmt.Count(limits.GetMaxRows()))
	s.add("--max-result-bytes", textfmt.Count(limits.GetMaxResultBytes()))
	s.add(retriesFlag, textfmt.Count(limits.GetRetries()))
	if limits.GetReserveBytes() {
		s.add("--reserve", "bytes")
	}
	if run.GetConcurrency() > 0 {
		s.add("--concurrency", textfmt.Count(run.GetConcurrency()))
	}
	if tokens := run.GetCap().GetTokens(); tokens > 0 {
		s.add("--max-run-tokens", textfmt.Count(tokens))
	}
	if dollars := run.GetCap().GetUsd(); dollars > 0 {
		s.add("--max-run-cost", fmt.Sprintf("$%g", dollars))
	}
}

// Difference is a setting that two runs do not share. A run that lacks it has an empty value.
type Difference struct{ Name, Before, After string }

func differences(before, after []Setting) []Difference {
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
	return slices.DeleteFunc(all, func(d Difference) bool { return d.Before == d.After })
}
