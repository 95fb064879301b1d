package experiment

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/masbench/masbench/pkg/database/catalog"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// The backends of a run.
const (
	// BackendDemo has a script answer in place of every model. It is free, and knows only the sales suite.
	BackendDemo = "demo"
	// BackendLive calls models.
	BackendLive = "live"
)

// Spec describes an experiment. Paths are relative to the working folder.
type Spec struct {
	// Suite is a built-in suite's name or a file. The default is sales.
	Suite string
	// Tasks keeps only these tasks: ids, ranges such as 1-60, or tag:NAME.
	Tasks        []string
	NoParaphrase bool
	// Setup names scripts or dumps to load into masbench's own PostgreSQL.
	Setup []string
	// Rules names files of business rules that every variant is given.
	Rules []string
	// Tables has patterns for the tables that agents are shown. NoExamples hides example values from them.
	Tables     []string
	NoExamples bool

	// Variants are compared with each other. Client.Variants finds them by name.
	Variants []Variant
	// OptionalVariants leaves out those that need a model if none is named, so that outside agents and files of answers
	// can run without one.
	OptionalVariants bool
	// Backend is by default live if Models or a variant names a model, and otherwise the demo.
	Backend string
	// Models serve each role that its variant gives no model. With several, such a variant runs once with each.
	Models []Model
	// Prompts has a file for each prompt to replace, by the prompt's name, in variants that do not replace it.
	Prompts map[string]string
	// Limits are for variants that do not set their own. One that neither sets is fitted to the suite and the models.
	Limits *pb.Limits

	// Repeats is how often each question is asked; 0 means once. Seed fixes the order of trials.
	Repeats int32
	Seed    int64
	Pace

	// Label is the user's own name for the run, of at most 200 characters.
	Label string
	// Reuse names a stored run, as for Client.Find. Its trials are taken wherever variant and task are unchanged.
	Reuse string
}

// Variant is a design with its models, prompts, rules and limits, under a name. Only Design is required.
type Variant = config.Variant

// Role gives one role of a variant its own model or prompt.
type Role = config.Role

// Model names a model. One with no name only gives its provider and thinking to the models that variants name.
type Model struct {
	Name string
	// Provider is a preset or a provider of masbench.yaml. By default the endpoint decides.
	Provider string
	// Thinking is "on", "off" or empty for the model's default.
	Thinking string
	// Prices replaces those of masbench.yaml.
	Prices *pb.Prices
}

// Pace bounds a whole run. A zero field sets no bound.
type Pace struct {
	// Concurrency is the number of trials in flight. By default the scheduler finds what the provider can take.
	Concurrency int32
	// The run pauses before it passes MaxTokens or MaxUSD.
	MaxTokens int64
	MaxUSD    float64
}

// apply sets on a run each bound that is given.
func (p Pace) apply(run *pb.Run) {
	run.Concurrency = cmp.Or(p.Concurrency, run.GetConcurrency())
	run.Cap = &pb.Amount{
		Tokens: cmp.Or(p.MaxTokens, run.GetCap().GetTokens()), Usd: cmp.Or(p.MaxUSD, run.GetCap().GetUsd()),
	}
}

func (s Spec) validate() error {
	if backend := s.backend(); backend != BackendDemo && backend != BackendLive {
		return usererr.New("the backend must be demo or live, not %q", backend)
	}
	for i, model := range s.Models {
		if slices.ContainsFunc(s.Models[:i], func(earlier Model) bool { return earlier.Name == model.Name }) {
			return usererr.New("--model names %q twice", model.Name)
		}
	}
	return nil
}

func (s Spec) backend() string {
	named := slices.ContainsFunc(s.Models, func(m Model) bool { return m.Name != "" })
	if s.Backend == "" && (named || slices.ContainsFunc(s.Variants, Variant.NamesModel)) {
		return BackendLive
	}
	return cmp.Or(s.Backend, BackendDemo)
}

// loadSuite reads a suite. With useURL, the user's database takes the place of the suite's own data.
// With an error it may return a suite too, as suite.Load does.
func loadSuite(name string, options suite.Options, useURL bool) (*suite.Suite, error) {
	s, err := suite.Load(cmp.Or(name, "sales"), options)
	if s != nil {
		err = usererr.Join(err, s.ApplyReview())
	}
	if s != nil && useURL {
		if conflict := dropSetup(s, options); conflict != nil {
			return nil, usererr.Join(err, conflict)
		}
	}
	return s, err
}

// dropSetup makes a suite's tasks read the user's database. Twins that have a script keep it.
func dropSetup(s *suite.Suite, options suite.Options) error {
	switch {
	case s.BuiltIn:
		return usererr.New("--database: the built-in suite %s brings its own data; name your questions with --suite FILE",
			s.Name)
	case len(options.Setup) > 0:
		return usererr.New("--database and --setup both say where the data is: give one of them")
	}
	for _, task := range s.Tasks {
		delete(s.Setup, task.DB)
	}
	return nil
}

func (s Spec) suiteOptions() suite.Options { return suite.Options{Rules: s.Rules, Setup: s.Setup} }

// schemaOptions says what agents are told of a database. Examples are off if the spec or the suite says so.
func (s Spec) schemaOptions(of *suite.Suite) catalog.Options {
	options := catalog.Options{Tables: of.Tables, NoExamples: s.NoExamples || of.NoExamples}
	if len(s.Tables) > 0 {
		options.Tables = s.Tables
	}
	return options
}

// Absolute returns a path that still holds in another working folder. An empty one stays empty.
func Absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}
