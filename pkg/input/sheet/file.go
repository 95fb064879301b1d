// Package sheet reads the files that people write by hand or save from a spreadsheet: plain text,
// YAML, and tables in CSV, TSV, xlsx, JSON or JSON Lines. Every error is one line that names the
// file, the place and the cause, and is marked as the user's.
package sheet

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// MB is the unit of the size limits.
const MB = 1 << 20

// ReadFile returns a file's bytes, and refuses one of more than limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, FileError(path, err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge(path, limit)
	}
	return data, nil
}

// FileError words a failure to open or read path. It still matches fs.ErrNotExist where err does.
func FileError(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return usererr.New("%s: %w", path, err)
}

func tooLarge(path string, limit int64) error {
	return usererr.New("%s: larger than the limit of %d MB", path, limit/MB)
}

// ReadText returns a file's text with no byte-order mark and with \n for every line end.
func ReadText(path string, limit int64) (string, error) {
	data, err := ReadFile(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(path, data)
}

// Decoder turns text that starts with a byte-order mark into UTF-8, and leaves other bytes alone.
func Decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decode is ReadText for a file's bytes.
func Decode(path string, data []byte) (string, error) {
	data, _, err := transform.Bytes(Decoder(), data)
	if err != nil {
		return "", FileError(path, err)
	}
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return unixLines(string(data)), nil
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
	}
	return "", usererr.New("%s, line %d: not UTF-8 text; save the file as UTF-8", path, number)
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
