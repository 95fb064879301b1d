package blackboard

import (
	"slices"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/runtime/bus"
)

// A blackboard that another replica took is forgotten after two of these.
const keepFor = 2 * time.Second

// handed holds blackboards on their way to a role in this process. It is only a shortcut:
// the step names the revision, and the next write is checked against the bucket's.
type handed struct {
	roles []string

	mu           sync.Mutex
	newer, older map[string]*Board
	rotated      time.Time
}

func newHanded(roles []string) handed { return handed{roles: roles} }

func (h *handed) keep(role string, board *Board) {
	if !slices.Contains(h.roles, role) {
		return
	}
	name := bus.TrialName(board.GetKey())
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.rotated) > keepFor {
		h.older, h.newer, h.rotated = h.newer, map[string]*Board{}, time.Now()
	}
	h.newer[name] = board
}

func (h *handed) take(name string) *Board {
	h.mu.Lock()
	defer h.mu.Unlock()
	board, ok := h.newer[name]
	if !ok {
		board = h.older[name]
	}
	delete(h.newer, name)
	delete(h.older, name)
	return board
}
