package export

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// Run is what it takes to reproduce a run.
type Run struct {
	Created time.Time `json:"created"`
	// The user's own name for the run.
	Label string `json:"label,omitempty"`
	// demo or live.
	Backend   string `json:"backend"`
	Suite     string `json:"suite"`
	SuiteHash string `json:"suite_hash"`
	// Each name that --variant chose, once, however many models it ran with.
	Variants []BaseVariant `json:"variants"`
	// Each variant that the figures name, with its own models, prompts and limits.
	Setups []VariantSetup `json:"variant_setups"`
	// Every model that a variant calls. One name may occur more than once, with other settings.
	Models []Model `json:"models"`
	// Where variants differ in a limit, this has the highest.
	Limits Limits `json:"limits"`
	// It fixes the order of the trials, not a model's replies.
	Seed    int64 `json:"seed"`
	Repeats int32 `json:"repeats"`
	// The most trials in flight. Absent when the scheduler chose.
	Concurrency int32 `json:"concurrency,omitempty"`
	// The cap on the whole run's tokens.
	CapTokens int64 `json:"cap_tokens,omitempty"`
	// The cap on the whole run's cost.
	CapUSD float64 `json:"cap_usd,omitempty"`
	// The SHA-256 of each prompt in use, by name. A prompt in which variants differ is left out.
	PromptHashes map[string]string `json:"prompt_hashes,omitempty"`
	// The prompts that the user replaced, by name. A prompt in which variants differ is left out.
	Prompts         map[string]string `json:"prompts,omitempty"`
	MasbenchVersion string            `json:"masbench_version"`
	PostgresVersion string            `json:"postgres_version"`
	// It identifies the user's database without its address or password.
	DatabaseFingerprint string `json:"database_fingerprint,omitempty"`
	// The run whose trials this one grades again.
	RegradeOf string `json:"regrade_of,omitempty"`
	// The run that --reuse named.
	ReuseOf string `json:"reuse_of,omitempty"`
}

// BaseVariant is a variant under the name that --variant chose.
type BaseVariant struct {
	Name       string            `json:"name"`
	Roles      []string          `json:"roles,omitempty"`
	CallsModel bool              `json:"calls_model"`
	Options    map[string]string `json:"options,omitempty"`
}

// VariantSetup is a design with its models, prompts and limits.
type VariantSetup struct {
	analysis.Identity
	// What it is and what sets it apart, in words.
	Description string `json:"description"`
	// A built-in design, or the name of an outside agent.
	Design string `json:"design"`
	// For each role, an index into the run's models.
	Models map[string]int32 `json:"models,omitempty"`
	Limits Limits           `json:"limits"`
	// The SHA-256 of each prompt in use, by name.
	PromptHashes map[string]string `json:"prompt_hashes,omitempty"`
	// The prompts that the user replaced, by name.
	Prompts map[string]string `json:"prompts,omitempty"`
	// The file that each was read from, where that is known.
	PromptFiles map[string]string `json:"prompt_files,omitempty"`
	// The files of the rules that it has on top of the run's.
	RulesFiles []string `json:"rules_files,omitempty"`
	// A hash of all that could change a reply, apart from the task and its brief. Absent where it is not known.
	Fingerprint string `json:"fingerprint,omitempty"`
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
	// answer; decline, if the data has no answer, and the task no reference; or clarify, if it has several readings.
	Expect string `json:"expect,omitempty"`
	// What the user replies to an agent that asks what is meant.
	Clarification string `json:"clarification,omitempty"`
	// The id of the task that this one follows up.
	Follows string `json:"follows,omitempty"`
	// The id of its conversation's first task, or else its own. Tasks that share it count as one in the statistics.
	Cluster string `json:"cluster,omitempty"`
}

// Brief is what variants were told about one database. Those of variants with rules of their own come last.
type Brief struct {
	Database string `json:"database"`
	// The schema and the rules, exactly as they opened a message that is marked after_brief.
	Text string `json:"text"`
}

