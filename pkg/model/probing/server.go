package probing

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/redact"
	"github.com/masbench/masbench/proto/pb"
)

// describeServer records the server's context window and how many calls it works on at once, where it states them.
func (p *prober) describeServer(ctx context.Context, wire *pb.Wire) {
	preset := endpoints.PresetNamed(wire.GetPreset())
	if preset.StatusPage != "" {
		page := p.Page(ctx, preset.StatusPage, true)
		figure := func(path, model string) int32 {
			path = strings.ReplaceAll(path, "%q", fmt.Sprintf("%q", model))
			return int32(min(max(page.Get(path).Int(), 0), math.MaxInt32))
		}
		name := p.model.GetName()
		wire.ContextTokens = cmp.Or(figure(preset.ContextPath, name), figure(preset.ContextPath, name+":latest"))
		wire.ParallelCalls = figure(preset.SlotsPath, name)
	}
	concurrencyChosen := p.model.GetWire().GetParallelCalls() > 0
	if limit := wire.GetParallelCalls(); limit > 0 && !concurrencyChosen {
		p.warn("calls at once are limited to %d, as many as the server works on; --concurrency overrides that", limit)
	}
}

// warnOfServer warns if the server reports no usage, serves another model, or has a small context.
func (p *prober) warnOfServer(wire *pb.Wire, got answer) {
	if got.Usage.GetIncomplete() && !got.Withheld {
		p.warn("the server reports no token usage, so tokens and cost are unknown, and --max-tokens is kept by estimates")
	}
	served, asked := strings.ToLower(got.Body.Get("model").Str), strings.ToLower(p.model.GetName())
	if endpoints.PresetNamed(wire.GetPreset()).SelfHosted && !strings.Contains(served, asked) &&
		!strings.Contains(asked, served) {
		p.warn("the server answers with the model %s, whatever name is asked for",
			redact.Shorten(served, redact.MaxQuoteBytes))
	}
	const smallPrompt = 1000
	if window := int(wire.GetContextTokens()); window > 0 && window < p.maxOutputTokens+smallPrompt {
		p.warn("the server's context holds only %d tokens, for a prompt and up to %d of output; start it with a larger one",
			window, p.maxOutputTokens)
	}
}
