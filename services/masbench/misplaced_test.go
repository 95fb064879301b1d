package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestAMisplacedDatabaseURLIsNeverEchoedOrUsed(t *testing.T) {
	const address = "postgres://me:hunter2,/hunter3@127.0.0.1:1/shop"
	parser, err := kong.New(&commands{}, kong.Vars{"version": ""}, longHelp())
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	refused := func(args ...string) {
		t.Helper()
		c := s.start(args...).exits(exitBadInput)
		if strings.Contains(c.stdout.String()+c.stderr.String(), "hunter") {
			c.fail("the password is echoed")
		}
	}
	for _, command := range parser.Model.Children {
		refused(command.Name, address)
		refused(command.Name, "host=db", "password=hunter2")
		refused(command.Name, "-d"+address)
		for _, flag := range command.Flags {
			if !slices.Contains([]string{"database", "command"}, flag.Name) {
				refused(command.Name, "--"+flag.Name, address)
				refused(command.Name, "--"+flag.Name+"="+address)
			}
		}
	}
	refused("--suite", "me:hunter2@127.0.0.1/shop")
	refused("--suite", s.write("suite.yaml", "setup: "+address+"\ntasks: [{question: q, sql: SELECT 1}]"))
	for _, key := range []string{"suite", "model", "out", "repeat", "state", "databse", "- variant", address} {
		s.write("masbench.yaml", key+": "+address)
		refused("run")
	}
	if made, _ := os.ReadDir("."); len(made) != 2 {
		t.Errorf("the folder holds %v", made)
	}
}

func TestAVariableThatHoldsADatabaseURLIsQuotedWithoutItsPassword(t *testing.T) {
	newShell(t, "LOG_LEVEL=postgres://me:hunter2@db/shop").start("runs").
		exits(exitBadInput).prints("postgres://me:[secret]@db/shop")
}
