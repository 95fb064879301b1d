package main

import (
	"cmp"
	"context"

	"github.com/masbench/masbench/pkg/database/catalog"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

type stateFlag struct {
	State string `default:".masbench" placeholder:"DIR" help:"Where the embedded servers keep their data (default ${default})."`
}

type databaseFlag struct {
	Database string `placeholder:"URL" help:"A reader's URL for your PostgreSQL; {db} stands for a task's database. With a password, set DATABASE_URL instead: others can see a command line."`
}

func (f databaseFlag) url(a *app) string { return cmp.Or(f.Database, a.settings.Get("DATABASE_URL")) }

type dataFlags struct {
	databaseFlag
	Setup []string `sep:"none" placeholder:"PATH" help:"A .sql file or a dump, or a folder of them, to load into masbench's own PostgreSQL. Several are loaded in turn."`
}

type briefFlags struct {
	Rules    []string `sep:"none" placeholder:"FILE" help:"Business rules that every variant is given. Several files are joined."`
	Tables   []string `placeholder:"PATTERN" help:"Show agents only these tables, such as sales.*,customers."`
	Examples bool     `default:"true" negatable:"" help:"Show agents example values of category columns (the default)."`
}

// schemaOptions says what agents are told of a database. Examples are off if the flag or the suite says so.
func (f briefFlags) schemaOptions(s *suite.Suite) catalog.Options {
	options := catalog.Options{Tables: s.Tables, NoExamples: !f.Examples || s.NoExamples}
	if len(f.Tables) > 0 {
		options.Tables = f.Tables
	}
	return options
}

// load reads a suite whose data is where these flags say. With an error it may return a suite too, as suite.Load does.
func (f dataFlags) load(name string, rules ...string) (*suite.Suite, error) {
	s, err := suite.Load(name, suite.Options{Rules: rules, Setup: f.Setup})
	if s == nil {
		return nil, err
	}
	if conflict := f.preferTyped(s); conflict != nil {
		return nil, usererr.Join(err, conflict)
	}
	return s, err
}

// bind starts a host, opens or loads a suite's databases, and returns its tasks with their databases set.
// Unless it fails, the caller closes the host.
func (f dataFlags) bind(ctx context.Context, a *app, state string, s *suite.Suite) (*host, []*pb.Task, error) {
	h, err := a.newHost(state)
	if err != nil {
		return nil, nil, err
	}
	var tasks []*pb.Task
	if err = h.openDatabases(ctx, f.url(a), len(s.Setup) > 0); err == nil {
		tasks, err = h.databases.Bind(ctx, s)
	}
	if err != nil {
		h.close()
		return nil, nil, err
	}
	return h, tasks, nil
}

// setupSources returns the paths of --setup as a run stores them.
func (f dataFlags) setupSources() (paths []string) {
	for _, path := range f.Setup {
		paths = append(paths, absolute(path))
	}
	return paths
}

// preferTyped puts a typed database in the place of a suite's own setup. Twins that have a script keep it.
func (f dataFlags) preferTyped(s *suite.Suite) error {
	switch {
	case f.Database == "":
		return nil
	case s.BuiltIn:
		return usererr.New("--database: the built-in suite %s brings its own data; name your questions with --suite FILE",
			s.Name)
	case len(f.Setup) > 0:
		return usererr.New("--database and --setup both say where the data is: give one of them")
	}
	for _, task := range s.Tasks {
		delete(s.Setup, task.DB)
	}
	return nil
}
