package service

import (
	"sync"
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// A run that no step has used for this long is forgotten.
const forgetAfter = time.Minute

type runKey struct {
	run        string
	generation int32
}

type runEntry[T any] struct {
	value    T
	users    int
	lastUsed time.Time
}

// PerRun holds a value for each generation of each run that a service is working on.
type PerRun[T any] struct {
	// New makes a value. Forget, if set, is called with each one that is dropped.
	New    func() T
	Forget func(T)

	mu      sync.Mutex
	entries map[runKey]*runEntry[T]
}

// Use returns the value for a blackboard's run, which is kept at least until release is called.
func (p *PerRun[T]) Use(board *pb.Blackboard) (value T, release func()) {
	key := runKey{board.GetKey().GetRun(), board.GetGeneration()}
	p.mu.Lock()
	defer p.mu.Unlock()
	entry := p.entries[key]
	if entry == nil {
		p.sweep()
		entry = &runEntry[T]{value: p.New()}
		p.entries[key] = entry
	}
	entry.users++
	return entry.value, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		entry.users--
		entry.lastUsed = time.Now()
	}
}

// Each calls visit with the values of a run's generations, up to and including the given one.
func (p *PerRun[T]) Each(run string, generation int32, visit func(T)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, entry := range p.entries {
		if key.run == run && key.generation <= generation {
			visit(entry.value)
		}
	}
}

func (p *PerRun[T]) sweep() {
	if p.entries == nil {
		p.entries = map[runKey]*runEntry[T]{}
	}
	for key, entry := range p.entries {
		if entry.users == 0 && time.Since(entry.lastUsed) > forgetAfter {
			delete(p.entries, key)
			if p.Forget != nil {
				p.Forget(entry.value)
			}
		}
	}
}