func runOf(run *pb.Run) Run {
	out := Run{
		Created: moment(run.GetCreatedUnixNanos()), Label: run.GetLabel(), Backend: run.GetBackend(),
		Suite: run.GetSuite(), SuiteHash: run.GetSuiteHash(), Models: each(run.GetModels(), modelOf),
		Seed: run.GetSeed(), Repeats: run.GetRepeats(), Concurrency: run.GetConcurrency(),
		CapTokens: run.GetCap().GetTokens(), CapUSD: run.GetCap().GetUsd(),
		PromptHashes: map[string]string{}, Prompts: map[string]string{},
		MasbenchVersion: run.GetMasbenchVersion(), PostgresVersion: run.GetPostgresVersion(),
		DatabaseFingerprint: run.GetDatabaseFingerprint(), RegradeOf: run.GetRegradeOf(), ReuseOf: run.GetReuseOf(),
	}
	out.Variants = slices.CompactFunc(each(run.GetVariants(), func(v *pb.Variant) BaseVariant {
		return BaseVariant{v.GetBaseName(), append([]string{}, v.GetRoles()...), v.GetCallsModel(), v.GetOptions()}
	}), func(a, b BaseVariant) bool { return a.Name == b.Name })
	out.Setups = each(run.GetVariants(), func(v *pb.Variant) VariantSetup {
		return VariantSetup{
			Identity: analysis.IdentityOf(v), Description: analysis.Description(run, v), Design: v.GetDesign(),
			Models: v.GetModels(), Limits: highestLimits(v), PromptHashes: v.GetPromptHashes(), Prompts: v.GetPrompts(),
			PromptFiles: v.GetPromptFiles(), RulesFiles: v.GetRulesFiles(), Fingerprint: v.GetFingerprint(),
		}
	})
	out.Limits = highestLimits(run.GetVariants()...)
	for _, v := range run.GetVariants() {
		maps.Copy(out.PromptHashes, v.GetPromptHashes())
		maps.Copy(out.Prompts, v.GetPrompts())
	}
	for _, v := range run.GetVariants() {
		for name, hash := range v.GetPromptHashes() {
			if hash != out.PromptHashes[name] {
				delete(out.PromptHashes, name)
				delete(out.Prompts, name)
			}
		}
	}
	return out
}

func highestLimits(variants ...*pb.Variant) (l Limits) {
	for _, variant := range variants {
		own := variant.GetLimits()
		l = Limits{
			MaxCalls:          max(l.MaxCalls, own.GetMaxCalls()),
			MaxTokens:         max(l.MaxTokens, own.GetMaxTokens()),
			MaxOutputTokens:   max(l.MaxOutputTokens, own.GetMaxOutputTokens()),
			MaxSeconds:        max(l.MaxSeconds, seconds(own.GetMaxWorkingNanos())),
			MaxAttempts:       max(l.MaxAttempts, own.GetMaxAttempts()),
			SQLTimeoutSeconds: max(l.SQLTimeoutSeconds, seconds(own.GetSqlTimeoutNanos())),
			MaxRows:           max(l.MaxRows, own.GetMaxRows()),
			MaxResultBytes:    max(l.MaxResultBytes, own.GetMaxResultBytes()),
			ReserveBytes:      l.ReserveBytes || own.GetReserveBytes(),
			Retries:           max(l.Retries, own.GetRetries()),
		}
	}
	return l
}

func modelOf(m *pb.Model) Model {
	wire := m.GetWire()
	model := Model{
		Name: m.GetName(), Provider: m.GetProvider(), EndpointHost: wire.GetEndpointHost(), Upstream: wire.GetUpstream(),
		ReportsCost: wire.GetReportsCost(), Preset: wire.GetPreset(), CapField: wire.GetCapField(),
		JSONMode: wire.GetJsonMode(), Thinking: wire.GetThinking(), ExtraBody: wire.GetExtraBody(),
		OmitTemperature: wire.GetOmitTemperature(), Temperature: analysis.Temperature(m),
		ContextTokens: wire.GetContextTokens(), Warnings: wire.GetWarnings(), Probe: each(wire.GetProbe(), exchangeOf),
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
		Tags: t.GetTags(), Database: t.GetDatabase().GetName(), Twins: each(t.GetTwins(), (*pb.Database).GetName),
		Expected: table.JSON(t.GetExpected()), Expect: expectOf(t), Clarification: t.GetClarification(),
		Follows: t.GetFollows(), Cluster: clusterOf(t),
	}
}

func expectOf(t *pb.Task) string { return cmp.Or(t.GetExpect(), "answer") }

func clusterOf(t *pb.Task) string { return cmp.Or(t.GetConversationId(), t.GetId()) }
