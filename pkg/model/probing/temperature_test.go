package probing

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

func modelAt(temperature float64, thinking string) *pb.Model {
	return &pb.Model{Name: chattest.Model().GetName(), Temperature: &temperature, Wire: &pb.Wire{Thinking: thinking}}
}

func TestAModelsTemperatureReplacesEveryOther(t *testing.T) {
	for _, provider := range []endpoints.Provider{{}, {Temperature: new(1.5)}, {OmitTemperature: true}} {
		for _, temperature := range []float64{0, 0.3} {
			client, server := chattest.Connect(t, provider, chattest.Always(chattest.OK))
			model := modelAt(temperature, "")
			wire, err := Run(t.Context(), client, model, 700)
			if err != nil {
				t.Fatal(err)
			}
			model.Wire = wire
			sample := chattest.Question("?")
			sample.Temperature, sample.Sample = new(0.7), true
			unset := chattest.Question("?")
			unset.Temperature = nil
			recorded := []*float64{wire.Temperature, wire.GetProbe()[0].Temperature}
			for _, request := range []chat.Request{chattest.Question("?"), sample, unset} {
				if _, err := client.Complete(t.Context(), model, request); err != nil {
					t.Fatal(err)
				}
				recorded = append(recorded, request.SentTemperature(model))
			}
			outside, err := chat.ParseForwardRequest([]byte(`{"messages":[{"role":"user","content":"?"}],"temperature":1}`))
			if err != nil {
				t.Fatal(err)
			}
			if _, err := client.Forward(t.Context(), model, outside, nil); err != nil {
				t.Fatal(err)
			}
			for i, got := range append(recorded, chat.SentTemperature(model, outside.Temperature)) {
				if got == nil || *got != temperature {
					t.Errorf("record %d does not have the temperature %g", i, temperature)
				}
			}
			for _, request := range server.Requests() {
				if sent := request.Get("temperature"); !sent.Exists() || sent.Num != temperature {
					t.Errorf("want the temperature %g in %s", temperature, request.Body)
				}
			}
		}
	}
}

func TestARefusedTemperatureIsTheUsersError(t *testing.T) {
	refuses := func(message string) chattest.Script {
		return func(r chattest.Request) chattest.Response {
			if r.Get("temperature").Exists() {
				return chattest.Failure(400, "", message)
			}
			return chattest.OK
		}
	}
	for _, c := range []struct {
		provider endpoints.Provider
		script   chattest.Script
		quotes   string
	}{
		{endpoints.Provider{Preset: "openai"}, refuses("Unsupported value: 'temperature'"), "Unsupported value"},
		{endpoints.Provider{OmitTemperature: true}, refuses("Bad request"), "Bad request"},
		{endpoints.Provider{Temperature: new(1.0)}, refuses("Bad request"), "Bad request"},
		{endpoints.Provider{Preset: "anthropic", Thinking: "on"}, claude, "when thinking is enabled"},
		{endpoints.Provider{Preset: "openrouter", Upstream: "other"}, vendors[1].script, "no host"},
	} {
		client, _ := chattest.Connect(t, c.provider, c.script)
		_, err := Run(t.Context(), client, modelAt(0.3, ""), 700)
		if chattest.WantCause(t, err, chat.BadRequest); !usererr.Is(err) ||
			!strings.Contains(err.Error(), "does not take the temperature 0.3") || !strings.Contains(err.Error(), c.quotes) {
			t.Errorf("got %v, want it to quote %q", err, c.quotes)
		}
	}
}

func TestATemperatureIsNotBlamedForAnotherRefusal(t *testing.T) {
	client, _ := chattest.Connect(t, endpoints.Provider{Preset: "openai"}, func(r chattest.Request) chattest.Response {
		if r.Get("response_format").Exists() || r.Get("reasoning_effort").Exists() {
			return chattest.Failure(400, "", "Bad request")
		}
		return chattest.OK
	})
	wire, err := Run(t.Context(), client, modelAt(0.3, "on"), 700)
	if err != nil || wire.GetOmitTemperature() || wire.GetJsonMode() != endpoints.ModeNone {
		t.Errorf("got %v, %v", wire, err)
	}
}

func TestATemperatureThatThinkingIgnoresGetsAWarning(t *testing.T) {
	thinks := chattest.Always(chattest.Completion("Hm.</think>{}", 50, 50))
	client, _ := chattest.Connect(t, endpoints.Provider{Preset: "deepseek"}, thinks)
	wire, err := Run(t.Context(), client, modelAt(0.3, ""), 700)
	if err != nil {
		t.Fatal(err)
	}
	wantWarning(t, wire, "ignores the temperature 0.3")
}

func TestModelsOfOneNameKeepTheirOwnSettings(t *testing.T) {
	for _, probed := range []bool{true, false} {
		provider := endpoints.Provider{Preset: "openai", Thinking: "on"}
		client, server := chattest.Connect(t, provider, chattest.Always(chattest.OK))
		models := map[string]*pb.Model{`[0.2,"medium"]`: modelAt(0.2, "on"), `[0.9,"none"]`: modelAt(0.9, "off")}
		for _, model := range models {
			if probed {
				var err error
				if model.Wire, err = Run(t.Context(), client, model, 700); err != nil {
					t.Fatal(err)
				}
			}
		}
		for want, model := range models {
			if _, err := client.Complete(t.Context(), model, chattest.Question("?")); err != nil {
				t.Fatal(err)
			}
			sent := server.Requests()
			if got := sent[len(sent)-1].Get("[temperature,reasoning_effort]").Raw; got != want {
				t.Errorf("probed %t: sent %s, want %s", probed, got, want)
			}
		}
	}
}
