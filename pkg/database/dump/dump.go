// Package dump opens a database's file as SQL text, whichever of pg_dump's formats it has.
// Every error names the file and is marked as the user's.
package dump

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/transform"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// ConvertAdvice tells what to do with another system's database.
const ConvertAdvice = "masbench runs PostgreSQL, so convert the data first, for example with pgloader and then pg_dump"

// tocFile is the file that lists what an archive in the tar or the directory format holds.
const tocFile = "toc.dat"

const unpackAdvice = "; unpack it first"

// otherFormats lists the first bytes of files that are mistaken for a dump.
var otherFormats = [][2]string{
	{"SQLite format 3\x00", "a SQLite database; " + ConvertAdvice},
	{"PK\x03\x04", "a zip archive or a workbook, not SQL" + unpackAdvice},
	{"\x28\xb5\x2f\xfd", "compressed with zstd" + unpackAdvice},
	{"\x04\x22\x4d\x18", "compressed with lz4" + unpackAdvice},
	{"\xfd7zXZ", "compressed with xz" + unpackAdvice},
	{"BZh", "compressed with bzip2" + unpackAdvice},
}

// IsDirectory reports whether path is a dump in pg_dump's directory format.
func IsDirectory(path string) bool {
	_, err := os.Stat(filepath.Join(path, tocFile))
	return err == nil
}

// Check reads the first bytes of a dump, and fails if Open would refuse it for its kind.
func Check(path string) error {
	f, err := openFile(path)
	if err != nil {
		return err
	}
	return f.Close()
}

// Open returns a dump's SQL, without a byte-order mark. An archive is read through pg_restore.
func Open(path string) (io.ReadCloser, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	if f.isArchive {
		return restore(path, f)
	}
	return f, nil
}

// Content returns bytes that change only when the dump does: the SQL, or an archive as it is stored.
// pg_restore's output would not do, since it holds a random key.
func Content(path string) (io.ReadCloser, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// file is a dump's bytes, decompressed if it is gzipped.
type file struct {
	io.Reader
	io.Closer
	isArchive bool
}

func openFile(path string) (*file, error) {
	if IsDirectory(path) {
		path = filepath.Join(path, tocFile) // It holds the time of the dump.
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, usererr.New("%s: not a regular file, which a setup script must be", path)
	}
	stored, err := os.Open(path)
	if err != nil {
		return nil, sheet.FileError(path, err)
	}
	f := &file{Closer: stored}
	if f.Reader, f.isArchive, err = unpack(stored); err != nil {
		return nil, errors.Join(sheet.FileError(path, err), stored.Close())
	}
	return f, nil
}

func unpack(stored io.Reader) (_ io.Reader, isArchive bool, _ error) {
	in := bufio.NewReader(stored)
	if starts(in, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, false, errors.New("a damaged gzip file")
		}
		in = bufio.NewReader(unzipped)
	}
	for _, kind := range otherFormats {
		if starts(in, kind[0]) {
			return nil, false, errors.New(kind[1])
		}
	}
	if starts(in, "PGDMP") || starts(in, tocFile+"\x00") {
		return in, true, nil
	}
	return transform.NewReader(in, sheet.Decoder()), false, nil
}

func starts(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic)) // An error comes again with the first read.
	return string(head) == magic
}

var dialects = []struct {
	name  string
	signs *regexp.Regexp
}{
	{"SQLite", regexp.MustCompile(`(?im)^\s*PRAGMA\s|\bAUTOINCREMENT\b|\bsqlite_sequence\b|\bWITHOUT ROWID\b`)},
	{"MySQL", regexp.MustCompile(`(?im)^-- (MySQL|MariaDB|phpMyAdmin) .*dump|/\*M?!\d{5}|\bAUTO_INCREMENT\b` +
		`|\bENGINE\s*=|^\s*(LOCK TABLES|USE|SET (FOREIGN_KEY_CHECKS|SQL_MODE))\b`)},
	{"MySQL or SQLite", regexp.MustCompile("(?i)\\b(TABLE|INTO|EXISTS)\\s+`")},
}

// Dialect names the other database system that SQL seems to be written for, or returns "".
// It is meant for SQL that PostgreSQL has refused.
func Dialect(sql ...string) string {
	text := strings.Join(sql, "\n")
	for _, dialect := range dialects {
		if dialect.signs.MatchString(text) {
			return dialect.name
		}
	}
	return ""
}
