package config

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
)

// maxKeys is far more than there are flags.
const maxKeys = 200

// variable ties a key of masbench.yaml to the variables that it stands for. It sets the first.
type variable struct {
	key   string
	names []string
}

func variables() []variable {
	return []variable{
		{"model", []string{"LLM_MODEL", "OPENAI_MODEL"}},
		{"endpoint", []string{"LLM_ENDPOINT", "OPENAI_BASE_URL"}},
		{"provider", []string{"LLM_PROVIDER"}},
		{"database", []string{"DATABASE_URL"}},
		{"results_url", []string{"RESULTS_URL"}},
		{"nats_url", []string{"NATS_URL"}},
		{"tavily_url", []string{"TAVILY_URL"}},
		{"searxng_url", []string{"SEARXNG_URL"}},
		{"max_search_results", []string{"MAX_SEARCH_RESULTS"}},
		{"max_execution_steps", []string{"MAX_EXECUTION_STEPS"}},
		// max_tokens is the flag of "run".
		{"research_max_tokens", []string{"MAX_TOKENS"}},
		{"research_temperature", []string{"TEMPERATURE"}},
		{"reports_directory", []string{"REPORTS_DIRECTORY"}},
	}
}

// variableFor returns the variable that a key sets. The variable's own name serves as a key too.
func variableFor(key string) (string, bool) {
	key = sheet.NormalizeName(key)
	for _, v := range variables() {
		byName := key != "maxtokens" && slices.ContainsFunc(v.names, func(name string) bool {
			return sheet.NormalizeName(name) == key
		})
		if byName || sheet.NormalizeName(v.key) == key {
			return v.names[0], true
		}
	}
	return "", false
}

func (s *Settings) readYAML(path string, data []byte) error {
	root, err := sheet.ParseYAML(path, data)
	if err != nil {
		return err
	}
	return s.readKeys(root)
}

// readKeys reads the top level, or the "run" section, which only groups keys.
func (s *Settings) readKeys(node sheet.Node) error {
	return eachEntry(node, func(entry sheet.Entry) error {
		switch sheet.NormalizeName(entry.Key) {
		case "run":
			return s.readKeys(entry.Value)
		case "providers":
			return eachNamed(entry.Value, s.readProvider)
		case "agents":
			return eachNamed(entry.Value, s.readAgent)
		case "variants":
			return s.readVariants(entry.Value)
		case "prices":
			return eachNamed(entry.Value, s.readPrices)
		}
		return s.readKey(entry)
	})
}

func (s *Settings) readKey(entry sheet.Entry) error {
	if entry.Value.IsMapping() {
		return entry.At.Errorf("%s is no section; the sections are run, variants, providers, agents and prices",
			entry.Shown())
	}
	values, err := entry.Value.Texts()
	if err != nil {
		return err
	}
	value := strings.Join(values, ",")
	if name, ok := variableFor(entry.Key); ok {
		if _, repeated := s.file[name]; repeated {
			return entry.At.Errorf("%s is given twice", entry.Key)
		}
		s.file[name] = setting{value: value, origin: origin(entry.Key, entry.At.Place())}
		return nil
	}
	flag := flagName(entry.Key)
	if s.FlagOrigin(flag) != "" {
		return entry.At.Errorf("%s is given twice", entry.Shown())
	}
	if len(s.flagKeys) == maxKeys {
		return entry.At.Errorf("more than the limit of %d keys", maxKeys)
	}
	if s.flagKeys = append(s.flagKeys, entry); value != "" {
		s.Flags[flag] = value
	}
	return nil
}

func flagName(key string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(key), func(r rune) bool {
		return strings.ContainsRune("-_ ", r)
	}), "-")
}

// CheckFlags refuses a key of masbench.yaml that is neither a setting nor one of these flags,
// and respells the others in Flags as the list does.
func (s *Settings) CheckFlags(known []string) error {
	var faults sheet.Faults
	for _, entry := range s.flagKeys {
		i := slices.IndexFunc(known, func(flag string) bool {
			return sheet.NormalizeName(flag) == sheet.NormalizeName(entry.Key)
		})
		if i < 0 {
			keys := []string{"run", "variants", "providers", "agents", "prices"}
			for _, v := range variables() {
				keys = append(keys, v.key)
			}
			for _, flag := range known {
				if _, isVariable := variableFor(flag); !isVariable {
					keys = append(keys, strings.ReplaceAll(flag, "-", "_"))
				}
			}
			faults.Add(entry.At.Errorf("unknown key %s%s", entry.Shown(), sheet.Suggest(entry.Key, keys)))
			continue
		}
		if value, ok := s.Flags[flagName(entry.Key)]; ok {
			delete(s.Flags, flagName(entry.Key))
			s.Flags[known[i]] = value
		}
	}
	return faults.Err()
}

// FlagOrigin names the file and line that give a flag its default, or is empty.
func (s *Settings) FlagOrigin(flag string) string {
	for _, entry := range s.flagKeys {
		if sheet.NormalizeName(entry.Key) == sheet.NormalizeName(flag) {
			return origin(entry.Key, entry.At.Place())
		}
	}
	return ""
}

// FlagList returns the values of a flag's default one by one, as kong takes a list.
func (s *Settings) FlagList(flag string) (values []any) {
	for _, entry := range s.flagKeys {
		if sheet.NormalizeName(entry.Key) == sheet.NormalizeName(flag) {
			texts, _ := entry.Value.Texts() // readKey has checked them.
			for _, text := range texts {
				values = append(values, text)
			}
		}
	}
	return values
}

// eachNamed visits entries whose keys are names that the user chose.
func eachNamed(node sheet.Node, visit func(sheet.Entry) error) error {
	entries, err := node.Entries()
	if err != nil {
		return err
	}
	var faults sheet.Faults
	for _, entry := range entries {
		if faults.Add(visit(entry)); faults.Full() {
			break
		}
	}
	return faults.Err()
}

// eachEntry visits entries whose keys are settings. It refuses a secret, since this file is shared and committed.
func eachEntry(node sheet.Node, visit func(sheet.Entry) error) error {
	return eachNamed(node, func(entry sheet.Entry) error {
		if namesSecret(entry.Key) {
			return entry.At.Errorf("a key or password does not belong in this file; put it in .env or the environment, " +
				"as OPENAI_API_KEY or under the name that a provider's key_env gives")
		}
		return visit(entry)
	})
}

func namesSecret(name string) bool {
	name = sheet.NormalizeName(name)
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "authorization"}, func(word string) bool {
		return strings.HasSuffix(name, word)
	})
}
