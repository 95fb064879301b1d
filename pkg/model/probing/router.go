package probing

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/redact"
	"github.com/masbench/masbench/proto/pb"
)

// upstreams are the hosts that a router lists for a model. They differ in quantization, speed and price,
// so a run keeps to one of them.
type upstreams []gjson.Result

func (p *prober) listUpstreams(ctx context.Context) upstreams {
	author, name, ok := strings.Cut(p.model.GetName(), "/")
	if !ok || !endpoints.PresetNamed(p.provider.Preset).Routes {
		return nil
	}
	path := "models/" + url.PathEscape(author) + "/" + url.PathEscape(name) + "/endpoints"
	listed := p.Page(ctx, path, false).Get("data.endpoints").Array()
	if p.provider.Upstream != "" {
		return upstreams(listed).named(p.provider.Upstream).preferTier(p.askedTier())
	}
	return listed
}

// tiers maps the last part of a host's tag, or a request's service_tier, to a tier other than the standard one.
var tiers = map[string]string{
	"flex": "flex", "ultrafast": "ultrafast",
	"priority": "priority", "fast": "priority", "turbo": "priority", "highspeed": "priority", "prime": "priority",
}

func tierOf(tag string) string { return tiers[strings.ToLower(tag[strings.LastIndex(tag, "/")+1:])] }

// askedTier returns the tier that the provider's settings name, or "" for the standard one.
func (p *prober) askedTier() string {
	return cmp.Or(tierOf(p.provider.Upstream), tiers[gjson.Get(p.provider.ExtraBody, "service_tier").Str])
}

// preferTier keeps the hosts of one tier, if there are any. A vendor lists its slow and its costly tier under one name.
func (u upstreams) preferTier(tier string) upstreams {
	if kept := u.where(func(host gjson.Result) bool { return tierOf(host.Get("tag").Str) == tier }); len(kept) > 0 {
		return kept
	}
	return u
}

func (u upstreams) where(keep func(host gjson.Result) bool) upstreams {
	return slices.DeleteFunc(slices.Clone(u), func(host gjson.Result) bool { return !keep(host) })
}

// named keeps the hosts with a name ("DeepInfra"), a slug ("deepinfra") or a whole tag ("deepinfra/fp8").
// A host whose whole tag is the name stands first.
func (u upstreams) named(name string) upstreams {
	exact := u.where(func(host gjson.Result) bool { return strings.EqualFold(host.Get("tag").Str, name) })
	return append(exact, u.where(func(host gjson.Result) bool {
		return strings.EqualFold(host.Get("provider_name").Str, name) || strings.HasPrefix(host.Get("tag").Str, name+"/")
	})...)
}

// supporting keeps the hosts that support a parameter, or that list none.
func (u upstreams) supporting(parameter string) upstreams {
	return u.where(func(host gjson.Result) bool {
		taken := host.Get("supported_parameters")
		return !taken.IsArray() || taken.Get(fmt.Sprintf("#(==%q)", parameter)).Exists()
	})
}

// modeParameter is a router's name for support of each JSON mode.
var modeParameter = map[string]string{
	endpoints.ModeSchema: "structured_outputs", endpoints.ModeObject: "response_format",
}

// narrow removes from a dialect what no host supports, because the router's own refusal does not say what that is.
func (u upstreams) narrow(d endpoints.Dialect) endpoints.Dialect {
	if len(u) == 0 {
		return d
	}
	for range 2 {
		if d.JSONMode != endpoints.ModeNone && len(u.supporting(modeParameter[d.JSONMode])) == 0 {
			d = d.WeakerJSON()
		}
	}
	if len(u.supporting("temperature")) == 0 {
		d = d.WithoutTemperature()
	}
	if len(u.supporting("reasoning")) == 0 {
		d = d.WithoutSwitch()
	}
	return d
}

// pin keeps the run on the host that answered the probe, unless the user chose one, and records its listed prices.
func (p *prober) pin(hosts upstreams, wire *pb.Wire, got answer) {
	if !endpoints.PresetNamed(wire.GetPreset()).Routes {
		return
	}
	name := cmp.Or(wire.GetUpstream(),
		redact.Line(redact.Shorten(got.Body.Get("provider").Str, redact.MaxQuoteBytes), p.provider.Secrets()))
	if name == "" {
		p.warn("the router did not say which host answered, so calls may go to different ones; " +
			"set upstream for this provider")
		return
	}
	hosts = hosts.named(name)
	if parameter := modeParameter[wire.GetJsonMode()]; parameter != "" {
		hosts = hosts.supporting(parameter)
	}
	if !wire.GetOmitTemperature() {
		hosts = hosts.supporting("temperature")
	}
	if hosts = hosts.preferTier(p.askedTier()); len(hosts) > 0 {
		name = cmp.Or(redact.Line(hosts[0].Get("tag").Str, nil), name)
		wire.ListedPrices = listedPrices(hosts[0].Get("pricing"))
	}
	if name != p.provider.Upstream {
		p.warn("every call goes to the router's host %s; set upstream to that to get the same host in other runs", name)
	}
	endpoints.PinUpstream(wire, name)
}

// listedPrices reads prices given in dollars a token.
func listedPrices(pricing gjson.Result) *pb.Prices {
	input, hasInput := chat.ParseMoney(pricing.Get("prompt"))
	output, hasOutput := chat.ParseMoney(pricing.Get("completion"))
	if !hasInput || !hasOutput {
		return nil
	}
	prices := &pb.Prices{Input: input * 1e6, Output: output * 1e6}
	if cached, ok := chat.ParseMoney(pricing.Get("input_cache_read")); ok {
		prices.CachedInput = new(cached * 1e6)
	}
	return prices
}
