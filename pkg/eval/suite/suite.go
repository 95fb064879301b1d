// Package suite loads the tasks of an experiment, with their rules and databases, from a YAML file,
// a table or the binary itself.
package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/db/suites"
	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const maxRulesBytes = 1 * sheet.MB

// Suite is a set of tasks with their business rules and databases.
type Suite struct {
	Name    string
	BuiltIn bool
	Rules   string
	// Patterns for the tables that agents are shown; none means all.
	Tables []string
	// NoExamples keeps example values out of the schema that agents are shown.
	NoExamples bool
	Templates  []*pb.Template
	Tasks      []Task
	// The script of each database, twins too, that is loaded into masbench's own PostgreSQL.
	// Any other name fills {db} in the user's URL.
	Setup map[string]Script
	// The names of the databases that have a script and that no task reads.
	Unused []string
	// The names of each database's twins.
	Twins    map[string][]string
	Warnings []string
	// How files of answers were read, where there was a choice.
	Notes []string
	// The warnings from loading the scripts of Setup.
	SetupWarnings []string
	// The decisions that ApplyReview set aside, or that conflict with another person's.
	ReviewWarnings []string

	// Its file, or its name if it is built in.
	path string
	// Where each script of Setup comes from.
	sources map[string]source
	index   *index
	// The normalized titles of the suite's file, if it is a table.
	titles map[string]bool
}

// Task is a question and its references. Its Database, Twins, Brief and Expected, and the answers in its Conversation,
// are left for the planner.
type Task struct {
	*pb.Task
	// The database's name: a key of Setup and Twins, or "" for the one that the user's URL names.
	DB string
	// The file and row, for messages.
	Place string

	// Its number in the file, from 1, and the id and the database that the file gives it. Others may share that id.
	number           int
	givenID, givenDB string
	// Its references as the file writes them, before the shorthand is expanded.
	written []string
	// The twins that it names for its database, as the file writes them.
	twins []string
	// The file says whether it is ordered, so that is not inferred.
	orderGiven bool
	// The task before any decision of a review. It is nil if there is none.
	original *pb.Task
	// The task that it follows, or nil.
	parent *Task
}

// Script is the SQL that fills a database.
type Script = owndb.Script

// Options holds what the command line adds to a suite.
type Options struct {
	// Text files of business rules, which follow the suite's own.
	Rules []string
	// Scripts or dumps that together make one database for all tasks, or folders with a file for each database.
	Setup []string
}

// Load reads a built-in suite by its name, or a YAML or table file by its path. The error lists every problem found,
// for usererr.Split. With an error it may also return a suite of the tasks that could be read, which is only for
// finding more problems.
func Load(nameOrPath string, options Options) (*Suite, error) {
	s, err := open(nameOrPath)
	if err != nil {
		return nil, err
	}
	return s.finish(options)
}

// finish adds the command line's rules and setup, and gives each task its id and database.
func (s *suiteReader) finish(options Options) (*Suite, error) {
	for _, path := range options.Rules {
		rules, err := ReadRules(path)
		if !s.faults.Add(err) && rules == "" {
			s.warn("%s holds no rules", path)
		}
		s.Rules = strings.TrimSpace(s.Rules + "\n" + rules)
	}
	for i, task := range s.Tasks {
		s.Tasks[i].givenID, s.Tasks[i].givenDB = task.Id, task.DB
	}
	s.numberTasks()
	s.resolveFollows()
	if len(s.unusedSQL) > 0 {
		s.warn("%s: the sql of a task that expects a refusal is not used: %s", s.path, abbreviate(s.unusedSQL))
	}
	if len(s.Tasks) == 0 || s.databasesUnknown || s.faults.Add(s.resolveDatabases(options.Setup)) {
		return nil, s.faults.Err()
	}
	s.checkConversations()
	s.linkConversations()
	return &s.Suite, s.faults.Err()
}

// ReadRules reads a text file of business rules.
func ReadRules(path string) (string, error) {
	rules, err := sheet.ReadText(path, maxRulesBytes)
	return trimLines(rules), err
}

// Starter returns a commented suite that brings its own tiny database.
func Starter() []byte { return []byte(suites.Starter) }

// StarterSuite returns the suite that Starter holds.
func StarterSuite() (*Suite, error) {
	s := newSuiteReader("starter")
	if err := s.readYAML("starter", Starter()); err != nil {
		return nil, err
	}
	return s.finish(Options{})
}

// suiteReader is a suite while it is being loaded.
type suiteReader struct {
	Suite
	// The suite's own setup, where it names no database.
	setup source
	// With any setup, every database needs a script.
	hasSetup bool
	// Bytes of references so far, which expansion may make many more than the file has.
	referenceBytes int
	// Tags and paraphrases so far.
	labels int
	// Tasks so far, with those that were left out for a fault.
	numbered int
	faults   sheet.Faults
	// The ids of the tasks that were left out.
	faultyIDs map[string]bool
	// The ids of the tasks that expect a refusal and have sql.
	unusedSQL []string
	// An error has left it unknown which databases the tasks use.
	databasesUnknown bool
}

func newSuiteReader(path string) *suiteReader {
	return &suiteReader{faultyIDs: map[string]bool{}, Suite: Suite{
		Name: stem(path), Twins: map[string][]string{}, path: path, sources: map[string]source{},
	}}
}

// open reads a suite's file. Errors that do not stop the reading are left in the reader's faults.
func open(nameOrPath string) (*suiteReader, error) {
	builtIn := suites.Names
	if name := strings.ToLower(nameOrPath); slices.Contains(builtIn, name) {
		data, err := suites.Files.ReadFile(name + ".yaml")
		if err != nil {
			return nil, err
		}
		s := newSuiteReader(name)
		s.BuiltIn = true
		return s, s.readYAML(name, data)
	}
	data, err := sheet.ReadFile(nameOrPath, sheet.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usererr.New("no suite %q: it is neither a file nor built in%s", nameOrPath,
			cmp.Or(sheet.Suggest(nameOrPath, builtIn), " ("+strings.Join(builtIn, ", ")+")"))
	}
	if err != nil {
		return nil, err
	}
	s := newSuiteReader(nameOrPath)
	if isYAML(nameOrPath, data) {
		return s, s.readYAML(nameOrPath, data)
	}
	return s, s.readTable(nameOrPath, data)
}

// isYAML also holds for the YAML layout written as JSON, whose rules a table's reader would not see.
func isYAML(path string, data []byte) bool {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		var layout struct{ Tasks json.RawMessage }
		text, err := sheet.Decode(path, data)
		return err == nil && strings.HasPrefix(strings.TrimSpace(text), "{") &&
			json.Unmarshal([]byte(text), &layout) == nil && layout.Tasks != nil
	}
	return IsYAMLName(path)
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// trimLines drops blank lines and the spaces that end a line, so that neither costs tokens or changes the hash.
func trimLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRight(line, " \t\n"+"\u00a0"))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
