package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// describeReuse says how many trials a plan takes from the earlier run, and why it takes no more.
func (p *Plan) describeReuse(r *reuse) []string {
	var taken int64
	var reasons []string
	names := map[string][]string{}
	for i, variant := range p.Run.GetVariants() {
		if taken += p.reused[i]; !variant.FromFile() && p.reused[i] < plan.TrialsPerVariant(p.Run, p.Tasks) {
			reason := p.whyNotReused(r, int32(i))
			reasons, names[reason] = appendNew(reasons, reason), append(names[reason], variant.GetName())
		}
	}
	lines := []string{fmt.Sprintf("%s of %s are taken from run %s, and graded afresh.",
		textfmt.Count(taken), textfmt.Plural(p.Ceiling().Trials, "trial"), p.Run.GetReuseOf())}
	for _, reason := range reasons {
		lines = append(lines, "To be run, of "+strings.Join(names[reason], ", ")+": "+reason+".")
	}
	return lines
}

func (p *Plan) whyNotReused(r *reuse, index int32) string {
	earlier, variant := r.from.Run, p.Run.GetVariants()[index]
	if isOutside(variant) {
		return "all, since masbench cannot tell if an outside agent has changed"
	}
	if slices.Contains(slices.Collect(maps.Values(r.variants)), index) {
		if was := earlier.GetDatabaseFingerprint(); was != p.Run.GetDatabaseFingerprint() {
			return "those on your database, since DATABASE_URL names another server or database"
		}
		return "those that the run did not finish, or whose question, conversation, hints, rules, schema or data have changed"
	}
	at := slices.IndexFunc(earlier.GetVariants(), func(old *pb.Variant) bool {
		return old.GetBaseName() == variant.GetBaseName() && old.GetModelName() == variant.GetModelName()
	})
	if at < 0 {
		return "all, since the run has no such variant on the same model"
	}
	switch old := earlier.GetVariants()[at]; {
	case old.GetFingerprint() == "":
		return "all, since the run was made by a masbench that could not reuse trials"
	case !maps.Equal(old.GetPromptHashes(), variant.GetPromptHashes()):
		return "all, since a prompt has changed"
	case old.GetLimits().GetMaxOutputTokens() != variant.GetLimits().GetMaxOutputTokens():
		return fmt.Sprintf("all, since the output cap is %d and was %d (a model that thinks raises it for each --model)",
			variant.GetLimits().GetMaxOutputTokens(), old.GetLimits().GetMaxOutputTokens())
	case !proto.Equal(withFitted(variant, old, keepOld), old.GetLimits()):
		return "all, since a limit has changed"
	case earlier.GetMasbenchVersion() != p.Run.GetMasbenchVersion():
		return "all, since the run was made by masbench " + earlier.GetMasbenchVersion() + ", whose code may differ"
	}
	return "all, since its design, its own rules, or a model's endpoint or settings have changed"
}
