package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// readSetup reads a script for all tasks, a folder, or a mapping of database names to scripts.
func (s *suiteReader) readSetup(node sheet.Node) (err error) {
	if !node.IsMapping() {
		s.setup, err = s.readSource(node)
		return err
	}
	entries, err := node.Entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if s.sources[entry.Key], err = s.readSource(entry.Value); err != nil {
			return err
		}
		if len(s.sources[entry.Key]) == 0 {
			return entry.At.Errorf("database %s has no script", sheet.Quote(entry.Key))
		}
	}
	s.hasSetup = len(entries) > 0
	return nil
}

const maxTwins = 1000

// readTwins reads a list of twins for the suite's one database, or such a list for each database.
// A twin is a script or the name of a database.
func (s *suiteReader) readTwins(node sheet.Node) (err error) {
	used := s.databases()
	entries := []sheet.Entry{{Key: used[0], At: node, Value: node}}
	if node.IsMapping() {
		if entries, err = node.Entries(); err != nil {
			return err
		}
	} else if !node.Absent() && len(used) > 1 {
		return node.Errorf(`the tasks use several databases, so list the twins under each one's name, ` +
			`as in "shop: [shop_twin]"`)
	}
	twins := 0
	for _, entry := range entries {
		database, ok := matchName(entry.Key, used)
		if slices.Equal(used, []string{""}) && len(entries) == 1 {
			// No task names its database, so it takes the name that its twins are listed under.
			database, ok = entry.Key, true
			s.setTaskDatabase(database)
		}
		if !ok {
			return entry.At.Errorf("no task uses the database %s%s", sheet.Quote(entry.Key), sheet.Suggest(entry.Key, used))
		}
		for _, item := range entry.Value.Items() {
			if twins++; twins > maxTwins {
				return item.Errorf("more than the limit of %d twins", maxTwins)
			}
			name, err := s.readTwin(item)
			if err != nil {
				return err
			}
			s.Twins[database] = append(s.Twins[database], name)
		}
	}
	return nil
}

func (s *suiteReader) readTwin(item sheet.Node) (string, error) {
	if !item.IsList() {
		if name, err := item.Text(); err != nil || !isSQL(name) && scriptKind(name) < 0 {
			return name, err
		}
	}
	src, err := s.readSource(item)
	if err != nil {
		return "", err
	}
	if len(src) == 0 {
		return "", item.Errorf("the twin has no script")
	}
	name := s.unusedName("twin")
	s.sources[name] = src
	return name, nil
}

// unusedName returns a database name like wanted that no script or task has yet.
func (s *suiteReader) unusedName(wanted string) string {
	name := wanted
	for n := 2; s.sources[name] != nil || slices.ContainsFunc(s.Tasks, func(t Task) bool { return t.DB == name }); n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	return name
}

// databases lists the names that the tasks use, in order of first use.
func (s *Suite) databases() []string {
	var names []string
	seen := map[string]bool{}
	for _, task := range s.Tasks {
		if !seen[task.DB] {
			seen[task.DB] = true
			names = append(names, task.DB)
		}
	}
	return names
}

// resolveDatabases decides each task's database and fills Setup. Paths from the command line replace the suite's own
// setup.
func (s *suiteReader) resolveDatabases(paths []string) error {
	for _, task := range s.Tasks {
		if strings.Contains(task.DB, "://") || strings.Contains(task.DB, "password=") {
			return usererr.New("%s: database takes a name, not an address; give the URL with --database or DATABASE_URL",
				task.Place)
		}
	}
	setup := s.setup
	if len(paths) > 0 {
		setup = nil
		for _, path := range paths {
			setup = append(setup, part{name: path})
		}
	}
	s.hasSetup = s.hasSetup || len(setup) > 0
	if slices.ContainsFunc(setup, part.isFolder) {
		if err := s.addFolders(setup); err != nil {
			return err
		}
	} else if len(setup) > 0 {
		s.useSingleDatabase(setup)
	}
	if err := s.addTaskTwins(); err != nil {
		return err
	}
	if s.hasSetup {
		if err := s.matchScripts(); err != nil {
			return err
		}
	}
	s.keepUsedDatabases()
	var faults sheet.Faults
	for _, name := range slices.Sorted(maps.Keys(s.sources)) {
		faults.Add(s.sources[name].check())
	}
	return faults.Err()
}

