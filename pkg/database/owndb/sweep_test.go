package owndb_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/owndb"
)

func needing(names ...string) func(context.Context) (map[string]bool, error) {
	needed := map[string]bool{}
	for _, name := range names {
		needed[name] = true
	}
	return func(context.Context) (map[string]bool, error) { return needed, nil }
}

func TestSweepDropsOnlyWhatNothingNeeds(t *testing.T) {
	f, neighbour := newFixture(t, false), newFixture(t, false)
	load := func(name, edit string) string {
		return must(f.Load(t.Context(), name, script(oneTable+edit))).GetName()
	}
	stored, unused, edited, spared := load("stored", ""), load("unused", ""), load("shop", ""), load("spared", "")
	theirs := must(neighbour.Load(t.Context(), "unused", script(oneTable))).GetName()
	neighbour.Release()
	f.reopen(t)
	inUse := load("in use", "")
	killed, usersOwn := unused+"_draft", "copy_"+unused
	must(f.admin.Exec(t.Context(), "CREATE DATABASE "+killed+" TEMPLATE template0 OWNER "+f.admin.Config().Database))
	must(f.admin.Exec(t.Context(), "CREATE DATABASE "+usersOwn+" TEMPLATE template0"))

	sweeper := must(owndb.New(f.resultsURL, f.readerURL))
	unreadable := errors.New("the runs cannot be read")
	dropped, err := sweeper.Sweep(t.Context(), func(context.Context) (map[string]bool, error) {
		return nil, unreadable
	})
	if len(dropped) > 0 || !errors.Is(err, unreadable) {
		t.Errorf("with needs unknown it dropped %v: %v", dropped, err)
	}

	f.Release()
	other := must(owndb.Open(t.Context(), f.resultsURL, f.readerURL))
	defer other.Release()
	must(other.Load(t.Context(), "in use", script(oneTable)))
	f.Spare([]string{"shop", "spared"})
	current := load("shop", "; SELECT")
	// The sweep comes while the other process is loading.
	loading := must(other.Create(t.Context(), "loading", "a", func(ctx context.Context, _ *pgx.Conn) (err error) {
		dropped, err = f.Sweep(ctx, needing(stored))
		return err
	})).GetName()
	if slices.Sort(dropped); !slices.Equal(dropped, []string{edited, unused}) {
		t.Errorf("dropped %v", dropped)
	}
	for name, want := range map[string]string{
		stored: "1", spared: "1", theirs: "1", inUse: "1", usersOwn: "1", current: "1", loading: "1",
		killed: "0", unused: "0",
	} {
		if got := f.value(t, "SELECT count(*) FROM pg_database WHERE datname = '"+name+"'"); got != want {
			t.Errorf("there are %s of %s, want %s", got, name, want)
		}
	}
}

func TestALoadDuringASweepStillGetsItsDatabase(t *testing.T) {
	f := newFixture(t, false)
	database := must(f.Load(t.Context(), "shop", script(oneTable)))
	f.reopen(t)
	var loading sync.WaitGroup
	sweeper := must(owndb.New(f.resultsURL, f.readerURL))
	dropped := must(sweeper.Sweep(t.Context(), func(ctx context.Context) (map[string]bool, error) {
		loading.Go(func() { must(f.Load(ctx, "shop", script(oneTable))) })
		return needing()(ctx)
	}))
	loading.Wait()
	if len(dropped) != 1 {
		t.Errorf("dropped %v", dropped)
	}
	f.want(t, database, "TABLE t", "7")
}
