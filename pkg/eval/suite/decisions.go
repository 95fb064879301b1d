package suite

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const reviewSuffix = ".review.yaml"

// ReviewPath returns where a suite's decisions are kept: beside its file, or in the working folder for a built-in one.
func (s *Suite) ReviewPath() string { return s.path + reviewSuffix }

// reviewFile is a suite's decisions as they are on disk.
type reviewFile struct {
	path, text string
	decisions  []decision
}

// decision is an entry of a review file.
type decision struct {
	*pb.Decision
	place string
	// line counts from 1.
	line int
	// when is its time. An entry with none takes the latest above it, so that a line added at the end comes last.
	when time.Time
}

func decisionKeys() []sheet.Column {
	return []sheet.Column{
		{Name: "task", Also: []string{"id"}},
		{Name: "decision", Also: []string{"action"}},
		{Name: "near_miss", Also: []string{"kind"}},
		{Name: "why", Also: []string{"reason"}},
		{Name: "by", Also: []string{"who"}},
		{Name: "at", Also: []string{"when"}},
		{Name: "version"},
		{Name: "after"},
		{Name: "question"},
		{Name: "sql", Also: []string{"reference"}},
	}
}

// readReview reads a review file. One that does not exist has no decisions. The error lists every faulty entry.
func readReview(path string) (*reviewFile, error) {
	text, err := sheet.ReadText(path, sheet.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return &reviewFile{path: path}, nil
	} else if err != nil {
		return nil, err
	}
	return parseReview(path, text)
}

func parseReview(path, text string) (*reviewFile, error) {
	if at := strings.Index("\n"+text, "\n<<<<<<< "); at >= 0 {
		return nil, usererr.New("%s, line %d: a merge left conflict markers; keep both sides' decisions, and delete the "+
			"lines that start with <<<<<<<, ======= and >>>>>>>", path, strings.Count(text[:at], "\n")+1)
	}
	root, err := sheet.ParseYAML(path, []byte(text))
	if err != nil {
		return nil, err
	}
	if !root.Absent() && !root.IsList() {
		return nil, root.Errorf(`expected a list of decisions, such as "- {task: T1, decision: uphold}"`)
	}
	file, form := &reviewFile{path: path, text: text}, sheet.NewForm(decisionKeys())
	var faults sheet.Faults
	var latest time.Time
	for _, item := range root.Items() {
		if row, err := form.Row(item); !faults.Add(err) {
			d, err := readDecision(row)
			if d.At == "" {
				d.when = latest
			} else if d.when.After(latest) {
				latest = d.when
			}
			if d.line = item.Line(); !faults.Add(err) {
				file.decisions = append(file.decisions, d)
			}
		}
	}
	return file, faults.Err()
}

func readDecision(row sheet.Row) (d decision, err error) {
	d = decision{place: row.Place, Decision: &pb.Decision{
		Task: row.Text("task"), Version: strings.ToLower(row.Text("version")), Sql: row.Text("sql"),
		Question: row.Text("question"), By: row.Text("by"), At: row.Text("at"), Why: row.Text("why"),
	}}
	after, err := strconv.ParseUint(cmp.Or(row.Text("after"), "0"), 10, 31)
	if d.After = int32(after); err != nil {
		return d, row.Errorf("after is %s; it must be a count of decisions", sheet.Quote(row.Text("after")))
	}
	actions := []string{pb.Accept, pb.Replace, pb.AcceptNearMiss, pb.Decline, pb.Reword, pb.Drop, pb.Uphold}
	if d.Action, err = oneOf(row, "decision", actions); err != nil {
		return d, err
	}
	needed := map[string]string{pb.Accept: "sql", pb.Replace: "sql", pb.AcceptNearMiss: "near_miss", pb.Reword: "question"}
	for _, key := range []string{"sql", "near_miss", "question"} {
		switch given := row.Text(key) != ""; {
		case !given && needed[d.Action] == key:
			return d, row.Errorf("%s needs %s", d.Action, key)
		case given && needed[d.Action] != key:
			return d, row.Errorf("%s takes no %s", d.Action, key)
		}
	}
	if d.Action == pb.AcceptNearMiss {
		d.NearMiss, err = oneOf(row, "near_miss", append(slices.Sorted(maps.Keys(pb.NearMisses)), pb.NearChart))
	} else if d.Task == "" {
		err = row.Errorf("%s needs a task", d.Action)
	}
	if err != nil || d.At == "" {
		return d, err
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if d.when, err = time.Parse(layout, d.At); err == nil {
			d.At = d.when.Format(time.RFC3339)
			return d, nil
		}
	}
	return d, row.Errorf("at is %s; write a date or a time, such as 2026-01-31 or 2026-01-31T09:30:00Z", sheet.Quote(d.At))
}

// oneOf returns the word that a key holds, whatever its letter case and separators.
func oneOf(row sheet.Row, key string, words []string) (string, error) {
	typed := row.Text(key)
	for _, word := range words {
		if sheet.NormalizeName(word) == sheet.NormalizeName(typed) {
			return word, nil
		}
	}
	return "", row.Errorf("%s is %s%s", key, sheet.Quote(typed),
		cmp.Or(sheet.Suggest(typed, words), "; write one of "+strings.Join(words, ", ")))
}
