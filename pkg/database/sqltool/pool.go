package sqltool

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// connectionsPerSlot lets a few databases keep their connections while queries go to each in turn.
	connectionsPerSlot = 4
	idleLifetime       = time.Minute
)

// pool holds the connections to all databases of one server.
type pool struct {
	url, setting string
	templated    bool
	slots        chan struct{}

	mutex  sync.Mutex
	idle   []*conn // The longest unused comes first.
	closed bool
}

func newPool(url, setting string, parallel int) *pool {
	return &pool{url: url, setting: setting, templated: hasPlaceholder(url), slots: make(chan struct{}, parallel)}
}

// acquire waits for a slot and calls first on a connection to the database. The caller releases the connection,
// which may be nil, whatever the error.
//
// A kept connection may have died with its server. Nothing is ever written, so first is then called again on a new one.
func (p *pool) acquire(ctx context.Context, database string, first func(*conn) error) (*conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !p.templated {
		database = ""
	}
	if c := p.takeIdle(database); c != nil {
		if err := first(c); !c.broken || !Unavailable(err) {
			return c, err
		}
		c.close()
	}
	c, err := p.connect(ctx, database)
	if err != nil {
		<-p.slots
		return nil, err
	}
	return c, first(c)
}

func (p *pool) connect(ctx context.Context, database string) (*conn, error) {
	config, err := ParseURL(p.setting, p.url, database)
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	closed := p.closed
	p.mutex.Unlock()
	if closed {
		return nil, errClosed
	}
	c := &conn{pool: p, database: database}
	return c, c.open(ctx, &config.Config)
}

func (p *pool) takeIdle(database string) *conn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, c := range slices.Backward(p.idle) {
		if c.database == database {
			p.idle = slices.Delete(p.idle, i, i+1)
			return c
		}
	}
	return nil
}

// release frees the slot, and keeps the connection unless it is broken.
func (c *conn) release() {
	if c == nil {
		return
	}
	p := c.pool
	defer func() { <-p.slots }()
	if surplus := p.keep(c); surplus != nil {
		surplus.close()
	}
}

// keep adds c to the idle connections, and returns the one to close, if any.
func (p *pool) keep(c *conn) *conn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if c.broken || p.closed {
		return c
	}
	if c.expiry == nil {
		c.expiry = time.AfterFunc(idleLifetime, func() { p.expire(c) })
	} else {
		c.expiry.Reset(idleLifetime)
	}
	p.idle = append(p.idle, c)
	if len(p.idle) <= (connectionsPerSlot-1)*cap(p.slots) {
		return nil
	}
	oldest := p.idle[0]
	p.idle = slices.Delete(p.idle, 0, 1)
	return oldest
}

func (p *pool) expire(c *conn) {
	p.mutex.Lock()
	i := slices.Index(p.idle, c)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	p.mutex.Unlock()
	if i >= 0 {
		c.close()
	}
}

// closeIdle reports whether there was any idle connection to close.
func (p *pool) closeIdle() bool {
	p.mutex.Lock()
	idle := p.idle
	p.idle = nil
	p.mutex.Unlock()
	for _, c := range idle {
		c.close()
	}
	return len(idle) > 0
}

func (p *pool) close() {
	p.mutex.Lock()
	p.closed = true
	p.mutex.Unlock()
	p.closeIdle()
}
