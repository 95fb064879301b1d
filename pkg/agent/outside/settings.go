package outside

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	longestName = 32
	// helloPrefix opens the Hello setting that holds an agent's fingerprint.
	helloPrefix = "agent "
	// concurrencyPrefix opens the one with its concurrency, and coresPrefix the one that a command has in its place.
	concurrencyPrefix, coresPrefix = "concurrency ", "cores "
)

// Settings say what the agents are, and where the gateway is.
type Settings struct {
	// Typed names the agents that were given by flags, in their order.
	Typed []string

	// Agents has each agent by its name.
	Agents map[string]*Agent
	// Listen is where the gateway listens. Advertise, if set, is the base URL at which agents reach it.
	Listen, Advertise string
}

// Agent is an outside agent. It has exactly one of URL, Command and Answers.
type Agent struct {
	Name string
	// URL is where its trials are posted. It may hold a secret, so only its host is ever shown.
	URL *url.URL
	// Command is run once for each trial.
	Command *Command
	// Answers is the path of a file of queries.
	Answers string

	// Concurrency is how many trials it is given at once. Zero leaves that to masbench.
	Concurrency int
	// UsesErrors says whether a trial that failed is given to it again. If it is nil, the form of its reply decides.
	UsesErrors *bool
}

// Flags holds the agents of --agent, --command and --answers, each as NAME=VALUE.
type Flags struct{ URLs, Commands, Answers []string }

