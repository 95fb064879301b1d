package grade

import (
	"container/list"
	"context"
	"sync"

	"github.com/masbench/masbench/pkg/eval/sortorder"
	"github.com/masbench/masbench/proto/pb"
)

// cacheBytes bounds the reference results that a Judge keeps.
const cacheBytes = 64 << 20

// referenceKey is a reference on a database, with all that its task says of how to compare with it.
type referenceKey struct {
	own      bool
	database string
	sql      string
	ordered  bool
	// request is what the question asks for, if that is why the task is ordered.
	request sortorder.Request
	// typedTolerance forbids rounding for display, and wantsZero NULL for a sum that the reference makes zero.
	typedTolerance, wantsZero bool
}

func keyFor(task *pb.Task, index int, db *pb.Database) referenceKey {
	key := referenceKey{
		own: db.GetOwn(), database: db.GetName(), sql: task.References[index], ordered: task.Ordered,
		typedTolerance: task.Tolerance != nil, wantsZero: mentionsZero(task.Clarified()) || mentionsZero(task.Hints),
	}
	if task.OrderInferred {
		key.request = sortorder.Read(task.Clarified(), task.Hints)
		key.ordered = key.request.Keys > 0
	}
	return key
}

// cache keeps the most recently used references. The last one stays whatever its size.
type cache struct {
	mu       sync.Mutex
	capacity int64
	size     int64
	entries  map[referenceKey]*list.Element
	recent   list.List
	// loading has a channel for each reference that is being run, which closes when that ends.
	loading map[referenceKey]chan struct{}
}

type cached struct {
	key       referenceKey
	reference *reference
	size      int64
}

func newCache(capacity int64) *cache {
	return &cache{capacity: capacity, entries: map[referenceKey]*list.Element{}, loading: map[referenceKey]chan struct{}{}}
}

// get returns a reference, which one caller at a time loads. If that caller fails or is cancelled, the next one tries.
func (c *cache) get(ctx context.Context, key referenceKey, load func() (*reference, error)) (*reference, error) {
	for {
		c.mu.Lock()
		r, done := c.touch(key), c.loading[key]
		if r == nil && done == nil {
			c.loading[key] = make(chan struct{})
		}
		c.mu.Unlock()
		if r != nil {
			return r, nil
		}
		if done == nil {
			return c.load(key, load)
		}
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *cache) load(key referenceKey, load func() (*reference, error)) (*reference, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.loading[key])
		delete(c.loading, key)
	}()
	r, err := load()
	if err != nil {
		return nil, err
	}
	c.put(key, r)
	return r, nil
}

// peek returns a reference if it is cached, or nil.
func (c *cache) peek(key referenceKey) *reference {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.touch(key)
}

func (c *cache) touch(key referenceKey) *reference {
	element := c.entries[key]
	if element == nil {
		return nil
	}
	c.recent.MoveToFront(element)
	return element.Value.(cached).reference
}

func (c *cache) put(key referenceKey, r *reference) {
	entry := cached{key, r, r.size() + int64(len(key.sql)+len(r.parsed.keyQuery))}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.entries[key]; old != nil {
		c.remove(old)
	}
	c.entries[key] = c.recent.PushFront(entry)
	for c.size += entry.size; c.size > c.capacity && c.recent.Len() > 1; {
		c.remove(c.recent.Back())
	}
}

func (c *cache) remove(element *list.Element) {
	entry := c.recent.Remove(element).(cached)
	delete(c.entries, entry.key)
	c.size -= entry.size
}
