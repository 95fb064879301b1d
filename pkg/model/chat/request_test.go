package chat

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

func TestBoundsGoOnlyToServersThatTakeThem(t *testing.T) {
	type bounded struct {
		Notes []string `json:"notes" jsonschema:"maxItems=2"`
		Why   string   `json:"why" jsonschema:"maxLength=9"`
	}
	for preset, want := range map[string]int{"llama.cpp": 2, "ollama": 2, "anthropic": 0, "openai": 0, "": 0} {
		format := responseFormat(&pb.Wire{Preset: preset}, structured.SchemaOf[bounded]("bounded"))
		if got := strings.Count(format, `"max`); got != want || !json.Valid([]byte(format)) {
			t.Errorf("%q is sent %s", preset, format)
		}
	}
}
