package endpoints

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// A Dialect is one way of writing requests to a provider. Its methods return changed copies, for a probe to try.
// They never change what the provider's settings fix. Dialects can be compared with ==.
type Dialect struct {
	Preset             *Preset
	CapField, JSONMode string
	OmitTemperature    bool
	// Thinking is ThinkingOn, ThinkingOff, or "" for the model's default.
	Thinking string
	// SwitchIndex selects among the preset's switches for Thinking. Past the last, none is sent.
	SwitchIndex int

	provider *Provider
}

// DefaultDialect returns the dialect of the provider's preset and settings. thinking, if set, replaces the provider's.
func (p Provider) DefaultDialect(thinking string) Dialect {
	preset := PresetNamed(p.Preset)
	return Dialect{
		Preset: preset, CapField: cmp.Or(p.CapField, preset.capField), JSONMode: cmp.Or(p.JSONMode, preset.jsonMode),
		OmitTemperature: p.OmitTemperature, Thinking: cmp.Or(thinking, p.Thinking), provider: &p,
	}
}

// Wire returns the dialect in the form that a run stores.
func (d Dialect) Wire() *pb.Wire {
	p := d.provider
	wire := &pb.Wire{
		Preset: d.Preset.name, EndpointHost: p.Host(), CapField: d.CapField, JsonMode: d.JSONMode,
		OmitTemperature: d.OmitTemperature, Temperature: p.Temperature, Thinking: d.Thinking,
		ExtraBody: mergeObjects(d.Preset.body, d.Switch().Body, p.ExtraBody), ReportsCost: d.Preset.costInUSD,
	}
	if d.Preset.Routes && p.Upstream != "" {
		PinUpstream(wire, p.Upstream)
	}
	return wire
}

// WeakerJSON steps down from ModeSchema to ModeObject, and from there to ModeNone.
func (d Dialect) WeakerJSON() Dialect {
	weaker := ModeNone
	if d.JSONMode == ModeSchema {
		weaker = ModeObject
	}
	d.JSONMode = cmp.Or(d.provider.JSONMode, weaker)
	return d
}

// WithoutTemperature sends no temperature.
func (d Dialect) WithoutTemperature() Dialect {
	d.OmitTemperature = d.provider.Temperature == nil
	return d
}

// OtherCapField sends the output cap under its other name.
func (d Dialect) OtherCapField() Dialect {
	other := CapMaxTokens
	if d.CapField == CapMaxTokens {
		other = CapMaxCompletionTokens
	}
	d.CapField = cmp.Or(d.provider.CapField, other)
	return d
}

// Recognised gives a dialect with no preset that of the self-hosted server, if any, whose signature is in the reply.
func (d Dialect) Recognised(reply gjson.Result) Dialect {
	if d.Preset.Known() {
		return d
	}
	preset := findPreset(func(p *Preset) bool {
		value := reply.Get(p.signaturePath)
		return p.signaturePath != "" && value.Exists() && strings.HasPrefix(value.Str, p.signature)
	})
	if preset.Known() {
		d.Preset, d.SwitchIndex = preset, 0
	}
	return d
}

// PinUpstream makes a router send every call to the named host, with no fallback.
func PinUpstream(wire *pb.Wire, name string) {
	wire.Upstream = name
	wire.ExtraBody = mergeObjects(wire.GetExtraBody(),
		fmt.Sprintf(`{"provider":{"order":[%s],"allow_fallbacks":false}}`, gjson.AppendJSONString(nil, name)))
}

// mergeObjects merges JSON objects recursively; later ones win. Empty ones are skipped, and null removes a member.
func mergeObjects(objects ...string) string {
	merged := map[string]json.RawMessage{}
	for _, object := range objects {
		var members map[string]json.RawMessage
		if json.Unmarshal([]byte(object), &members) != nil {
			continue
		}
		for name, value := range members {
			if value[0] == '{' {
				value = json.RawMessage(cmp.Or(mergeObjects(string(merged[name]), string(value)), "{}"))
			}
			merged[name] = value
		}
	}
	maps.DeleteFunc(merged, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if len(merged) == 0 {
		return ""
	}
	text, _ := json.Marshal(merged) // every value came from a decoder
	return string(text)
}
