package suite

import (
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// ForQuestion returns a suite whose only task is a question with no reference. It takes its rules and its database from
// the suite that nameOrPath names, if that is not empty. database says which one, where there are several.
func ForQuestion(nameOrPath, database, question string, options Options) (*Suite, error) {
	s := newSuiteReader("question")
	if nameOrPath != "" {
		var err error
		if s, err = open(nameOrPath); err != nil {
			return nil, err
		}
		if err := s.faults.Err(); err != nil {
			return nil, err
		}
		used := s.databases()
		name, ok := matchName(database, used)
		if database == "" && len(used) == 1 {
			name, ok = used[0], true
		}
		if !ok {
			return nil, usererr.New("--db must name one of the suite's databases (%s)", strings.Join(used, ", "))
		}
		database = name
	}
	s.Tasks = []Task{{Task: &pb.Task{Id: "question", Question: question}, DB: database, Place: "the question (see --db)"}}
	s.unusedSQL = nil
	if _, err := s.finish(options); err != nil {
		return nil, err
	}
	s.Twins = nil
	s.keepUsedDatabases()
	return &s.Suite, nil
}
