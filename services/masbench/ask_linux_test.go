package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestAskTakesFollowUpsAtATerminal(t *testing.T) {
	model := startModel(t, kindsModel)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL, "LLM_MODEL=m", "NO_COLOR=1",
		"AGENTS=mine="+startAgent(t, answersWell))
	ask := func(question string, more ...string) *command {
		return s.start(append([]string{"ask", question, "--setup", s.write("data.sql", kindsData)}, more...)...)
	}
	ask("Why did Bob leave?", "--json").exits(exitFailed).prints(`{"decline":"No table has reasons.",`)

	keyboard := s.attachTerminal()
	ask("Which names?").exits(0) // Its output is not a terminal.
	s.onScreen = true
	c := ask("Who is best?").awaitStderr("Your reply").prints("Best by what?")
	fmt.Fprint(keyboard, "By spending.\nWhy did Bob leave?\nUnheard of?\nAnd in Rome?\n\n")
	c.exits(0).prints("Ann", "Declined: No table has reasons.", "no answer (bad_format)", "Cy")
	requests := roleRequests(model)
	holds(t, shownTo(requests[len(requests)-1]), "Who is best?\nBy spending.", "name\nAnn", "Why did Bob leave?",
		"The data cannot answer that.", "not Unheard", "not spent = 70")
	if runs := s.run("runs", "--json").stdout.String(); strings.Count(runs, "\n") != 6 {
		t.Errorf("six questions left the runs %s", runs)
	}

	// An outside agent's question reaches the person too.
	c = ask("Who is best?", "--variant", "mine").awaitStderr("Your reply")
	fmt.Fprint(keyboard, "\nAnd in Rome?\n\n")
	c.exits(0).prints("Best by what?", "Ann", "Cy")

	c = ask("Why did Bob leave?").awaitStderr("Follow-up")
	fmt.Fprint(keyboard, "\x04")
	c.exits(exitFailed)
}
