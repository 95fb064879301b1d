package plan

import (
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// A model that thinks gets thinkingHeadroom times what it took for an easy question, within these bounds.
	leastThinkingCap, mostThinkingCap = 8000, 64_000
	thinkingHeadroom                  = 4
	// easyPromptBytes is about the least that a role is sent.
	easyPromptBytes = 1200
)

// easyQuestion returns the most that the models took over the probe's easy question, and the one that wrote most.
// It returns nils if none thinks.
func easyQuestion(models []*pb.Model) (most *pb.Thinking, longest *pb.Model) {
	for _, model := range models {
		easy := model.GetWire().GetEasyQuestion()
		if easy == nil && model.GetWire().GetThinking() != "on" {
			continue
		}
		if most == nil || easy.GetOutputTokens() > most.GetOutputTokens() {
			longest = model
		}
		most = &pb.Thinking{
			OutputTokens: max(most.GetOutputTokens(), easy.GetOutputTokens()),
			WorkingNanos: max(most.GetWorkingNanos(), easy.GetWorkingNanos()), CutOff: most.GetCutOff() || easy.GetCutOff(),
		}
	}
	return most, longest
}

// Thinks reports whether any of the probed models thinks before it answers.
func Thinks(models []*pb.Model) bool {
	easy, _ := easyQuestion(models)
	return easy != nil
}

// ThinkingCap returns the output cap that the probed models call for: 0 if none thinks, or if a cap was typed.
// It leaves room for a prompt in each server's context, and for more calls in a typed limit on tokens.
func ThinkingCap(chosen *pb.Limits, models []*pb.Model) int32 {
	easy, _ := easyQuestion(models)
	if easy == nil || chosen.GetMaxOutputTokens() > 0 {
		return 0
	}
	want := min(max(leastThinkingCap, roundUp(thinkingHeadroom*easy.GetOutputTokens(), 1000)), mostThinkingCap)
	if tokens := chosen.GetMaxTokens(); tokens > 0 {
		want = min(want, tokens/2, max(tokens/4, 2*easy.GetOutputTokens()))
	}
	for _, model := range models {
		if context := model.GetWire().GetContextTokens(); context > 0 {
			want = min(want, int64(context)/2)
		}
	}
	return int32(want)
}

// CheckThinking refuses a variant's limits if the probed models could not answer even an easy question under them,
// and warns of a cap that a harder one may not fit.
func CheckThinking(variant *pb.Variant, models []*pb.Model) (warnings []string, err error) {
	easy, model := easyQuestion(models)
	chosen, limits, used := variant.GetChosenLimits(), variant.GetLimits(), easy.GetOutputTokens()
	if easy == nil || !variant.GetCallsModel() {
		return nil, nil
	}
	refuse := func(remedy, format string, args ...any) ([]string, error) {
		return nil, usererr.New("model %s thinks, and %s: %s",
			model.GetName(), fmt.Sprintf(format, args...), OrNoThinking(remedy, model))
	}
	if easy.GetCutOff() {
		remedy := "give the server a larger context"
		if chosen.GetMaxOutputTokens() > 0 {
			remedy = "raise --max-output-tokens or leave it out"
		} else if chosen.GetMaxTokens() > 0 {
			remedy = "raise --max-tokens or leave it out"
		}
		return refuse(remedy, "could not answer an easy question in %d output tokens", limits.GetMaxOutputTokens())
	}
	// A query and a report take two calls, and a team takes one for each role.
	calls := int64(max(2, len(variant.GetRoles())))
	switch took := time.Duration(easy.GetWorkingNanos()); {
	case (calls-1)*used+agent.ReserveTokens(limits, easyPromptBytes, limits.GetMaxOutputTokens()) > limits.GetMaxTokens():
		return refuse("raise --max-tokens or leave it out",
			"took %d tokens for an easy question, so the %d calls of %s cannot fit %d",
			used, calls, variant.GetBaseName(), limits.GetMaxTokens())
	case time.Duration(calls)*took > limits.MaxWorking():
		return refuse("raise --max-seconds or leave it out",
			"took %s for an easy question, so the %d calls of %s cannot fit %s",
			took.Round(time.Millisecond), calls, variant.GetBaseName(), limits.MaxWorking())
	}
	if 2*used > int64(limits.GetMaxOutputTokens()) {
		warnings = append(warnings,
			fmt.Sprintf("model %s thinks, and took %d of the cap's %d output tokens for an easy question; %s",
				model.GetName(), used, limits.GetMaxOutputTokens(), OrNoThinking("raise --max-output-tokens", model)))
	}
	return warnings, nil
}

// OrNoThinking adds to a remedy the advice to turn a model's thinking off, unless that has been tried.
func OrNoThinking(remedy string, model *pb.Model) string {
	if model.GetWire().GetThinking() == "off" {
		return remedy
	}
	return remedy + ", or try --thinking off"
}
