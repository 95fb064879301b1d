package endpoints

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// A Dialect is one way of writing requests. The probe changes it until the server takes it.
type Dialect struct {
	Preset             *preset
	CapField, JSONMode string
	OmitTemperature    bool
	// Thinking is what the user asked for, and switchesGivenUp counts the ways to ask for it that did not work.
	Thinking    string
	SwitchIndex int
}

// FirstDialect returns how requests to a kind of server are written before a probe has corrected anything.
func (p Provider) FirstDialect(kind *preset, thinking string) Dialect {
	return Dialect{
		Preset: kind, CapField: cmp.Or(p.CapField, kind.capField), JSONMode: cmp.Or(p.JSONMode, kind.jsonMode),
		OmitTemperature: p.OmitTemperature, Thinking: thinking,
	}
}

func (p Provider) Wire(d Dialect) *pb.Wire {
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

// Recognised returns the dialect for the self-hosted server that a reply gives away, if it was not known before.
func (d Dialect) Recognised(reply gjson.Result) Dialect {
	if d.Preset.Known() {
		return d
	}
	kind := findPreset(func(p *preset) bool {
		sign := reply.Get(p.signaturePath)
		return p.signaturePath != "" && sign.Exists() && strings.HasPrefix(sign.Str, p.signature)
	})
	if kind.Known() {
		d.Preset, d.SwitchIndex = kind, 0
	}
	return d
}

func PinUpstream(wire *pb.Wire, name string) {
	wire.Upstream = name
	wire.ExtraBody = mergeObjects(wire.GetExtraBody(),
		fmt.Sprintf(`{"provider":{"order":[%s],"allow_fallbacks":false}}`, gjson.AppendJSONString(nil, name)))
}
