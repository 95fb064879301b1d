package suite

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/transform"

	"github.com/masbench/masbench/db/suites"
	"github.com/masbench/masbench/pkg/sheet"
)

// source is the parts of one database's script, in the order that they run.
type source []part

// part is a file, or SQL that the suite itself holds.
type part struct {
	// The file's path, or the place of the text.
	name string
	text string
}

// readSource reads a path relative to dir, SQL text, or a list of those.
func (s *draft) readSource(node sheet.Node, dir string) (source, error) {
	var parts source
	for _, item := range node.Items() {
		text, err := item.Text()
		switch {
		case err != nil:
			return nil, err
		case text == "":
		case isSQL(text):
			parts = append(parts, part{name: "the SQL at " + item.Place(), text: text + "\n"})
		case s.BuiltIn:
			data, err := suites.Files.ReadFile(text)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part{name: text, text: string(data)})
		default:
			// A suite written on Windows works elsewhere too.
			path := filepath.FromSlash(strings.ReplaceAll(text, `\`, "/"))
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			parts = append(parts, part{name: path})
		}
	}
	return parts, nil
}

func isSQL(text string) bool { return strings.ContainsAny(text, ";\n") }

func isSQLFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".sql") }

func (src source) isFolder() bool {
	if len(src) != 1 || src[0].text != "" {
		return false
	}
	info, err := os.Stat(src[0].name)
	return err == nil && info.IsDir()
}

// check finds a missing file before any server starts.
func (src source) check() error {
	for _, p := range src {
		if p.text != "" {
			continue
		}
		info, err := os.Stat(p.name)
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New("not a regular file, which a setup script must be")
		}
		if err != nil {
			return sheet.FileError(p.name, err)
		}
	}
	return nil
}

func (src source) script() Script {
	names := make([]string, len(src))
	for i, p := range src {
		names[i] = p.name
	}
	return Script{Name: strings.Join(names, " + "), Open: src.open}
}

func (src source) open() (io.ReadCloser, error) {
	var joined joinedFiles
	var readers []io.Reader
	for i, p := range src {
		if i > 0 {
			// A file may end in a comment, or with no semicolon.
			readers = append(readers, strings.NewReader("\n;"))
		}
		if p.text != "" {
			readers = append(readers, strings.NewReader(p.text))
			continue
		}
		file, err := os.Open(p.name)
		if err != nil {
			return nil, errors.Join(sheet.FileError(p.name, err), joined.Close())
		}
		joined.files = append(joined.files, file)
		readers = append(readers, transform.NewReader(file, sheet.Decoder()))
	}
	joined.Reader = io.MultiReader(readers...)
	return joined, nil
}

type joinedFiles struct {
	io.Reader
	files []*os.File
}

func (j joinedFiles) Close() (err error) {
	for _, file := range j.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
