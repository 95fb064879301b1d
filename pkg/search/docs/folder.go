// Package docs makes a folder of Markdown, text and HTML a search source. The command indexes the folder
// in PostgreSQL, and a worker that cannot see the folder searches the index.
package docs

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	maxFileBytes   = 16 * sheet.MB
	maxFolderBytes = 256 * sheet.MB
	// indexVersion is part of a folder's hash. Raise it when the same files would be indexed in another way.
	indexVersion = "1"
)

// Folder is the text of a folder's pages.
type Folder struct {
	// Skipped says why each page that could not be read was left out.
	Skipped []string
	files   []file
}

type file struct{ path, text string }

func readerFor(name string) func(text string) page {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return readMarkdown
	case ".txt", ".text", ".rst":
		return readText
	case ".html", ".htm", ".xhtml":
		return readHTML
	}
	return nil
}

// Read reads every page under root, apart from hidden ones. name stands for root in messages.
func Read(root fs.FS, name string) (*Folder, error) {
	f := &Folder{}
	paths, err := f.list(root, name)
	if err != nil {
		return nil, err
	}
	for _, file := range paths {
		if err := f.read(root, name, file); err != nil {
			f.Skipped = append(f.Skipped, err.Error())
		}
	}
	switch {
	case len(f.files) > 0:
		return f, nil
	case len(f.Skipped) > 0:
		return nil, usererr.New("no page can be read: %s", f.Skipped[0])
	}
	return nil, usererr.New("%s has no Markdown, text or HTML file with any text in it", name)
}

// list looks only at sizes, so that a folder past the limit is refused before any of it is read.
func (f *Folder) list(root fs.FS, name string) (paths []string, err error) {
	var total int64
	err = fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		shown := filepath.Join(name, file)
		if err == nil && file != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		var info fs.FileInfo
		if err == nil {
			if entry.IsDir() || readerFor(file) == nil && entry.Type() != fs.ModeSymlink {
				return nil
			}
			info, err = fs.Stat(root, file)
		}
		switch {
		case err != nil:
			f.Skipped = append(f.Skipped, sheet.FileError(shown, err).Error())
		case info.IsDir(), readerFor(file) == nil:
			// A link within the folder leads to what is read under its own name.
		case info.Size() > maxFileBytes:
			f.Skipped = append(f.Skipped, fmt.Sprintf("%s: larger than the limit of %d MB", shown, maxFileBytes/sheet.MB))
		case info.Mode().IsRegular():
			if total += info.Size(); total > maxFolderBytes {
				return usererr.New("%s has more than the limit of %d MB of pages: name a folder inside it",
					name, maxFolderBytes/sheet.MB)
			}
			paths = append(paths, file)
		}
		return nil
	})
	return paths, err
}

func (f *Folder) read(root fs.FS, name, path string) error {
	shown := filepath.Join(name, path)
	data, err := fs.ReadFile(root, path)
	if err != nil {
		return sheet.FileError(shown, err)
	}
	text, err := sheet.Decode(shown, data)
	if strings.TrimSpace(text) != "" {
		f.files = append(f.files, file{path, text})
	}
	return err
}

// Pages returns the number of pages that were read.
func (f *Folder) Pages() int { return len(f.files) }

// Title returns the title of the folder's index or README, or "".
func (f *Folder) Title() string {
	for _, file := range f.files {
		if name := strings.ToLower(strings.TrimSuffix(file.path, path.Ext(file.path))); name == "index" || name == "readme" {
			title, _ := cut(readerFor(file.path)(file.text).title, 200)
			return title
		}
	}
	return ""
}

// Hash identifies the pages and their paths, wherever the folder is.
func (f *Folder) Hash() string {
	sum := sha256.New()
	fmt.Fprintln(sum, indexVersion)
	for _, file := range f.files {
		fmt.Fprintf(sum, "%s\x00%s\x00", file.path, file.text)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
