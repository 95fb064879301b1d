package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Databases is where a suite's databases are.
type Databases struct {
	SQL *sqltool.Tool
	// Own may be nil for a suite with no setup.
	Own *owndb.Server
	// UserURL is the reader of the user's server, or "".
	UserURL string
}

// Bind loads the databases that a suite brings, checks that the others can be read, and returns its tasks with their
// databases set.
func (d Databases) Bind(ctx context.Context, s *suite.Suite) ([]*pb.Task, error) {
	if d.Own != nil {
		d.Own.Spare(slices.AppendSeq(slices.Clone(s.Unused), maps.Keys(s.Setup)))
	}
	bound := map[string]*pb.Database{}
	var faults []error
	for _, task := range s.Tasks {
		for _, name := range append([]string{task.DB}, s.Twins[task.DB]...) {
			if _, tried := bound[name]; tried {
				continue
			}
			database, err := d.open(ctx, s, task, name)
			bound[name], faults = database, append(faults, err)
			// A fault in one script says nothing about the next.
			if _, scripted := s.Setup[name]; err != nil && (!scripted || !usererr.Is(err)) {
				return nil, usererr.Join(faults...)
			}
		}
	}
	if err := usererr.Join(faults...); err != nil {
		return nil, err
	}
	tasks := make([]*pb.Task, len(s.Tasks))
	for i, task := range s.Tasks {
		tasks[i] = proto.CloneOf(task.Task)
		tasks[i].Database = bound[task.DB]
		for _, twin := range s.Twins[task.DB] {
			database := proto.CloneOf(bound[twin])
			database.Label = twin
			tasks[i].Twins = append(tasks[i].Twins, database)
		}
	}
	return tasks, nil
}

func (d Databases) open(ctx context.Context, s *suite.Suite, task suite.Task, name string) (*pb.Database, error) {
	if script, ok := s.Setup[name]; ok {
		return d.Own.Load(ctx, name, script)
	}
	switch named := strings.Contains(d.UserURL, "{db}"); {
	case d.UserURL == "":
		return nil, usererr.New("the suite has no database: set DATABASE_URL (or --database), or give --setup with its SQL")
	case named && name == "":
		return nil, usererr.New("%s names no database to stand for {db} in the URL", task.Place)
	case !named && name != task.DB:
		return nil, usererr.New("the twin %q needs {db} in the database URL, or a setup of its own", name)
	case !named:
		// Every task runs in the one database, whatever its file calls it.
		name = ""
	}
	database := &pb.Database{Name: name}
	if err := d.SQL.Verify(ctx, database); err != nil {
		// Before a run, a server that does not answer is most likely a wrong address.
		return nil, usererr.New("%w", err)
	}
	return database, nil
}
