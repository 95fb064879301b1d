package suite

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Hash identifies what the suite means: its rules, tables, templates, tasks and data. It does not
// depend on the file's name, format or line ends, nor on how a review has changed a task.
func (s *Suite) Hash() string {
	// A database with a script is known by its contents, since its name may come from a file's.
	identities := map[string]string{}
	for name, script := range s.Setup {
		identities[name] = digest(script)
	}
	identity := func(name string) string {
		if id, ok := identities[name]; ok {
			return id
		}
		return name
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", s.Rules, s.Tables)
	if s.NoExamples {
		fmt.Fprintln(sum, "no examples")
	}
	for _, t := range s.Templates {
		fmt.Fprintf(sum, "template %q %q %q %q\n", t.Keywords, t.Sql, t.Chart, t.Summary)
	}
	for _, t := range s.Tasks {
		t.Task = t.asWritten()
		fmt.Fprintf(sum, "task %q %q %q %q %q %q %t %q %q", t.Id, t.Question, t.Paraphrases, t.Hints, t.References, t.Chart,
			t.Ordered, t.Tags, identity(t.DB))
		if t.OrderInferred {
			fmt.Fprint(sum, " inferred")
		}
		if t.Tolerance != nil {
			fmt.Fprintf(sum, " %g", *t.Tolerance)
		}
		if t.Expect+t.Follows != "" {
			fmt.Fprintf(sum, " expect %q %q follows %q", t.Expect, t.Clarification, t.Follows)
		}
		for _, twin := range s.Twins[t.DB] {
			fmt.Fprintf(sum, " %q", identity(twin))
		}
		fmt.Fprintln(sum)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// digest hashes a script. One that cannot be read fails the run when it is loaded.
func digest(script Script) string {
	const unreadable = "unreadable"
	reader, err := script.Content()
	if err != nil {
		return unreadable
	}
	defer reader.Close()
	sum := sha256.New()
	if _, err := io.Copy(withoutReturns{sum}, reader); err != nil {
		return unreadable
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// withoutReturns drops carriage returns.
type withoutReturns struct{ into io.Writer }

func (w withoutReturns) Write(data []byte) (int, error) {
	for piece := range bytes.SplitSeq(data, []byte("\r")) {
		if _, err := w.into.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
