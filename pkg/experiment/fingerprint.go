package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

// roleSettings has what the workers of each role say of their settings, for each provider that they call.
type roleSettings map[roleAndProvider]map[string]string

type roleAndProvider struct{ role, provider string }

// localSettings returns what the workers of an embedded run would say.
func (c *Client) localSettings(run *pb.Run) roleSettings {
	local := roleSettings{}
	for _, name := range run.Roles() {
		for _, provider := range providersOf(run, name) {
			settings := map[string]string{}
			if role := c.config.Services.role(name); role != nil && role.Code != nil {
				settings[service.SettingCode] = role.Code()
			}
			if here, err := endpoints.Locate(provider, c.endpoints()); err == nil && provider != worker.DemoProvider {
				settings[service.SettingEndpoint] = here.Fingerprint()
			}
			local[roleAndProvider{name, provider}] = settings
		}
	}
	return local
}

// fingerprint hashes all that could change a probed variant's replies under some limits, but for the task and its
// brief. Names and prices cannot. It returns "" if the code of a role is unknown, as an outside agent's is.
func (p *Plan) fingerprint(variant *pb.Variant, limits *pb.Limits) string {
	if variant.FromFile() {
		return ""
	}
	sum := sha256.New()
	add := func(message proto.Message, texts ...string) {
		encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(message) // It has been validated.
		fmt.Fprintf(sum, "%q %q\n", encoded, texts)
	}
	limits = proto.CloneOf(limits)
	limits.ReserveBytes = new(limits.GetReserveBytes())
	add(&pb.Variant{
		Roles: variant.GetRoles(), Options: variant.GetOptions(), PromptHashes: variant.GetPromptHashes(), Limits: limits,
	}, p.rules[variant.GetBaseName()])
	if !variant.GetCallsModel() {
		add(&pb.Run{Templates: p.Run.GetTemplates()})
	}
	for _, role := range variant.GetRoles() {
		model, provider := p.Run.ModelFor(variant, role), worker.DemoProvider
		if model != nil {
			provider = model.GetProvider()
			add(asCalled(model))
		}
		settings := p.workers[roleAndProvider{role, provider}]
		if settings[service.SettingCode] == "" {
			return ""
		}
		add(nil, settings[service.SettingCode], settings[service.SettingEndpoint])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// asCalled returns a model without what merely describes it: its prices, and what the probe measured.
func asCalled(model *pb.Model) *pb.Model {
	wire := proto.CloneOf(model.GetWire())
	wire.Probe, wire.Warnings, wire.EasyQuestion, wire.ParallelCalls = nil, nil, nil, 0
	wire.ListedPrices, wire.ReportsCost = nil, false
	wire.EndpointHost = "" // The workers' endpoint is part of the fingerprint, and the demo's port means nothing.
	return &pb.Model{Name: model.GetName(), Temperature: model.Temperature, Wire: wire}
}

// prompted is what a variant is told of one question. Trials of equal variants that were told the same are
// interchangeable, whatever their tasks' ids and references.
type prompted struct {
	question, hints, clarification string
	conversation, brief            [sha256.Size]byte
}

// promptedIn returns a function that says what a planned trial of a run is told.
func promptedIn(setup store.Setup) func(store.Planned) prompted {
	// A design that calls no model reads no rules.
	var withRules, without [][sha256.Size]byte
	for _, brief := range setup.Briefs {
		// The name of one of masbench's own databases holds a hash of its content.
		database := brief.GetDatabase().GetName()
		if !brief.GetDatabase().GetOwn() {
			database += " at " + setup.Run.GetDatabaseFingerprint()
		}
		withRules = append(withRules, sha256.Sum256([]byte(database+"\n"+brief.Text())))
		without = append(without, sha256.Sum256([]byte(database+"\n"+brief.GetSchema())))
	}
	return func(trial store.Planned) prompted {
		task, variant, briefs := setup.Tasks[trial.Task], setup.Run.GetVariants()[trial.Variant], withRules
		if !variant.GetCallsModel() {
			briefs = without
		}
		return prompted{
			task.Wording(trial.Paraphrase), task.GetHints(), task.GetClarification(),
			sha256.Sum256([]byte(pb.ConversationText(task.GetConversation()))), briefs[variant.GetFirstBrief()+task.GetBrief()],
		}
	}
}
