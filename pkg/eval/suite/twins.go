package suite

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/dump"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// twinSeparators may stand between the twins in one cell.
const twinSeparators = ",;|\n"

// addTaskTwins gives each task's database the twins that the task names. The setup's scripts must be known.
func (s *suiteReader) addTaskTwins() error {
	var faults sheet.Faults
	// A cell that was filled down is read once.
	seen := map[[2]string]bool{}
	for _, task := range s.Tasks {
		for _, twin := range s.splitTwins(task.twins) {
			if key := [2]string{task.DB, twin}; !seen[key] {
				if seen[key] = true; len(seen) > maxTwins {
					return usererr.New("%s: more than the limit of %d twins", task.Place, maxTwins)
				}
				if err := s.addTaskTwin(task.DB, twin); err != nil {
					faults.Add(usererr.New("%s: %w", task.Place, err))
				}
			}
		}
	}
	return faults.Err()
}

// splitTwins cuts cells into twins. A file's name may hold a separator.
func (s *Suite) splitTwins(cells []string) (twins []string) {
	for _, line := range splitAny(cells, "\n") {
		if strings.ContainsAny(line, twinSeparators) && !exists(s.pathOf(line)) {
			twins = append(twins, splitAny([]string{line}, twinSeparators)...)
		} else {
			twins = append(twins, line)
		}
	}
	return twins
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *suiteReader) addTaskTwin(database, twin string) error {
	name, scripts := twin, slices.Sorted(maps.Keys(s.sources))
	switch known, isKnown := matchName(twin, scripts); {
	case scriptKind(twin) >= 0:
		path := s.pathOf(twin)
		if err := dump.Check(path); err != nil {
			return usererr.New("the twin cannot be read: %w", err)
		}
		name = s.nameScript(path, scripts)
	case isKnown:
		name = known
	case s.hasSetup:
		return usererr.New("the setup has no script for the twin %s%s; give the name of one, or the path of a .sql file",
			sheet.Quote(twin), sheet.Suggest(twin, scripts))
	case strings.ContainsAny(twin, `/\=()`) || len(twin) > maxNameBytes:
		// It is not quoted, since an address may hold a password.
		return usererr.New("a twin is the name of a database or the path of a .sql file, and not an address or SQL")
	}
	if strings.EqualFold(name, database) {
		return usererr.New("the twin %s is the task's own database; a twin has the same tables and other rows",
			sheet.Quote(twin))
	}
	if !slices.Contains(s.Twins[database], name) {
		s.Twins[database] = append(s.Twins[database], name)
	}
	return nil
}

// nameScript returns the name of the database that a file fills: one of the scripts, or else a new one.
func (s *suiteReader) nameScript(path string, scripts []string) string {
	file, _ := os.Stat(path)
	for _, name := range scripts {
		if src := s.sources[name]; len(src) == 1 && src[0].text == "" {
			if other, err := os.Stat(src[0].name); err == nil && os.SameFile(file, other) {
				return name
			}
		}
	}
	name := s.unusedName(databaseName(path))
	s.sources[name] = source{{name: path, listed: true}}
	return name
}

// exportTwins returns the cell that names each database's twins in a table at path. A twin that is neither a name nor
// one file gets a file of its own.
func (s *Suite) exportTwins(path string) (cells map[string]string, files []File, err error) {
	cells = map[string]string{}
	for _, database := range s.databases() {
		var twins []string
		for _, twin := range s.Twins[database] {
			switch src := s.sources[twin]; {
			case len(src) == 1 && src[0].text == "":
				twin, err = relativeTo(filepath.Dir(path), src[0].name)
			case len(src) > 0:
				file := File{Path: fmt.Sprintf("%s.twin%d.sql", strings.TrimSuffix(path, filepath.Ext(path)), len(files)+1)}
				file.Data, err = s.scriptText(twin)
				twin, files = filepath.Base(file.Path), append(files, file)
			}
			if err != nil {
				return nil, nil, err
			}
			twins = append(twins, twin)
		}
		cells[database] = strings.Join(twins, "\n")
	}
	return cells, files, nil
}

// relativeTo returns a path as it is seen from dir, or in full if it lies outside.
func relativeTo(dir, path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path), nil
}
