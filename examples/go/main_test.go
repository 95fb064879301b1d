package main

import (
	"errors"
	"os"
	"regexp"
	"testing"
)

func TestTheExamplePrintsAVerdict(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"NATS_URL", "RESULTS_URL"} {
		t.Setenv(name, "")
	}
	out, err := os.Create("out.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out
	if err := errors.Join(compare(t.Context()), out.Close()); err != nil {
		t.Fatal(err)
	}
	printed, _ := os.ReadFile("out.txt")
	if !regexp.MustCompile(`(?s)once +4/6 .*thrice +4/6 .*6/6`).Match(printed) {
		t.Errorf("it printed:\n%s", printed)
	}
}
