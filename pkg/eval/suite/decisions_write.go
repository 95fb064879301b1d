package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const reviewHeader = "# Decisions from `masbench review`, one a line. To undo one, delete its line.\n"

// ReviewEdit is a change to a suite's review file that has not been saved.
type ReviewEdit struct{ before, after *reviewFile }

// EditReview makes the tasks follow the review file with some decisions added and others removed, so that the result
// can be tried before it is saved. ApplyReview goes back to what is saved.
func (s *Suite) EditReview(add, remove []*pb.Decision) (*ReviewEdit, error) {
	before, err := readReview(s.ReviewPath())
	if err != nil {
		return nil, err
	}
	file := before
	for _, d := range remove {
		above, below, found := strings.Cut(file.text, formatDecision(d))
		if !found {
			return nil, usererr.New("%s no longer has that decision as it was written", file.path)
		}
		if file, err = parseReview(file.path, strings.TrimRight(above, " ")+below); err != nil {
			return nil, err
		}
	}
	for _, d := range add {
		if file, err = parseReview(file.path, s.withDecision(file, d)); err != nil {
			return nil, usererr.New(`%s: to add to it, write each decision as an item that starts with "- "`, before.path)
		}
	}
	s.follow(file)
	return &ReviewEdit{before, file}, nil
}

// withDecision returns a review file's text with one more line, and all else as it was. Lines are kept in the order of
// the suite's tasks, so that people who decide on different tasks change different places.
func (s *Suite) withDecision(file *reviewFile, d *pb.Decision) string {
	text := file.text
	if len(file.decisions) == 0 {
		text = cmp.Or(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "[]")), reviewHeader)
	}
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n")+"\n", "\n")
	position := func(d *pb.Decision) int {
		if at, found := s.lookUp(d.Task); found {
			return at
		}
		return -1
	}
	at, indent := len(lines)-1, ""
	for _, other := range slices.Backward(file.decisions) {
		start, _, isItem := strings.Cut(lines[min(other.line, len(lines))-1], "- ")
		if !isItem || strings.TrimSpace(start) != "" {
			continue
		}
		if indent = start; position(other.Decision) > position(d) {
			// The comments above an entry belong to it.
			for at = other.line - 1; at > 1 && strings.HasPrefix(strings.TrimSpace(lines[at-1]), "#"); {
				at--
			}
		}
	}
	return strings.Join(slices.Insert(lines, at, indent+formatDecision(d)), "")
}

// plainWord matches what YAML needs no quotes for.
var plainWord = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)

// formatDecision writes an entry on one line, since git's union merge would shuffle the lines of longer ones.
func formatDecision(d *pb.Decision) string {
	var fields []string
	for _, field := range [][2]string{
		{"task", d.Task}, {"decision", d.Action}, {"near_miss", d.NearMiss}, {"why", d.Why}, {"by", d.By}, {"at", d.At},
		{"version", d.Version}, {"after", strings.TrimLeft(fmt.Sprint(d.After), "0")},
		{"question", d.Question}, {"sql", d.Sql},
	} {
		key, value := field[0], field[1]
		if value == "" {
			continue
		}
		// Go's escapes are YAML's too.
		if !plainWord.MatchString(value) || strings.EqualFold(value, "null") {
			value = strconv.Quote(textfmt.Valid(value))
		}
		fields = append(fields, key+": "+value)
	}
	return "- {" + strings.Join(fields, ", ") + "}\n"
}

// Save replaces the review file whole or not at all, and fails if it has changed since it was read. In a git
// repository, it has git keep both sides' decisions in a merge, and returns the file that it changed to that end.
func (r *ReviewEdit) Save(ctx context.Context) (attributes string, err error) {
	if r.after.text == r.before.text {
		return "", nil
	}
	path := r.after.path
	// Windows cannot lock a folder, which leaves only the comparison below.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	waiting, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, _ = lock.TryLockContext(waiting, 10*time.Millisecond)
	defer lock.Close()
	if now, err := readReview(path); err != nil {
		return "", err
	} else if now.text != r.before.text {
		return "", usererr.New("%s has just been changed by someone else: decide again", path)
	}
	if err := replaceFile(path, r.after.text); err != nil {
		return "", usererr.New("the decision cannot be saved: %w", sheet.FileError(path, err))
	}
	return mergeByUnion(filepath.Dir(path)), nil
}

// replaceFile keeps a file's mode, and a link to it.
func replaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode()) // Not every file system has modes.
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// mergeByUnion adds a rule for review files to a folder's .gitattributes, if the folder is in a git repository that
// has none. It returns that file if it did.
func mergeByUnion(dir string) string {
	const name = ".gitattributes"
	folder, err := filepath.Abs(dir)
	for ; err == nil; folder = filepath.Dir(folder) {
		if rules, _ := os.ReadFile(filepath.Join(folder, name)); strings.Contains(string(rules), "*"+reviewSuffix) {
			return ""
		}
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			break
		} else if folder == filepath.Dir(folder) {
			return ""
		}
	}
	path := filepath.Join(dir, name)
	rules, err := os.ReadFile(path)
	if len(rules) > 0 && rules[len(rules)-1] != '\n' {
		rules = append(rules, '\n')
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) ||
		replaceFile(path, string(rules)+"*"+reviewSuffix+" merge=union\n") != nil {
		return "" // The decision is saved, and a conflict is explained when it is read.
	}
	return path
}
