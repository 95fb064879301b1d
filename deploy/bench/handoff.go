//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const allRoles = "all"

// waits holds, for each role and for allRoles, how long its turns waited, in milliseconds.
type waits map[string][]float64

// readWaits goes through a results.json a trial at a time.
func readWaits(results io.Reader) (waits, error) {
	decoder := json.NewDecoder(results)
	_, err := decoder.Token()
	for err == nil {
		var key json.Token
		if key, err = decoder.Token(); key == "trials" {
			_, err = decoder.Token()
			break
		} else if err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	found := waits{}
	for err == nil && decoder.More() {
		var trial struct {
			History []struct {
				Role   string  `json:"role"`
				Waited float64 `json:"queue_seconds"`
			} `json:"history"`
		}
		err = decoder.Decode(&trial)
		for _, turn := range trial.History {
			found[turn.Role] = append(found[turn.Role], 1000*turn.Waited)
			found[allRoles] = append(found[allRoles], 1000*turn.Waited)
		}
	}
	if err == nil && !slices.ContainsFunc(found[allRoles], func(wait float64) bool { return wait > 0 }) {
		err = errors.New("no turn has a waiting time")
	}
	return found, err
}

// handOff measures the wait between roles with one trial in flight.
func (b *bench) handOff(ctx context.Context) error {
	if b.own == nil {
		return nil
	}
	var runs []waits
	for range b.runs {
		if _, err := b.runJob(ctx, b.own, newJob(b.size(500), 1)); err != nil {
			return err
		}
		file, err := os.Open(filepath.Join(b.work, b.own.name, outDir, "results.json"))
		if err != nil {
			return err
		}
		found, err := readWaits(file)
		file.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		runs = append(runs, found)
	}
	figure := func(role string, percent int) float64 {
		var values []float64
		for _, run := range runs {
			values = append(values, percentile(run[role], percent))
		}
		return median(values)
	}
	results := newTable("To", "Hand-offs a run", "Runs", "p50 ms", "p99 ms", "Longest ms")
	for _, role := range slices.Sorted(maps.Keys(runs[0])) {
		results.add(role, len(runs[0][role]), len(runs), figure(role, 50), figure(role, 99), figure(role, 100))
	}
	results.print("Hand-off, with one trial in flight")
	p99 := figure(allRoles, 99)
	b.target("A hand-off's p99 under 5 ms", p99 < 5, short(p99)+" ms")
	return nil
}
