package outside

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	longestName = 32
	// helloPrefix opens the Hello setting that holds an agent's fingerprint.
	helloPrefix = "agent "
	example     = "mine=http://localhost:8000/answer"
)

// Settings say where the agents and the gateway are. An agent's URL may hold a secret, so only its host is ever shown.
type Settings struct {
	// Typed names the agents that were given by --agent, in their order.
	Typed []string

	// URLs has each agent's address, by its name.
	URLs map[string]*url.URL
	// Listen is where the gateway listens. Advertise, if set, is the base URL at which agents reach it.
	Listen, Advertise string
}

// ReadSettings takes each agent from the typed NAME=URL pairs, else from AGENTS, else from masbench.yaml.
// taken are the names that an agent must not have.
func ReadSettings(from *config.Settings, typed, taken []string) (Settings, error) {
	s := Settings{
		URLs:   map[string]*url.URL{},
		Listen: cmp.Or(from.Get("GATEWAY_LISTEN"), "127.0.0.1:0"), Advertise: from.Get("GATEWAY_ADVERTISE"),
	}
	if s.Advertise != "" {
		if address, err := parseURL(s.Advertise); err != nil || !strings.Contains(s.Advertise, "://") ||
			address.RawQuery != "" {
			return s, usererr.New("%s must be a base URL, such as http://host.docker.internal:8090",
				from.Origin("GATEWAY_ADVERTISE"))
		}
	}
	var inFile []string
	for _, name := range slices.Sorted(maps.Keys(from.Agents)) {
		inFile = append(inFile, name+"="+from.Agents[name])
	}
	if _, err := s.define("agents in masbench.yaml", inFile, taken); err != nil {
		return s, err
	}
	inVariable := strings.FieldsFunc(from.Get("AGENTS"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if _, err := s.define(from.Origin("AGENTS"), inVariable, taken); err != nil {
		return s, err
	}
	var err error
	s.Typed, err = s.define("--agent", typed, taken)
	return s, err
}

func (s Settings) define(place string, pairs, taken []string) (names []string, err error) {
	for _, pair := range pairs {
		name, address, paired := strings.Cut(pair, "=")
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case !paired || strings.Contains(name, "://"):
			return nil, usererr.New("%s takes NAME=URL, as in %s", place, example)
		case !validName(name):
			return nil, usererr.New("%s: a name is a Latin letter and then letters, digits, - or _, %d at most, as in %s",
				place, longestName, example)
		case slices.Contains(taken, name):
			return nil, usererr.New("%s: the name %s is masbench's own; choose another", place, name)
		case slices.Contains(names, name):
			return nil, usererr.New("%s names %s twice", place, name)
		}
		if s.URLs[name], err = parseURL(address); err != nil {
			return nil, usererr.New("%s: the address of %s %w", place, name, err)
		}
		names = append(names, name)
	}
	return names, nil
}

func validName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && len(name) <= longestName && strings.Contains(letters, name[:1]) &&
		strings.Trim(name, letters+"0123456789-_") == ""
}

func parseURL(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("is not an HTTP address such as http://localhost:8000/answer")
	}
	return address, nil
}

// Names returns the agents' names, sorted.
func (s Settings) Names() []string { return slices.Sorted(maps.Keys(s.URLs)) }

// Hello returns a fingerprint of each agent's address, for the gateway's Hello.
func (s Settings) Hello() map[string]string {
	hello := map[string]string{}
	for name, address := range s.URLs {
		// A password could be guessed from its hash.
		sum := sha256.Sum256([]byte(address.Scheme + "://" + strings.ToLower(address.Host) + cmp.Or(address.Path, "/")))
		hello[helloPrefix+name] = fmt.Sprintf("%x", sum[:8])
	}
	return hello
}

// NamesIn returns the agents that a gateway's Hello tells of, sorted.
func NamesIn(hello map[string]string) (names []string) {
	for _, setting := range slices.Sorted(maps.Keys(hello)) {
		if name, ok := strings.CutPrefix(setting, helloPrefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// AgreeWith refuses an agent that a stack's gateway lacks, or has at another address than these settings.
func (s Settings) AgreeWith(hello map[string]string, name string) error {
	const advice = "put AGENTS=%s=<its URL> in the stack's .env, and start the stack again"
	ours, theirs := s.Hello()[helloPrefix+name], hello[helloPrefix+name]
	switch {
	case theirs == "":
		return usererr.New("the gateway service has no agent %s: "+advice, name, name)
	case ours != "" && ours != theirs:
		return usererr.New("the gateway service has agent %s at another address than the one at %s: "+advice, name,
			s.URLs[name].Host, name)
	}
	return nil
}
