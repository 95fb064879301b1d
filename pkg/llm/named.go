package llm

import (
	"github.com/masbench/masbench/pkg/usererr"
)

// Declared is a provider of masbench.yaml.
type Declared struct{ Preset, Endpoint string }

func (s Settings) namedProvider(name string, _ Declared) (Provider, error) {
	return Provider{}, usererr.New("provider %s: named providers are waiting for pkg/config", name)
}