// ReadSettings takes each agent from the flags, else from AGENTS, else from masbench.yaml, whose other keys for that
// name hold in any case. taken are the names that an agent must not have.
func ReadSettings(from *config.Settings, flags Flags, taken []string) (Settings, error) {
	s := Settings{
		Agents: map[string]*Agent{},
		Listen: cmp.Or(from.Get("GATEWAY_LISTEN"), "127.0.0.1:0"), Advertise: from.Get("GATEWAY_ADVERTISE"),
	}
	if s.Advertise != "" {
		if address, err := parseURL(s.Advertise); err != nil || !strings.Contains(s.Advertise, "://") ||
			address.RawQuery != "" {
			return s, usererr.New("%s must be a base URL, such as http://host.docker.internal:8090",
				from.Origin("GATEWAY_ADVERTISE"))
		}
	}
	d := definitions{taken: taken, byName: map[string]config.Agent{}}
	for _, name := range slices.Sorted(maps.Keys(from.Agents)) {
		given := from.Agents[name]
		if err := d.define(given.Place, name, func(a *config.Agent) { *a = given }); err != nil {
			return s, err
		}
	}
	inVariable := strings.FieldsFunc(from.Get("AGENTS"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	d.inLayer = nil
	if err := d.definePairs(from.Origin("AGENTS"), urlForm, inVariable); err != nil {
		return s, err
	}
	d.inLayer = nil
	if err := cmp.Or(d.definePairs("--agent", urlForm, flags.URLs),
		d.definePairs("--command", commandForm, flags.Commands),
		d.definePairs("--answers", answersForm, flags.Answers)); err != nil {
		return s, err
	}
	s.Typed = d.inLayer
	for _, name := range slices.Sorted(maps.Keys(d.byName)) {
		agent, err := newAgent(from, name, d.byName[name])
		if err != nil {
			return s, usererr.New("%s: %w", d.byName[name].Place, err)
		}
		s.Agents[name] = agent
	}
	return s, nil
}

// A form is one kind of NAME=VALUE.
type form struct {
	value, example string
	field          func(*config.Agent) *string
}

var (
	urlForm     = form{"URL", "http://localhost:8000/answer", func(a *config.Agent) *string { return &a.URL }}
	commandForm = form{"COMMAND", "'python agent.py'", func(a *config.Agent) *string { return &a.Command }}
	answersForm = form{"FILE", "answers.csv", func(a *config.Agent) *string { return &a.Answers }}
)

// definitions collects agents from layers of settings, of which a later one wins.
type definitions struct {
	taken  []string
	byName map[string]config.Agent
	// inLayer has the names that the present layer has defined.
	inLayer []string
}

func (d *definitions) definePairs(place string, f form, pairs []string) error {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if value = strings.TrimSpace(value); value == "" || strings.Contains(name, "://") {
			return usererr.New("%s takes NAME=%s, as in mine=%s", place, f.value, f.example)
		}
		if err := d.define(place, name, func(a *config.Agent) {
			a.URL, a.Command, a.Words, a.Answers, a.Dir, a.Place = "", "", nil, "", "", place
			*f.field(a) = value
		}); err != nil {
			return err
		}
	}
	return nil
}

func (d *definitions) define(place, name string, change func(*config.Agent)) error {
	switch name = strings.ToLower(strings.TrimSpace(name)); {
	case !validName(name):
		return usererr.New("%s: a name is a Latin letter and then letters, digits, - or _, %d at most, "+
			"such as mine", place, longestName)
	case slices.Contains(d.taken, name):
		return usererr.New("%s: the name %s is masbench's own; choose another", place, name)
	case slices.Contains(d.inLayer, name):
		return usererr.New("%s names %s twice", place, name)
	}
	agent := d.byName[name]
	change(&agent)
	d.byName[name], d.inLayer = agent, append(d.inLayer, name)
	return nil
}

func newAgent(from *config.Settings, name string, given config.Agent) (_ *Agent, err error) {
	a := &Agent{Name: name, Answers: given.Answers, Concurrency: given.Concurrency, UsesErrors: given.UsesErrors}
	switch {
	case given.URL != "":
		if a.URL, err = parseURL(given.URL); err != nil {
			return nil, fmt.Errorf("the address of %s %w", name, err)
		}
	case given.Command != "" || len(given.Words) > 0:
		if a.Command, err = newCommand(from, given); err != nil {
			return nil, fmt.Errorf("the command of %s %w", name, err)
		}
	case given.Answers == "":
		return nil, fmt.Errorf("agent %s needs a url, a command or answers", name)
	}
	return a, nil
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
func (s Settings) Names() []string { return slices.Sorted(maps.Keys(s.Agents)) }

// Hello returns each agent's concurrency and a fingerprint of its address or command, for the gateway's Hello.
func (s Settings) Hello() map[string]string {
	hello := map[string]string{}
	for name, a := range s.Agents {
		// A password could be guessed from its hash, so a login and a command's arguments are left out.
		var identity string
		switch {
		case a.URL != nil:
			identity = a.URL.Scheme + "://" + strings.ToLower(a.URL.Host) + cmp.Or(a.URL.Path, "/")
		case a.Command != nil:
			identity, hello[coresPrefix+name] = a.Command.Words[0], strconv.Itoa(runtime.GOMAXPROCS(0))
		default:
			continue
		}
		if a.Concurrency > 0 {
			hello[concurrencyPrefix+name] = strconv.Itoa(a.Concurrency)
		}
		sum := sha256.Sum256([]byte(identity))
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

// Concurrency returns how many trials each of a run's agents is given at once, or 0 for no limit of its own. hello is
// the gateway's. Commands that set none share the gateway's cores, unless chosen, the run's own concurrency, is set.
func (s Settings) Concurrency(hello map[string]string, names []string, chosen int32) map[string]int32 {
	number := func(text string) int32 {
		n, _ := strconv.ParseInt(text, 10, 32) // One that is absent is 0.
		return int32(n)
	}
	ours, limits := s.Hello(), map[string]int32{}
	var sharing []string
	for _, name := range names {
		limits[name] = number(cmp.Or(ours[concurrencyPrefix+name], hello[concurrencyPrefix+name]))
		if limits[name] == 0 && chosen == 0 && hello[coresPrefix+name] != "" {
			sharing = append(sharing, name)
		}
	}
	for _, name := range sharing {
		limits[name] = max(1, number(hello[coresPrefix+name])/int32(len(sharing)))
	}
	return limits
}

// AgreeWith refuses an agent that a stack's gateway lacks, or has at another address than these settings.
func (s Settings) AgreeWith(hello map[string]string, name string) error {
	const advice = "put AGENTS=%s=<its URL> in the stack's .env, and start the stack again"
	ours, theirs := s.Hello()[helloPrefix+name], hello[helloPrefix+name]
	switch a := s.Agents[name]; {
	case a != nil && a.URL == nil && a.Command == nil:
		return nil
	case a != nil && a.Command != nil && (ours != theirs || slices.Contains(s.Typed, name)):
		return usererr.New("a stack runs only the commands of its gateway's own masbench.yaml: define agent %s "+
			"there, and choose it with --variant (see docs/stack.md)", name)
	case theirs == "":
		return usererr.New("the gateway service has no agent %s: "+advice, name, name)
	case ours != "" && ours != theirs:
		return usererr.New("the gateway service has agent %s at another address than the one at %s: "+advice, name,
			s.Agents[name].URL.Host, name)
	}
	return nil
}
