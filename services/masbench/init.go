package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/services"
)

type initCmd struct {
	File    string   `arg:"" optional:"" default:"suite.yaml" help:"${init_file}"`
	From    string   `placeholder:"FILE" help:"Convert this suite, a file or a built-in one."`
	Rules   []string `sep:"none" placeholder:"FILE" help:"With --from: business rules to put in the suite."`
	Setup   []string `sep:"none" placeholder:"PATH" help:"With --from: the SQL that makes its database."`
	Prompts string   `placeholder:"DIR" help:"Write each role's built-in prompt into this folder, in place of a suite."`
}

func (c *initCmd) Run(a *app) error {
	if c.Prompts != "" {
		return c.writePrompts(a)
	}
	export, err := c.export(a)
	if err != nil {
		return err
	}
	if c.File == "-" {
		_, err := a.stdout.Write(export.Files[0].Data)
		return err
	}
	var written []string
	for _, file := range export.Files {
		if err := createFile(file.Path, file.Data); err != nil {
			for _, path := range written {
				_ = os.Remove(path) // It was made just now.
			}
			return err
		}
		written = append(written, file.Path)
	}
	if len(export.LeftOut) > 0 {
		a.say("note: a table cannot hold %s; a .yaml file can.", strings.Join(export.LeftOut, " or "))
	}
	flags := "--suite " + quoted(c.File)
	for _, path := range export.Setup {
		flags += " --setup " + quoted(path)
	}
	for _, path := range export.Rules {
		flags += " --rules " + quoted(path)
	}
	if export.NoExamples {
		flags += " --no-examples"
		a.say("note: a table cannot turn example values off; type --no-examples, or put `examples: off` in " +
			"masbench.yaml.")
	}
	a.say("Wrote %s. Try it with `masbench check %s`.", strings.Join(written, ", "), flags)
	return nil
}

func (c *initCmd) export(a *app) (*suite.Export, error) {
	path := c.File
	if path == "-" {
		path = "suite.yaml"
	}
	var s *suite.Suite
	var err error
	switch {
	case c.From != "":
		s, err = suite.Load(c.From, suite.Options{Rules: c.Rules, Setup: c.Setup})
	case len(c.Rules)+len(c.Setup) > 0:
		err = usererr.New("--rules and --setup go with --from")
	case suite.IsYAMLName(path): // It keeps its comments.
		return &suite.Export{Files: []suite.File{{Path: path, Data: suite.Starter()}}}, nil
	default:
		s, err = suite.StarterSuite()
	}
	if err != nil {
		return nil, err
	}
	a.sayAll("warning", s.Warnings)
	return s.Export(path)
}

func (c *initCmd) writePrompts(a *app) error {
	if err := os.MkdirAll(c.Prompts, 0o777); err != nil {
		return usererr.New("--prompts: %w", err)
	}
	prompts := services.Builtin().Prompts()
	for _, name := range slices.Sorted(maps.Keys(prompts)) {
		if err := createFile(filepath.Join(c.Prompts, name+".txt"), []byte(prompts[name].Text+"\n")); err != nil {
			return err
		}
	}
	a.say("Wrote %s into %s. Use one with --prompt ROLE=FILE.", textfmt.Plural(len(prompts), "prompt"), c.Prompts)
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
