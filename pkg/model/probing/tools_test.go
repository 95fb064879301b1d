package probing

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

func TestCheckTools(t *testing.T) {
	says := func(content string) chattest.Response { return chattest.Completion(content, 10, 10) }
	calls := chattest.With(says(""), "choices.0.message.tool_calls",
		`[{"id":"c1","type":"function","function":{"name":"count_stock","arguments":"{}"}}]`)
	for name, c := range map[string]struct {
		first, afterResult chattest.Response
		refused, warning   string
	}{
		"a call and its result": {first: calls, afterResult: says("12.")},
		"a call as text":        {first: says(`<tool_call>{"name":"count_stock","arguments":{}}</tool_call>`)},
		"no call":               {first: says("I cannot tell."), warning: "made no tool call"},
		"tools are refused": {
			first: chattest.Failure(400, "", "gemma does not support tools"), refused: "gemma does not support tools",
		},
		"no host has tools": {
			first: chattest.NumericFailure(404, "", "No endpoints found that support tool use"), refused: "No endpoints",
		},
		"results are refused": {
			first: calls, afterResult: chattest.Failure(400, "", "roles must alternate"), refused: "roles must alternate",
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := chattest.InMemory(endpoints.Provider{}, func(request chattest.Request) chattest.Response {
				if request.Get(`messages.#(role=="tool").tool_call_id`).Str == "c1" {
					return c.afterResult
				}
				return c.first
			})
			wire := &pb.Wire{CapField: endpoints.CapMaxTokens}
			err := CheckTools(t.Context(), client, &pb.Model{Name: "m"}, wire, 700)
			if (err != nil) != (c.refused != "") || err != nil && (!usererr.Is(err) ||
				!strings.Contains(err.Error(), c.refused) || !strings.Contains(err.Error(), "leave that out of --variant")) {
				t.Errorf("got the error %v", err)
			}
			if got := strings.Join(wire.GetWarnings(), ""); (got != "") != (c.warning != "") ||
				!strings.Contains(got, c.warning) {
				t.Errorf("got the warnings %q", got)
			}
		})
	}
}
