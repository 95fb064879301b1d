package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/masbench/masbench/pkg/suite"
	"github.com/masbench/masbench/pkg/usererr"
)

type initCmd struct {
	File    string `arg:"" optional:"" default:"suite.yaml" help:"The file to write, or - for standard output."`
	From    string `placeholder:"FILE" help:"Convert this table of questions, or this built-in suite."`
	Rules   string `placeholder:"FILE" help:"With --from: business rules to put in the suite."`
	Setup   string `placeholder:"PATH" help:"With --from: the SQL that makes its database."`
	Prompts string `placeholder:"DIR" help:"Write each role's built-in prompt into this folder, in place of a suite."`
}

func (c *initCmd) Run(a *app) error {
	if c.Prompts != "" {
		return c.writePrompts(a)
	}
	text := suite.Starter()
	if c.From != "" {
		s, err := suite.Load(c.From, suite.Options{RulesFile: c.Rules, Setup: c.Setup})
		if err != nil {
			return err
		}
		a.sayAll("warning", s.Warnings)
		if text, err = s.YAML(); err != nil {
			return err
		}
	} else if c.Rules != "" || c.Setup != "" {
		return usererr.New("--rules and --setup go with --from")
	}
	if c.File == "-" {
		_, err := a.stdout.Write(text)
		return err
	}
	if err := createFile(c.File, text); err != nil {
		return err
	}
	a.say("Wrote %s. Try it with `masbench check --suite %s`.", c.File, quoted(c.File))
	return nil
}

func (c *initCmd) writePrompts(a *app) error {
	if err := os.MkdirAll(c.Prompts, 0o777); err != nil {
		return usererr.New("--prompts: %w", err)
	}
	prompts := promptsOf(allRoles())
	for _, name := range slices.Sorted(maps.Keys(prompts)) {
		if err := createFile(filepath.Join(c.Prompts, name+".txt"), []byte(prompts[name].Text+"\n")); err != nil {
			return err
		}
	}
	a.say("Wrote %s into %s. Use one with --prompt ROLE=FILE.", counted(int64(len(prompts)), "prompt"), c.Prompts)
	return nil
}

// createFile writes a file that does not exist yet.
func createFile(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return usererr.New("%s exists already: name another file", path)
	} else if err != nil {
		return usererr.New("%w", err)
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
