package outside

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/config"
)

var (
	// inherited matches the variables that programs need in order to start. A secret can have any name, so a command gets
	// no others unless masbench.yaml names them.
	inherited = regexp.MustCompile(`(?i)^(?:` + strings.Join([]string{
		`PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_(?:ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME)`,
		`XDG_(?:CACHE|CONFIG|DATA|STATE)_HOME|(?:DY)?LD_LIBRARY_PATH|(?:HTTPS?|ALL|NO)_PROXY`,
		`SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS`,
		`VIRTUAL_ENV|CONDA_PREFIX|PYTHON(?:PATH|HOME|USERBASE)|PYENV_(?:ROOT|VERSION)|UV_CACHE_DIR|TIKTOKEN_CACHE_DIR`,
		`NODE_PATH|NVM_DIR|(?:JAVA|GEM|CARGO|RUSTUP)_HOME|CLASSPATH|GEM_PATH|DOTNET_ROOT|GO(?:ROOT|PATH|CACHE|MODCACHE)`,
		`SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|USERNAME|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAM(?:DATA|FILES)`,
	}, "|") + `)$`)
	// secretName matches the name of a variable or an option that holds a secret.
	secretName = regexp.MustCompile(`(?i)(?:key|token|secret|pass|password|passwd|auth|credentials?)$`)
	// secretWord matches a name that may be one, such as SECRET_KEY_BASE, and also MAX_TOKENS.
	secretWord = regexp.MustCompile(`(?i)key|token|secret|pass|[_-]pwd|auth(?:[^o]|ori[sz])|cred|cookie|private|salt`)
	urlLogin   = regexp.MustCompile(`://[^\s/:@]*:(\S+)@`)
)

// longValue is the length from which a value is unlikely to turn up by chance.
const longValue = 8

// environment returns the variables that a command is given, and those of named that are not set.
func environment(from *config.Settings, named []string) (env map[string]string, missing []string) {
	env = from.Environment()
	maps.DeleteFunc(env, func(name, value string) bool {
		hasLogin := strings.HasSuffix(strings.ToUpper(name), "_PROXY") && strings.Contains(value, "@")
		return hasLogin || !inherited.MatchString(name)
	})
	for _, name := range named {
		if env[name] = from.Get(name); env[name] == "" {
			missing = append(missing, name)
		}
	}
	return env, missing
}

// secretsNear returns the keys and passwords that a command is given, or could find in .env, so that they can be
// hidden if it prints them.
func secretsNear(from *config.Settings, words []string) (secrets []string) {
	add := func(name, value string) {
		if login := urlLogin.FindStringSubmatch(value); login != nil {
			plain, _ := url.PathUnescape(login[1])
			secrets = append(secrets, login[1], plain)
		} else if secretName.MatchString(name) || secretWord.MatchString(name) && len(value) >= longValue {
			secrets = append(secrets, value)
		}
	}
	for _, name := range from.Names() {
		add(name, from.Get(name))
	}
	for _, provider := range from.Providers {
		secrets = append(secrets, from.Get(provider.KeyEnv))
	}
	for i, word := range words[1:] {
		if name, value, paired := strings.Cut(word, "="); paired {
			add(name, value)
		}
		if strings.HasPrefix(words[i], "-") {
			add(words[i], word)
		} else {
			add("", word)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(secrets)))
}
