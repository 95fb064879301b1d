package export

import (
	"maps"
	"time"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Run is what it takes to reproduce a run.
type Run struct {
	Created time.Time `json:"created"`
	// demo or live.
	Backend   string        `json:"backend"`
	Suite     string        `json:"suite"`
	SuiteHash string        `json:"suite_hash"`
	Variants  []BaseVariant `json:"variants"`
	Models    []Model       `json:"models"`
	Limits    Limits        `json:"limits"`
	// It fixes the order of the trials, not a model's replies.
	Seed    int64 `json:"seed"`
	Repeats int32 `json:"repeats"`
	// The most trials in flight. Absent when the scheduler chose.
	Concurrency int32 `json:"concurrency,omitempty"`
	// The cap on the whole run's tokens.
	CapTokens int64 `json:"cap_tokens,omitempty"`
	// The cap on the whole run's cost.
	CapUSD float64 `json:"cap_usd,omitempty"`
	// The SHA-256 of each prompt in use, by name.
	PromptHashes map[string]string `json:"prompt_hashes,omitempty"`
	// The prompts that the user replaced, by name.
	Prompts         map[string]string `json:"prompts,omitempty"`
	MasbenchVersion string            `json:"masbench_version"`
	PostgresVersion string            `json:"postgres_version"`
	// It identifies the user's database without its address or password.
	DatabaseFingerprint string `json:"database_fingerprint,omitempty"`
	// The run whose trials this one grades again.
	RegradeOf string `json:"regrade_of,omitempty"`
}

// BaseVariant is a design under test.
type BaseVariant struct {
	Name       string            `json:"name"`
	Roles      []string          `json:"roles,omitempty"`
	CallsModel bool              `json:"calls_model"`
	Options    map[string]string `json:"options,omitempty"`
}

// Model is a model, its prices and how requests to it were written.
type Model struct {
	Name         string `json:"name"`
	Provider     string `json:"provider"`
	EndpointHost string `json:"endpoint_host"`
	// Null when the user gave none.
	Prices *Prices `json:"prices" jsonschema:"nullable"`
	// The provider reported each call's cost.
	ReportsCost bool   `json:"reports_cost,omitempty"`
	Preset      string `json:"preset,omitempty"`
	// The request field that carried the output cap.
	CapField        string `json:"cap_field,omitempty"`
	JSONMode        string `json:"json_mode,omitempty"`
	OmitTemperature bool   `json:"omit_temperature,omitempty"`
	Thinking        string `json:"thinking,omitempty"`
	// The temperature that was set for every request.
	Temperature *float64 `json:"temperature,omitempty"`
	// The tokens that one call may hold, where the server said.
	ContextTokens int32 `json:"context_tokens,omitempty"`
	// A JSON object that was merged into each request.
	ExtraBody string `json:"extra_body,omitempty"`
	// The host that a router was pinned to.
	Upstream string   `json:"upstream,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// The calls that tried the model before the run.
	Probe []Exchange `json:"probe,omitempty"`
}

// Prices are in US dollars per million tokens.
type Prices struct {
	Input       float64  `json:"input"`
	Output      float64  `json:"output"`
	CachedInput *float64 `json:"cached_input,omitempty"`
}

// Limits is the budget of one trial.
type Limits struct {
	MaxCalls          int32   `json:"max_calls"`
	MaxTokens         int64   `json:"max_tokens"`
	MaxOutputTokens   int32   `json:"max_output_tokens"`
	MaxSeconds        float64 `json:"max_seconds"`
	MaxAttempts       int32   `json:"max_attempts"`
	SQLTimeoutSeconds float64 `json:"sql_timeout_seconds"`
	MaxRows           int64   `json:"max_rows"`
	MaxResultBytes    int64   `json:"max_result_bytes"`
	// A token was reserved for every byte of a prompt, not for every third.
	ReserveBytes bool  `json:"reserve_bytes"`
	Retries      int32 `json:"retries"`
}

// Task is a question with its references.
type Task struct {
	ID          string   `json:"id"`
	Question    string   `json:"question"`
	Paraphrases []string `json:"paraphrases,omitempty"`
	Hints       string   `json:"hints,omitempty"`
	References  []string `json:"references,omitempty"`
	Chart       string   `json:"chart,omitempty"`
	Ordered     bool     `json:"ordered,omitempty"`
	Tolerance   *float64 `json:"tolerance,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Database    string   `json:"database,omitempty"`
	Twins       []string `json:"twins,omitempty"`
	// The head of the first reference's result when the run was planned.
	Expected *table.Table `json:"expected,omitempty"`
}

// Brief is what every variant was told about one database.
type Brief struct {
	Database string `json:"database"`
	// The schema and the rules, exactly as they opened a message that is marked after_brief.
	Text string `json:"text"`
}

func runOf(run *pb.Run) Run {
	limits, hashes, prompts := run.GetVariants()[0].GetLimits(), map[string]string{}, map[string]string{}
	for _, variant := range run.GetVariants() {
		maps.Copy(hashes, variant.GetPromptHashes())
		maps.Copy(prompts, variant.GetPrompts())
	}
	return Run{
		Created: moment(run.GetCreatedUnixNanos()), Backend: run.GetBackend(), Suite: run.GetSuite(),
		SuiteHash: run.GetSuiteHash(),
		Variants: each(run.GetVariants(), func(v *pb.Variant) BaseVariant {
			return BaseVariant{Name: v.GetName(), Roles: v.GetRoles(), CallsModel: v.GetCallsModel(), Options: v.GetOptions()}
		}),
		Models: each(run.GetModels(), modelOf),
		Limits: Limits{
			MaxCalls: limits.GetMaxCalls(), MaxTokens: limits.GetMaxTokens(), MaxOutputTokens: limits.GetMaxOutputTokens(),
			MaxSeconds: seconds(limits.GetMaxWorkingNanos()), MaxAttempts: limits.GetMaxAttempts(),
			SQLTimeoutSeconds: seconds(limits.GetSqlTimeoutNanos()), MaxRows: limits.GetMaxRows(),
			MaxResultBytes: limits.GetMaxResultBytes(),
			ReserveBytes:   limits.GetReserveBytes(), Retries: limits.GetRetries(),
		},
		Seed: run.GetSeed(), Repeats: run.GetRepeats(), Concurrency: run.GetConcurrency(),
		CapTokens: run.GetCap().GetTokens(), CapUSD: run.GetCap().GetUsd(),
		PromptHashes: hashes, Prompts: prompts,
		MasbenchVersion: run.GetMasbenchVersion(), PostgresVersion: run.GetPostgresVersion(),
		DatabaseFingerprint: run.GetDatabaseFingerprint(), RegradeOf: run.GetRegradeOf(),
	}
}

func modelOf(m *pb.Model) Model {
	wire := m.GetWire()
	model := Model{
		Name: m.GetName(), Provider: m.GetProvider(), EndpointHost: wire.GetEndpointHost(),
		ReportsCost: wire.GetReportsCost(),
		Preset:      wire.GetPreset(), CapField: wire.GetCapField(), JSONMode: wire.GetJsonMode(),
		OmitTemperature: wire.GetOmitTemperature(),
		Thinking:        wire.GetThinking(), ExtraBody: wire.GetExtraBody(), Upstream: wire.GetUpstream(),
		ContextTokens: wire.GetContextTokens(),
		Warnings:      wire.GetWarnings(), Probe: each(wire.GetProbe(), exchangeOf),
	}
	if wire != nil {
		model.Temperature = wire.Temperature
	}
	if prices := m.GetPrices(); prices != nil {
		model.Prices = &Prices{Input: prices.GetInput(), Output: prices.GetOutput(), CachedInput: prices.CachedInput}
	}
	return model
}

func taskOf(t *pb.Task) Task {
	return Task{
		ID: t.GetId(), Question: t.GetQuestion(), Paraphrases: t.GetParaphrases(), Hints: t.GetHints(),
		References: t.GetReferences(), Chart: t.GetChart(), Ordered: t.GetOrdered(), Tolerance: t.Tolerance,
		Tags:     t.GetTags(),
		Database: t.GetDatabase().GetName(), Twins: each(t.GetTwins(), (*pb.Database).GetName),
		Expected: table.JSON(t.GetExpected()),
	}
}
