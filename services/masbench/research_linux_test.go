package main

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// attachTerminal gives a shell's commands a real terminal, and returns its keyboard.
func (s *shell) attachTerminal() *os.File {
	check := func(err error) {
		if err != nil {
			s.t.Fatal(err)
		}
	}
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	check(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	s.terminal = terminal
	s.t.Cleanup(func() {
		keyboard.Close()
		terminal.Close()
	})
	return keyboard
}

func TestClarificationAtATerminal(t *testing.T) {
	stack := newLab(t, newStackShell)
	t.Run("research", func(t *testing.T) {
		l := stack.in(t, nil, clarifies, searches("tea"), writesWell)
		keyboard := l.attachTerminal()
		c := l.start("research").awaitStderr("Your question:")
		fmt.Fprintln(keyboard, teaQuestion)
		c.awaitStderr("Your reply").prints("1. Green?", "Otherwise it assumes: Any tea will do").interrupt()
		c.exits(exitInterrupted)

		// The parked run holds no worker, and asks again.
		keyboard = l.attachTerminal()
		c = l.start("resume").awaitStderr("Your reply")
		fmt.Fprintln(keyboard, "Зелёный")
		holds(t, l.reportOf(c.exits(0).prints("3 calls")), "not Assumptions")
		holds(t, shownTo(l.model.heard()[1]), "The user replied: Зелёный", "not Any tea")
	})
	t.Run("ask", func(t *testing.T) {
		l := stack.in(t, nil, clarifies, runsQuery("SELECT 42 AS n"), reportsClaim("42"))
		keyboard := l.attachTerminal()
		c := l.start("ask", "How much tea?", "--variant", "sgr").awaitStderr("Your reply")
		fmt.Fprintln(keyboard)
		c.exits(0).prints("It is 42")
		holds(t, shownTo(l.model.heard()[1]), "I have nothing to add", "not clarification")
	})
}
