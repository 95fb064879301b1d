package experiment

import (
	"cmp"
	"context"
	"slices"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/report/figure"
)

// withoutModel lets a run that names no model go ahead, if it has outside agents or files of answers and the demo
// cannot stand in. The run is then live, and its optional variants that need a model are left out.
func (c *Client) withoutModel(ctx context.Context, p *Plan) {
	demo := p.Run.GetBackend() == BackendDemo
	if demo && c.demoKnows(p) || slices.ContainsFunc(p.spec.Models, func(m Model) bool { return m.Name != "" }) {
		return
	}
	var kept []Variant
	var leftOut []string
	for _, v := range p.spec.Variants {
		design, err := c.designOf(ctx, v)
		if err != nil {
			return // addVariants reports it.
		}
		needsOne := !c.isUsersOwn(v) && slices.ContainsFunc(design.Roles, (*agent.Role).UsesModel)
		// The demo would have stood in for a variant's own model, so that model must not be called.
		if v.NamesModel() && demo || !v.NamesModel() && needsOne {
			leftOut = append(leftOut, cmp.Or(v.Name, v.Design))
		} else {
			kept = append(kept, v)
		}
	}
	if !slices.ContainsFunc(kept, c.isUsersOwn) || len(leftOut) > 0 && !p.spec.OptionalVariants {
		return
	}
	p.spec.Variants, p.spec.Backend, p.Run.Backend = kept, BackendLive, BackendLive
	if len(leftOut) > 0 {
		p.Run.Notes = append(p.Run.Notes, "No model is named, so the variants that need one are left out: "+
			figure.List(leftOut)+". Add --model NAME to compare with them.")
	}
}

// isUsersOwn reports whether a variant is an outside agent or a file of answers.
func (c *Client) isUsersOwn(v Variant) bool {
	return !slices.Contains(c.config.Services.DesignNames(), v.Design)
}
