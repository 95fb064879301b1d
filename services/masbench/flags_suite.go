package main

import (
	"cmp"

	"github.com/masbench/masbench/pkg/suite"
	"github.com/masbench/masbench/pkg/usererr"
)

type stateFlag struct {
	State string `default:".masbench" placeholder:"DIR" help:"Where the embedded servers keep their data (default ${default})."`
}

type databaseFlag struct {
	Database string `placeholder:"URL" help:"A reader's URL for your PostgreSQL, in which {db} stands for a task's database (or DATABASE_URL)."`
}

func (f databaseFlag) url(a *app) string { return cmp.Or(f.Database, a.settings.Get("DATABASE_URL")) }

type dataFlags struct {
	databaseFlag
	Setup string `placeholder:"PATH" help:"A .sql file, or a folder of NAME.sql, to load into masbench's own PostgreSQL."`
}

type briefFlags struct {
	Rules  string   `placeholder:"FILE" help:"Business rules that every variant is given."`
	Tables []string `placeholder:"PATTERN" help:"Show agents only these tables, such as sales.*,customers."`
}

func (f briefFlags) tables(s *suite.Suite) []string {
	if len(f.Tables) > 0 {
		return f.Tables
	}
	return s.Tables
}

// load reads a suite whose data is where these flags say.
func (f dataFlags) load(name, rules string) (*suite.Suite, error) {
	s, err := suite.Load(name, suite.Options{RulesFile: rules, Setup: f.Setup})
	if err != nil {
		return nil, err
	}
	return s, f.preferTyped(s)
}

// preferTyped puts a typed database in the place of a suite's own setup. Twins that have a script keep it.
func (f dataFlags) preferTyped(s *suite.Suite) error {
	switch {
	case f.Database == "":
		return nil
	case s.BuiltIn:
		return usererr.New("--database: the built-in suite %s brings its own data; name your questions with --suite FILE", s.Name)
	case f.Setup != "":
		return usererr.New("--database and --setup both say where the data is: give one of them")
	}
	for _, task := range s.Tasks {
		delete(s.Setup, task.DB)
	}
	return nil
}
