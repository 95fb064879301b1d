package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/embedded/broker"
	"github.com/masbench/masbench/proto/pb"
)

// withBoards starts the embedded NATS in a folder for as long as use takes.
func withBoards(t *testing.T, dir string, use func(*blackboard.Store) error) {
	t.Helper()
	server, err := broker.Start(dir, func(error) {})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	conn, err := server.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	b, err := bus.Open(t.Context(), conn, bus.Options{Replicas: 1, Private: true}, zap.NewNop())
	if err == nil {
		err = use(blackboard.NewStore(b))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatADeletedRunLeftInTheEmbeddedNATSGoes(t *testing.T) {
	const deleted = "20260101-000000-abcdef"
	s := newShell(t)
	dir, err := embedded.NATSDir(".masbench")
	if err != nil {
		t.Fatal(err)
	}
	s.write(filepath.Join(dir, deleted, "jetstream", "left"), "")
	s.write(filepath.Join(dir, "notes", "mine"), "")
	expectRuns := func(boards *blackboard.Store, want ...string) error {
		ids, err := boards.Runs(t.Context())
		if !slices.Equal(ids, want) {
			t.Errorf("NATS has the runs %v, want %v", ids, want)
		}
		return err
	}
	withBoards(t, dir, func(boards *blackboard.Store) error {
		if err := boards.Publish(t.Context(), &pb.Run{Id: deleted}, nil); err != nil {
			return err
		}
		return expectRuns(boards, deleted)
	})
	if run := s.run("--task", "T5", "--variant", "workflow"); strings.Contains(run.stderr.String(), "later command") {
		run.fail("the sweep failed")
	}
	withBoards(t, dir, func(boards *blackboard.Store) error { return expectRuns(boards) })
	if left, _ := filepath.Glob(filepath.Join(dir, "[^.]*")); len(left) != 2 || filepath.Base(left[1]) != "notes" {
		t.Errorf("the folder holds %v, want jetstream and notes", left)
	}
}
