package outside

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
)

func read(t *testing.T, yaml string, environ []string, typed ...string) (Settings, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "masbench.yaml"), []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	from, err := config.Load(dir, environ)
	if err != nil {
		return Settings{}, err
	}
	return ReadSettings(from, Flags{URLs: typed}, []string{"single"})
}

func TestAFlagBeatsTheVariableWhichBeatsTheFile(t *testing.T) {
	s, err := read(t, "agents: {a: file, b: file, c: file}", []string{"AGENTS=b=variable, c=variable"},
		" C = flag:8000/answer?x=1,2")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"a": "http://file", "b": "http://variable", "c": "http://flag:8000/answer?x=1,2",
	} {
		if got := s.Agents[name].URL.String(); got != want {
			t.Errorf("%s is at %s, want %s", name, got, want)
		}
	}
	if !slices.Equal(s.Typed, []string{"c"}) || !slices.Equal(NamesIn(s.Hello()), []string{"a", "b", "c"}) {
		t.Errorf("typed %v, and the hello is %v", s.Typed, s.Hello())
	}
}

func TestAnAgentKeepsItsKeysWhicheverLayerGivesIt(t *testing.T) {
	s, err := read(t, `agents:
  served: {concurrency: 3, uses_errors: no}
  line: {command: "./run 'a b' $HOME {question}", env: [OWN]}
  list: {command: [python, a b], concurrency: 5}
  file: {answers: old.csv}`, []string{"AGENTS=served=host", "OWN=1", "OTHER=2", "HOME=/h", "HTTP_PROXY=u:p@h"})
	if err != nil {
		t.Fatal(err)
	}
	served, line := s.Agents["served"], s.Agents["line"].Command
	if served.URL.Host != "host" || served.Concurrency != 3 || *served.UsesErrors {
		t.Errorf("got %+v", served)
	}
	if !slices.Equal(line.Words, []string{"./run", "a b", "$HOME", "{question}"}) ||
		!maps.Equal(line.Env, map[string]string{"OWN": "1", "HOME": "/h"}) ||
		s.Agents["file"].Answers != filepath.Join(line.Dir, "old.csv") || s.Agents["list"].Command.Words[1] != "a b" {
		t.Errorf("got %+v, %+v and %+v", line, s.Agents["file"], s.Agents["list"].Command)
	}
	gateway := map[string]string{"cores line": "8", "cores list": "8", "cores theirs": "8", "concurrency served": "9"}
	for chosen, shared := range map[int32]int32{0: 4, 20: 0} {
		got := s.Concurrency(gateway, []string{"served", "line", "list", "theirs"}, chosen)
		if !maps.Equal(got, map[string]int32{"served": 3, "line": shared, "list": 5, "theirs": shared}) {
			t.Errorf("with --concurrency %d, got %v", chosen, got)
		}
	}
}

func TestACommandKnowsWhatToHide(t *testing.T) {
	s, err := read(t, "agents:\n  mine: {command: run --max-tokens 4096, env: [SEARCH_CREDS, LICENCE, MODE]}", []string{
		"SECRET_KEY_BASE=base-1234", "SEARCH_CREDS=creds-1234", "LICENCE=licence-1234", "MODE=fast", "GIT_AUTHOR=A. Person",
	})
	if err != nil {
		t.Fatal(err)
	}
	c := s.Agents["mine"].Command
	if got := strings.Fields(strings.Join(c.Secrets, " ")); !slices.Equal(got, []string{"base-1234", "creds-1234"}) ||
		!slices.Equal(c.Private, []string{"creds-1234", "licence-1234"}) {
		t.Errorf("it hides %q and %q", c.Secrets, c.Private)
	}
}

func TestAPlaceholderInsideAWordIsRefused(t *testing.T) {
	for script, refused := range map[string]bool{"echo {question}": true, "x/{model}": true, "echo ${question}": false} {
		_, err := read(t, "agents:\n  mine: {command: [sh, -c, '"+script+"', '--ask={question}']}", nil)
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), `sh -c 'agent "$1"' sh {`) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestABadEntryIsRefusedWithItsLine(t *testing.T) {
	for entry, want := range map[string]string{
		"{concurrency: 2}":                "needs a url, a command or answers",
		"{url: host, command: run}":       "only one of",
		"{command: run, concurrency: 0}":  "above 0",
		"{comand: run}":                   "command",
		"{command: [run, {question}]}":    "in quotes",
		"{command: run, env: {A: b}}":     "names of variables",
		"{command: run, env: [A=b]}":      "name of a variable",
		"{command: run, uses_errors: 17}": "true or false",
	} {
		_, err := read(t, "agents:\n  mine: "+entry, nil)
		if !usererr.Is(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}

func TestABadAgentIsRefusedWithoutItsSecret(t *testing.T) {
	for typed, want := range map[string]string{
		"http://u:hunter2@host/?a=b":    "NAME=URL",
		"mine":                          "NAME=URL",
		"mine=":                         "NAME=URL",
		"mine=ftp://u:hunter2@host":     "not an HTTP address",
		"mine=http://u:hunter2@ho st":   "not an HTTP address",
		"Single=host":                   "masbench's own",
		"=host":                         "a name is",
		"-x=host":                       "a name is",
		"a@b=host":                      "a name is",
		"a<b>c=host":                    "a name is",
		strings.Repeat("a", 33) + "=ho": "a name is",
		"twice=host":                    "twice twice",
	} {
		_, err := read(t, "", nil, "twice=host", typed)
		if !usererr.Is(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", typed, err, want)
		}
	}
}
