package suite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// index finds tasks by id. A loose key that two ids share maps to -1.
type index struct {
	exact, loose map[string]int
	misses       int
}

// looseID ignores letter case, and what a spreadsheet does to a number: 007 and 7.0 are 7.
func looseID(id string) string {
	if number, err := strconv.ParseUint(strings.TrimSuffix(id, ".0"), 10, 64); err == nil {
		return strconv.FormatUint(number, 10)
	}
	return strings.ToLower(id)
}

// Find returns the position in Tasks of the task with this id, forgiving letter case.
// It is not safe for concurrent use.
func (s *Suite) Find(id string) (int, error) {
	if i, ok := s.lookUp(id); ok {
		return i, nil
	}
	return 0, s.noTask(id)
}

// maxSuggestions bounds the searches for a near id, each of which reads all ids.
const maxSuggestions = 10

func (s *Suite) noTask(id string) error {
	var advice string
	if s.index.misses++; s.index.misses <= maxSuggestions {
		ids := make([]string, len(s.Tasks))
		for i, task := range s.Tasks {
			ids[i] = task.Id
		}
		advice = cmp.Or(sheet.Suggest(id, ids), "; its tasks are "+abbreviate(ids))
	}
	return usererr.New("suite %s has no task %s%s", s.Name, sheet.Quote(id), advice)
}

func (s *Suite) lookUp(id string) (int, bool) {
	if s.index == nil {
		s.index = &index{exact: map[string]int{}, loose: map[string]int{}}
		for i, task := range s.Tasks {
			s.index.exact[task.Id] = i
			key := looseID(task.Id)
			if _, shared := s.index.loose[key]; shared {
				i = -1
			}
			s.index.loose[key] = i
		}
	}
	if i, ok := s.index.exact[id]; ok {
		return i, true
	}
	i, ok := s.index.loose[looseID(id)]
	return i, ok && i >= 0
}

// Select keeps the tasks that any of the choices names, in the suite's order. A choice is an id,
// a range such as 1-60 or T1-T3, or tag:NAME. With no choices it keeps all.
func (s *Suite) Select(choices []string) error {
	if len(choices) == 0 {
		return nil
	}
	chosen := map[int]bool{}
	var faults sheet.Faults
	for _, choice := range choices {
		found, err := s.choose(strings.TrimSpace(choice))
		faults.Add(err)
		for _, i := range found {
			chosen[i] = true
		}
	}
	if err := faults.Err(); err != nil {
		return err
	}
	kept := make([]Task, 0, len(chosen))
	for i, task := range s.Tasks {
		if chosen[i] {
			kept = append(kept, task)
		}
	}
	s.Tasks, s.index = kept, nil
	s.keepUsedDatabases()
	return nil
}

func (s *Suite) choose(choice string) ([]int, error) {
	if i, ok := s.lookUp(choice); ok {
		return []int{i}, nil
	}
	if kind, tag, _ := strings.Cut(choice, ":"); strings.EqualFold(kind, "tag") {
		return s.tagged(strings.TrimSpace(tag))
	}
	if found := s.inRange(choice); len(found) > 0 {
		return found, nil
	}
	return nil, s.noTask(choice)
}

func (s *Suite) tagged(tag string) ([]int, error) {
	var found []int
	var tags []string
	for i, task := range s.Tasks {
		if hasTag(task, tag) {
			found = append(found, i)
		}
		tags = append(tags, task.Tags...)
	}
	if len(found) > 0 {
		return found, nil
	}
	slices.Sort(tags)
	return nil, usererr.New("no task of suite %s has the tag %s; its tags are: %s",
		s.Name, sheet.Quote(tag), cmp.Or(abbreviate(slices.Compact(tags)), "none"))
}

// inRange finds the tasks whose ids are a common prefix and a number between the two ends.
// The ids need not all exist: BIRD's have gaps.
func (s *Suite) inRange(choice string) (found []int) {
	first, last, _ := strings.Cut(choice, "-")
	prefix, low, okLow := splitNumber(first)
	lastPrefix, high, okHigh := splitNumber(last)
	if !okLow || !okHigh || lastPrefix != "" && lastPrefix != prefix {
		return nil
	}
	for i, task := range s.Tasks {
		if own, number, ok := splitNumber(task.Id); ok && own == prefix && low <= number && number <= high {
			found = append(found, i)
		}
	}
	return found
}

func splitNumber(id string) (prefix string, number int, ok bool) {
	id = strings.ToLower(strings.TrimSpace(id))
	prefix = strings.TrimRight(id, "0123456789")
	number, err := strconv.Atoi(id[len(prefix):])
	return prefix, number, err == nil
}
