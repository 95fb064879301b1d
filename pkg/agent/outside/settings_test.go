package outside

import (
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
		t.Fatal(err)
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
