package blackboard

import (
	"slices"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/runtime/bus"
)

// A blackboard that another replica took is forgotten after two of these.
const keepFor = 2 * time.Second

// cache holds blackboards on their way to a role in this process. It is only a shortcut:
// the step names the revision, and the next write is checked against the bucket's.
type cache struct {
	roles []string

	mu           sync.Mutex
	newer, older map[string]*Board
	rotated      time.Time
}

func (c *cache) keep(role string, board *Board) {
	if !slices.Contains(c.roles, role) {
		return
	}
	name := bus.TrialName(board.GetKey())
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.rotated) > keepFor {
		c.older, c.newer, c.rotated = c.newer, map[string]*Board{}, time.Now()
	}
	c.newer[name] = board
}

func (c *cache) take(name string) *Board {
	c.mu.Lock()
	defer c.mu.Unlock()
	board, ok := c.newer[name]
	if !ok {
		board = c.older[name]
	}
	delete(c.newer, name)
	delete(c.older, name)
	return board
}
