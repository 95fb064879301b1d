package outside

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/masbench/masbench/pkg/input/config"
)

// Command is a program that answers one trial. Its words may hold a secret, so only the first is ever shown.
type Command struct {
	// Words are the program and its arguments.
	Words []string
	// Dir is the folder in which it runs, or "" for the working folder.
	Dir string
	// Env holds the user's variables that it is given.
	Env map[string]string
	// Secrets are to be hidden in what it prints.
	Secrets []string
	// Private has the long values of the variables that masbench.yaml names for it. Any may be a secret.
	Private []string

	// unset has the variables that masbench.yaml names for it and that nothing sets.
	unset []string
}

// Placeholder matches a word that is one, alone or as an option's value. Within any other word, such as the script of
// sh -c, the text that replaced it would be run.
var Placeholder = regexp.MustCompile(`^(--?[\w.-]+=)?\{(question|model)\}$`)

// placeholderWithin passes over a shell's ${question}.
var placeholderWithin = regexp.MustCompile(`(?:^|[^$])(\{(?:question|model)\})`)

func newCommand(from *config.Settings, given config.Agent) (_ *Command, err error) {
	c := &Command{Words: given.Words, Dir: given.Dir}
	if given.Command != "" {
		if c.Words, err = splitWords(given.Command); err != nil {
			return nil, errors.New("has a quote that is never closed, or ends in a backslash")
		}
	}
	if len(c.Words) == 0 || c.Words[0] == "" {
		return nil, errors.New("names no program")
	}
	for _, word := range c.Words[1:] {
		if found := placeholderWithin.FindStringSubmatch(word); found != nil && !Placeholder.MatchString(word) {
			return nil, fmt.Errorf(`has %s inside a word, where it is not replaced: make it a word of its own, `+
				`as in sh -c 'agent "$1"' sh %[1]s`, found[1])
		}
	}
	for _, name := range given.Env {
		if value := from.Get(name); len(value) >= longValue {
			c.Private = append(c.Private, value)
		}
	}
	c.Env, c.unset = environment(from, given.Env)
	c.Secrets = secretsNear(from, c.Words)
	return c, nil
}

// Program returns the full path of the command's program, or why it cannot be run.
func (c *Command) Program() (string, error) {
	name, path := c.Words[0], c.Words[0]
	if variable, _, assigns := strings.Cut(name, "="); assigns && filepath.Base(variable) == variable {
		return "", fmt.Errorf("no shell runs it, so it cannot set %s: name that under the agent's env in masbench.yaml",
			variable)
	}
	if len(c.unset) > 0 {
		return "", fmt.Errorf("its env names %s, which is not set in the environment or in .env", c.unset[0])
	}
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		path, _ = filepath.Abs(filepath.Join(c.Dir, name)) // With no working folder, nothing is found.
	}
	switch found, err := exec.LookPath(path); {
	case err == nil && readByShell(found) && strings.Contains(strings.Join(c.Words, " "), "{question}"):
		return "", fmt.Errorf("cmd.exe would run what a question holds: have %s read it from standard input", name)
	case err == nil:
		return found, nil
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%s is not executable: put its interpreter before it, or use chmod +x", name)
	case path == name && !filepath.IsAbs(name):
		return "", fmt.Errorf("there is no program %s on PATH; for a file in this folder, write ./%[1]s", name)
	}
	return "", fmt.Errorf("there is no program %s", name)
}
