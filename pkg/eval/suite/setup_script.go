package suite

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/db/suites"
	"github.com/masbench/masbench/pkg/database/dump"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// source is the parts of one database's script, in the order that they run.
type source []part

// part is a file, or SQL that the suite itself holds.
type part struct {
	// The file's path, or the place of the text.
	name string
	text string
	// It is an item of a suite's list, whose items share a session.
	listed bool
}

// readSource reads a path relative to the suite, SQL text, or a list of those.
func (s *suiteReader) readSource(node sheet.Node) (source, error) {
	var parts source
	for _, item := range node.Items() {
		text, err := item.Text()
		switch {
		case err != nil:
			return nil, err
		case text == "":
		case isSQL(text):
			parts = append(parts, part{name: "the SQL at " + item.Place(), text: text + "\n", listed: true})
		case s.BuiltIn:
			data, err := suites.Files.ReadFile(text)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part{name: text, text: string(data), listed: true})
		default:
			parts = append(parts, part{name: s.pathOf(text), listed: true})
		}
	}
	return parts, nil
}

// pathOf reads a path that the suite's file gives. A suite written on Windows works elsewhere too.
func (s *Suite) pathOf(text string) string {
	path := filepath.FromSlash(strings.ReplaceAll(text, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.path), path)
}

func isSQL(text string) bool { return strings.ContainsAny(text, ";\n") }

// scriptEndings are those of the files that a folder's databases come from. Of two with one name, the earlier is read.
var scriptEndings = []string{".sql", ".sql.gz", ".dump", ".dump.gz", ".pgdump", ".backup", ".tar", ".tar.gz"}

// scriptKind returns the index of a file's ending among scriptEndings, or -1.
func scriptKind(name string) int {
	return slices.IndexFunc(scriptEndings,
		func(end string) bool { return strings.HasSuffix(strings.ToLower(name), end) })
}

func databaseName(path string) string {
	if kind := scriptKind(path); kind >= 0 {
		name := filepath.Base(path)
		return name[:len(name)-len(scriptEndings[kind])]
	}
	return stem(path)
}

// scriptsIn returns the path of each database's script in a folder.
func scriptsIn(dir string) (map[string]string, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, sheet.FileError(dir, err)
	}
	scripts := map[string]string{}
	for _, file := range files {
		kind, name := scriptKind(file.Name()), databaseName(file.Name())
		if other, taken := scripts[name]; kind >= 0 && file.Name()[0] != '.' && (!taken || kind <= scriptKind(other)) {
			scripts[name] = filepath.Join(dir, file.Name())
		}
	}
	if len(scripts) > 0 {
		return scripts, nil
	}
	// Spider and BIRD keep each database in a folder of its own.
	for _, pattern := range []string{"*.sqlite*", "*/*.sqlite*"} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return nil, usererr.New("%s holds SQLite databases, such as %s; %s", dir, found[0], dump.ConvertAdvice)
		}
	}
	return nil, usererr.New("%s: the folder holds no .sql file and no dump", dir)
}

// isFolder reports whether the part is a folder of databases, and not one database in pg_dump's directory format.
func (p part) isFolder() bool {
	info, err := os.Stat(p.name)
	return p.text == "" && err == nil && info.IsDir() && !dump.IsDirectory(p.name)
}

// check finds the files that are missing or of the wrong kind, before any server starts.
func (src source) check() error {
	var faults sheet.Faults
	for _, p := range src {
		if p.text == "" {
			faults.Add(dump.Check(p.name))
		}
	}
	return faults.Err()
}

func (s *Suite) script(src source) Script {
	names, parts := make([]string, len(src)), make([]Script, len(src))
	for i, p := range src {
		names[i] = p.name
		parts[i] = Script{Name: p.name, Open: func() (io.ReadCloser, error) { return src[i : i+1].open(dump.Open) }}
	}
	return Script{
		Name:       strings.Join(names, " + "),
		Parts:      parts,
		OneSession: src[0].listed,
		Open:       func() (io.ReadCloser, error) { return src.open(dump.Open) },
		Content:    func() (io.ReadCloser, error) { return src.open(dump.Content) },
		Warn:       func(warning string) { s.SetupWarnings = append(s.SetupWarnings, warning) },
	}
}

// open joins the parts into one text.
func (src source) open(openFile func(path string) (io.ReadCloser, error)) (io.ReadCloser, error) {
	joined := &joinedParts{}
	var readers []io.Reader
	for i, p := range src {
		var text io.Reader = strings.NewReader(p.text)
		if p.text == "" {
			file, err := openFile(p.name)
			if err != nil {
				return nil, errors.Join(err, joined.Close())
			}
			text, joined.files = file, append(joined.files, file)
		}
		if i > 0 {
			// A file may end in a comment, or with no semicolon.
			readers = append(readers, strings.NewReader("\n;"))
		}
		readers = append(readers, text)
	}
	joined.Reader = io.MultiReader(readers...)
	return joined, nil
}

type joinedParts struct {
	io.Reader
	files []io.Closer
}

func (j *joinedParts) Close() (err error) {
	for _, file := range j.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
