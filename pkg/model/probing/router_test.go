package probing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
)

func TestTheStandardTierIsPinnedUnlessAnotherIsNamed(t *testing.T) {
	hosts := [][2]string{
		{"OpenAI", "openai/flex"}, {"OpenAI", "openai/fast"}, {"OpenAI", "openai"},
		{"Google", "google-vertex/global/flex"}, {"Google", "google-vertex/global/priority"},
		{"Google", "google-vertex/global"}, {"Azure", "azure/eu"}, {"Azure", "azure"}, {"Spare", "spare/flex"},
	}
	var listed []string
	prices := map[string]float64{}
	for i, host := range hosts {
		prices[host[1]] = float64(i+1) * 1e6
		listed = append(listed, fmt.Sprintf(`{"provider_name":%q,"tag":%q,"pricing":{"prompt":"%d","completion":"9"}}`,
			host[0], host[1], i+1))
	}
	for _, c := range []struct{ answers, upstream, extraBody, want string }{
		{"OpenAI", "", "", "openai"},
		{"OpenAI", "openai", "", "openai"},
		{"OpenAI", "OpenAI", "", "openai"},
		{"OpenAI", "openai/flex", "", "openai/flex"},
		{"OpenAI", "", `{"service_tier":"priority"}`, "openai/fast"},
		{"Google", "", "", "google-vertex/global"},
		{"Google", "google-vertex", "", "google-vertex/global"},
		{"Azure", "azure", "", "azure"},
		{"Spare", "", "", "spare/flex"},
	} {
		provider := endpoints.Provider{Preset: "openrouter", Upstream: c.upstream, ExtraBody: c.extraBody}
		wire := mustProbe(t, provider, func(r chattest.Request) chattest.Response {
			if strings.HasSuffix(r.Path, "/endpoints") {
				return chattest.Response{Body: `{"data":{"endpoints":[` + strings.Join(listed, ",") + `]}}`}
			}
			return chattest.With(chattest.OK, "provider", `"`+c.answers+`"`)
		})
		if order := gjson.Get(wire.GetExtraBody(), "provider.order").Raw; order != `["`+c.want+`"]` ||
			wire.GetListedPrices().GetInput() != prices[c.want] {
			t.Errorf("%+v: pinned to %s at %v", c, order, wire.GetListedPrices())
		}
		wantWarning(t, wire, when(c.upstream != c.want, "host "+c.want+";"))
	}
}
