package probing

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

func TestEveryPresetHasAMock(t *testing.T) {
	for _, name := range endpoints.PresetNames() {
		if !slices.ContainsFunc(vendors, func(v vendor) bool { return v.preset == name }) {
			t.Errorf("no mock of %s", name)
		}
	}
}

// TestConformance holds every vendor to the same checks, under its preset and as an endpoint of unknown kind.
func TestConformance(t *testing.T) {
	checks := map[string]func(*testing.T, vendor, string){
		"answers": conformAnswers, "thinking off": conformThinkingOff, "small cap": conformSmallCap,
		"overflow": conformOverflow, "bad key or model": conformBadKeyOrModel, "spent quota": conformSpentQuota,
	}
	for _, v := range vendors {
		for name, check := range checks {
			t.Run(v.preset+"/preset/"+name, func(t *testing.T) { check(t, v, v.preset) })
			t.Run(v.preset+"/unknown/"+name, func(t *testing.T) { check(t, v, "") })
		}
	}
}

func probed(t *testing.T, v vendor, preset, thinking string, maxOutputTokens int) (*chat.Client, *pb.Model) {
	t.Helper()
	client, _ := chattest.Connect(t, endpoints.Provider{Preset: preset}, v.script)
	model := chattest.Model()
	model.Wire = &pb.Wire{Thinking: thinking}
	wire, err := Run(t.Context(), client, model, maxOutputTokens)
	if err != nil {
		t.Fatal(err)
	}
	model.Wire = wire
	return client, model
}

// wantOnlyChanges checks that each warning tells of something that the probe changed, and none of a fault.
func wantOnlyChanges(t *testing.T, wire *pb.Wire) {
	t.Helper()
	change := regexp.MustCompile("did not work on this server|takes no temperature|the usual switch|" +
		"every call goes to|calls at once are limited")
	for _, warning := range wire.GetWarnings() {
		if !change.MatchString(warning) {
			t.Errorf("it warns: %s", warning)
		}
	}
}

func conformAnswers(t *testing.T, v vendor, preset string) {
	client, model := probed(t, v, preset, "", 700)
	wantOnlyChanges(t, model.GetWire())
	reply, err := client.Complete(t.Context(), model, chattest.Question("How many orders?"))
	var got chattest.QueryReply
	if err != nil || structured.Decode(reply.Content, &got) != nil || got.SQL != "SELECT 1" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	if want := int64(mockThinking + len(chattest.Answer)); reply.Usage.GetOutputTokens() != want ||
		reply.Usage.GetIncomplete() {
		t.Errorf("usage is %v, want %d output tokens", reply.Usage, want)
	}
	if (reply.Reasoning != "") != (v.reasoningField != "") {
		t.Errorf("reasoning is %q", reply.Reasoning)
	}
	cost := v.cost
	if preset == "" {
		cost = 0 // an unknown endpoint's currency is unknown
	}
	if reply.Usage.GetCostUsd() != cost || reply.Usage.GetUnpriced() != (cost == 0) {
		t.Errorf("usage is %v, want a cost of %v", reply.Usage, cost)
	}
	if kind := endpoints.PresetNamed(v.preset); kind.SelfHosted &&
		(model.GetWire().GetPreset() != v.preset || model.GetWire().GetContextTokens() != mockWindow) {
		t.Errorf("the server was not recognised: %v", model.GetWire())
	}
}

func conformThinkingOff(t *testing.T, v vendor, preset string) {
	client, model := probed(t, v, preset, endpoints.ThinkingOff, 700)
	reply, err := client.Complete(t.Context(), model, chattest.Question("How many orders?"))
	switch {
	case err != nil:
		t.Fatal(err)
	case reply.Usage.GetOutputTokens() == int64(len(chattest.Answer)):
		wantOnlyChanges(t, model.GetWire())
	case preset != "" || endpoints.PresetNamed(v.preset).SelfHosted:
		t.Errorf("the model still thinks: %v", reply.Usage)
	default: // a vendor's own switch cannot be guessed
		wantWarning(t, model.GetWire(), "thinks although")
	}
}

func conformSmallCap(t *testing.T, v vendor, preset string) {
	client, model := probed(t, v, preset, "", 60)
	if easy := model.GetWire().GetEasyQuestion(); !easy.GetCutOff() {
		t.Errorf("the easy question took %v, want it cut off", easy)
	}
	request := chattest.Question("How many orders?")
	request.MaxOutputTokens = 60
	reply, err := client.Complete(t.Context(), model, request)
	if failure := chattest.WantCause(t, err, chat.CutOff); !failure.Billed ||
		!strings.Contains(failure.Message, "thinking") ||
		reply.Usage.GetOutputTokens() != 60 {
		t.Errorf("got %+v with %v", failure, reply.Usage)
	}
}

func conformOverflow(t *testing.T, v vendor, preset string) {
	client, model := probed(t, v, preset, "", 700)
	_, err := client.Complete(t.Context(), model, chattest.Question(strings.Repeat("a word ", 3000)))
	if v.overflow.status == 0 {
		chattest.WantCause(t, err, chat.PromptCut)
	} else if chattest.WantCause(t, err, chat.Overflow).Billed {
		t.Error("an overflow is not billed")
	}
}

func conformBadKeyOrModel(t *testing.T, v vendor, preset string) {
	client, server := chattest.Connect(t, endpoints.Provider{Preset: preset}, v.script)
	_, err := Run(t.Context(), client, &pb.Model{Name: "m2"}, 700)
	if chattest.WantCause(t, err, chat.NotFound); !usererr.Is(err) {
		t.Errorf("%v is not marked as the user's", err)
	}
	stranger := chat.NewClient(endpoints.Provider{
		Preset: preset, Endpoint: server.URL, Key: chattest.Key + "x", KeyVar: "TEST_KEY",
	})
	defer stranger.Close()
	_, err = Run(t.Context(), stranger, chattest.Model(), 700)
	if chattest.WantCause(t, err, chat.BadKey); !usererr.Is(err) || !strings.Contains(err.Error(), "TEST_KEY") ||
		strings.Contains(err.Error(), "ghij") {
		t.Errorf("got %v", err)
	}
}

func conformSpentQuota(t *testing.T, v vendor, preset string) {
	if v.noBalance.status == 0 {
		v.noBalance = failure{429, "", "insufficient_quota"} // as a gateway in front of it would say
	}
	client, model := probed(t, v, preset, "", 700)
	_, err := client.Complete(t.Context(), model, chattest.Question(spent))
	chattest.WantCause(t, err, chat.NoQuota)
}
