// Package config reads masbench's settings. The environment beats .env, which beats masbench.yaml.
// No error shows a value that may be a secret.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

const maxFileBytes = 1 * sheet.MB

// Settings holds the three layers. The zero value has no setting.
type Settings struct {
	// Defaults for the flags of "run" by their long names, such as "max-calls". Lists are joined by commas.
	Flags     map[string]string
	Providers map[string]Provider
	// Outside agents, by name.
	Agents map[string]Agent
	// In the file's order.
	Variants []Variant
	// By model name.
	Prices map[string]*pb.Prices

	// dir holds masbench.yaml, whose agents' paths start there.
	dir                       string
	environment, dotenv, file layer
	// The keys behind Flags, in the file's order.
	flagKeys []sheet.Entry
}

// Provider is a named model server. An empty field is left to its preset.
type Provider struct {
	Preset   string
	Endpoint string
	// The variable that holds its key.
	KeyEnv   string
	CapField string
	JSONMode string
	// A number, or "none" to send no temperature.
	Temperature string
	// "on" or "off".
	Thinking string
	// A JSON object.
	ExtraBody string
	Upstream  string
	// The file and line, for messages.
	Place string
}

// layer maps variables to their values.
type layer map[string]setting

type setting struct {
	value, origin string
	// Why the value may not be what its author meant.
	doubt error
}

// Load reads .env and masbench.yaml in dir, if they are there. environ is as from os.Environ.
func Load(dir string, environ []string) (*Settings, error) {
	s := &Settings{
		Flags: map[string]string{}, Providers: map[string]Provider{}, Agents: map[string]Agent{},
		Prices: map[string]*pb.Prices{},
		dir:    dir, environment: layer{}, dotenv: layer{}, file: layer{},
	}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		s.environment[name] = setting{value: value, origin: name + " in the environment"}
	}
	if err := readFirst(dir, s.readYAML, "masbench.yaml", "masbench.yml"); err != nil {
		return nil, err
	}
	if err := readFirst(dir, s.readDotenv, ".env"); err != nil {
		return nil, err
	}
	return s, nil
}

// readFirst reads the first of the named files that exists.
func readFirst(dir string, read func(path string, data []byte) error, names ...string) error {
	for _, name := range names {
		path := filepath.Join(dir, name)
		// A folder named .env is a Python virtual environment.
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
			continue
		}
		data, err := sheet.ReadFile(path, maxFileBytes)
		if err != nil {
			return err
		}
		return read(path, data)
	}
	return nil
}

// Get returns a setting from the highest layer that has any of its names. An empty value counts as unset.
func (s *Settings) Get(names ...string) string { return s.find(names).value }

// Origin says where Get finds its value, as in "LLM_MODEL in .env, line 3". It is empty for an unset one.
func (s *Settings) Origin(names ...string) string { return s.find(names).origin }

func (s *Settings) find(names []string) setting {
	for _, l := range []layer{s.environment, s.dotenv, s.file} {
		for _, name := range names {
			if found := l[name]; found.value != "" {
				return found
			}
		}
	}
	return setting{}
}

// Environment returns the variables of the process's environment, without those of .env.
func (s *Settings) Environment() map[string]string {
	values := map[string]string{}
	for name, found := range s.environment {
		values[name] = found.value
	}
	return values
}

// Names returns the name of every variable of the environment and .env. One that both have comes twice.
func (s *Settings) Names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(s.environment)), maps.Keys(s.dotenv))
}

func origin(name, place string) string { return fmt.Sprintf("%s in %s", name, place) }
