package experiment

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// A variant whose queries were made elsewhere has no roles. The client grades its trials and stores them with the run,
// so no worker reads its file, and nothing needs the file again.

// answerFile is the file of such a variant.
type answerFile struct {
	path string
	// hash changes with any answer.
	hash   string
	byTask map[*pb.Task][]suite.Answer
}

// answersPath returns the file that has a variant's answers, or "".
func (c *Client) answersPath(v Variant) string {
	agents, _ := c.agents() // designOf reports the error.
	if given := agents.Agents[v.Design]; given != nil {
		return given.Answers
	}
	return ""
}

// readAnswerFiles reads the file of each variant that has one, by the variant's design. The suite must still have all
// its tasks, since a file may name them by their order.
func (c *Client) readAnswerFiles(s *suite.Suite, variants []Variant) (_ map[string]*answerFile, faults error) {
	files := map[string]*answerFile{}
	for _, v := range variants {
		path := c.answersPath(v)
		if path == "" || files[v.Design] != nil {
			continue
		}
		answers, err := s.ReadAnswers(path)
		faults = usererr.Join(faults, err)
		file, sum := &answerFile{path: path, byTask: map[*pb.Task][]suite.Answer{}}, sha256.New()
		for _, answer := range answers {
			task := s.Tasks[answer.Task].Task
			file.byTask[task] = append(file.byTask[task], answer)
			fmt.Fprintf(sum, "%q %q %t\n", task.GetId(), answer.SQL, answer.Decline != nil)
		}
		file.hash, files[v.Design] = fmt.Sprintf("%.8x", sum.Sum(nil)), file
	}
	if faults == nil && len(files) > 0 {
		c.notifyAll(Note, s.Notes)
	}
	return files, faults
}

// describe marks a variant as the file's.
func (f *answerFile) describe(variant *pb.Variant) {
	variant.AnswersFile = textfmt.Valid(filepath.Base(f.path))
	variant.Options = map[string]string{"answers": variant.GetAnswersFile() + " (" + f.hash + ")"}
}

// fitToAnswerFiles asks every variant only what a file has answered: each task in its own words.
func (p *Plan) fitToAnswerFiles() error {
	if len(p.files) == 0 {
		return nil
	}
	for _, task := range p.suite.Tasks {
		if len(task.Paraphrases) > 0 {
			task.Paraphrases = nil
			p.Run.Notes = appendNew(p.Run.Notes, "Paraphrases are left out, since a file of answers has none for them.")
		}
	}
	if p.Run.GetRepeats() > 1 {
		p.Run.Notes = append(p.Run.Notes, "Each answer in a file is one trial, whatever --repeat says.")
	}
	for _, variant := range p.Run.GetVariants() {
		file := p.files[variant.GetDesign()]
		answered := func(task suite.Task) bool { return len(file.byTask[task.Task]) > 0 }
		if file != nil && !slices.ContainsFunc(p.suite.Tasks, answered) {
			return usererr.New("%s answers none of the run's tasks", file.path)
		}
	}
	return nil
}

// findAnswerTo gives a question's plan a file's first answer to the task of the suite that asks the same, if its
// variant has a file.
func (c *Client) findAnswerTo(p *Plan, question string) error {
	if !slices.ContainsFunc(p.spec.Variants, func(v Variant) bool { return c.answersPath(v) != "" }) {
		return nil
	} else if p.spec.Suite == "" {
		return usererr.New("a file of answers needs --suite, whose questions it answers")
	}
	asked, err := loadSuite(p.spec.Suite, p.spec.suiteOptions(), c.config.DatabaseURL != "")
	if err == nil {
		p.files, err = c.readAnswerFiles(asked, p.spec.Variants)
	}
	if err != nil {
		return err
	}
	only := p.suite.Tasks[0]
	for _, file := range p.files {
		at := slices.IndexFunc(asked.Tasks, func(task suite.Task) bool {
			return task.Asks(question) && task.DB == only.DB && file.byTask[task.Task] != nil
		})
		if at < 0 {
			return usererr.New("%s has no answer to that question: it answers only tasks of suite %s, in their own words",
				file.path, asked.Name)
		}
		file.byTask = map[*pb.Task][]suite.Answer{only.Task: file.byTask[asked.Tasks[at].Task][:1]}
	}
	return nil
}