// addFolders makes a database of each script in the folders. Scripts of one name in several folders run in turn.
func (s *suiteReader) addFolders(folders source) error {
	found := map[string]source{}
	for _, folder := range folders {
		if !folder.isFolder() {
			return usererr.New("%s is not a folder: a setup is either files for one database, or folders of databases",
				folder.name)
		}
		scripts, err := scriptsIn(folder.name)
		if err != nil {
			return err
		}
		for name, path := range scripts {
			found[name] = append(found[name], part{name: path})
		}
	}
	maps.Copy(s.sources, found)
	return nil
}

// useSingleDatabase puts every task on one database, whatever names the tasks give.
func (s *suiteReader) useSingleDatabase(src source) {
	used := s.databases()
	twins := s.Twins[used[0]]
	named := len(s.Twins) > 0 || slices.ContainsFunc(s.Tasks, func(t Task) bool { return len(t.twins) > 0 })
	if len(used) > 1 && named {
		twins = nil
		for i := range s.Tasks {
			s.Tasks[i].twins = nil
		}
		s.warn("the twins are left out, because one setup file replaces the %d databases that they belong to", len(used))
	}
	name := used[0]
	if name == "" || len(used) > 1 {
		name = "main"
		if src[0].text == "" {
			name = databaseName(src[0].name)
		}
		name = s.unusedName(name)
	}
	s.setTaskDatabase(name)
	s.sources[name], s.Twins = src, map[string][]string{name: twins}
}

func (s *suiteReader) setTaskDatabase(database string) {
	for i := range s.Tasks {
		s.Tasks[i].DB = database
	}
}

// matchScripts finds the script of each task's database and twins, and respells their names as the scripts have them.
func (s *suiteReader) matchScripts() error {
	scripts := slices.Sorted(maps.Keys(s.sources))
	twins, mains := map[string][]string{}, slices.Clone(scripts)
	for _, database := range slices.Sorted(maps.Keys(s.Twins)) {
		for _, twin := range s.Twins[database] {
			name, ok := matchName(twin, scripts)
			if !ok {
				return usererr.New("%s: the setup has no script for the twin %s%s",
					s.Name, sheet.Quote(twin), sheet.Suggest(twin, scripts))
			}
			twins[database] = append(twins[database], name)
			mains = slices.DeleteFunc(mains, func(main string) bool { return main == name })
		}
	}
	s.Twins = map[string][]string{}
	var faults sheet.Faults
	lacking := map[string]bool{}
	for i, task := range s.Tasks {
		name, ok := task.DB, s.sources[task.DB] != nil
		switch {
		case ok, lacking[name], faults.Full():
		case name == "" && len(mains) == 1:
			name = mains[0]
		case name == "":
			faults.Add(usererr.New("%s: the task names no database, and the setup has several: %s", task.Place,
				abbreviate(mains)))
		default:
			if name, ok = matchName(name, scripts); !ok {
				lacking[task.DB] = true
				faults.Add(usererr.New("%s: the setup has no script for the database %s%s", task.Place,
					sheet.Quote(task.DB), cmp.Or(sheet.Suggest(task.DB, scripts), "; it has "+abbreviate(scripts))))
			}
		}
		// Tasks may spell one database's name in several ways.
		for _, twin := range twins[task.DB] {
			if !slices.Contains(s.Twins[name], twin) {
				s.Twins[name] = append(s.Twins[name], twin)
			}
		}
		delete(twins, task.DB)
		s.Tasks[i].DB = name
	}
	return faults.Err()
}

// matchName finds a name as it is typed, or else in another letter case.
func matchName(typed string, names []string) (string, bool) {
	if slices.Contains(names, typed) {
		return typed, true
	}
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) })
	if i < 0 {
		return "", false
	}
	return names[i], true
}

// keepUsedDatabases limits Setup and Twins to what the tasks need.
func (s *Suite) keepUsedDatabases() {
	sources, twins := map[string]source{}, map[string][]string{}
	s.Setup = map[string]Script{}
	for _, database := range s.databases() {
		if len(s.Twins[database]) > 0 {
			twins[database] = s.Twins[database]
		}
		for _, name := range append([]string{database}, twins[database]...) {
			if src := s.sources[name]; src != nil {
				sources[name], s.Setup[name] = src, s.script(src)
			}
		}
	}
	for name := range s.sources {
		if sources[name] == nil {
			s.Unused = append(s.Unused, name)
		}
	}
	s.sources, s.Twins = sources, twins
}
