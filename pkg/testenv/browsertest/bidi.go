package browsertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// patience bounds each command and each wait. It is long, since a busy machine must not fail a test.
const patience = 90 * time.Second

type object = map[string]any

// message is a command's answer or an event.
type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error, Message string
}

// event is a line of a tab's log, or a request that it makes.
type event struct {
	Level, Text string
	Source      struct{ Context string }
	Context     string
	Request     struct{ URL string }
}

// connection is a WebDriver BiDi session.
type connection struct {
	socket *websocket.Conn
	closed chan struct{}

	mutex   sync.Mutex
	lastID  int
	waiting map[int]chan message
	events  map[string][]event
}

func dial(address string) (*connection, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	direct := &websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{}}}
	socket, _, err := websocket.Dial(ctx, address, direct) //nolint:bodyclose // The socket owns the body.
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	c := &connection{
		socket: socket, closed: make(chan struct{}), waiting: map[int]chan message{}, events: map[string][]event{},
	}
	go c.read()
	return c, nil
}

func (c *connection) read() {
	defer close(c.closed)
	for {
		var m message
		if wsjson.Read(context.Background(), c.socket, &m) != nil {
			return
		}
		var e event
		c.mutex.Lock()
		if answer, ok := c.waiting[m.ID]; ok {
			delete(c.waiting, m.ID)
			answer <- m
		} else if json.Unmarshal(m.Params, &e) == nil {
			tab := e.Context + e.Source.Context
			c.events[tab] = append(c.events[tab], e)
		}
		c.mutex.Unlock()
	}
}

// takeEvents returns a tab's events since it was last called.
func (c *connection) takeEvents(tab string) []event {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	events := c.events[tab]
	delete(c.events, tab)
	return events
}

// call runs a command, and decodes its result unless result is nil.
func (c *connection) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	answer := make(chan message, 1)
	c.mutex.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mutex.Unlock()
	if err := wsjson.Write(ctx, c.socket, object{"id": id, "method": method, "params": params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return fmt.Errorf("%s: no answer in %v", method, patience)
	case <-c.closed:
		return fmt.Errorf("%s: the browser has gone", method)
	case m := <-answer:
		if m.Error != "" {
			return fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	}
}

// evaluate runs a script whose value is a string, or a promise of one.
func (c *connection) evaluate(tab, script string) (string, error) {
	var out struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := c.call("script.evaluate",
		object{"expression": script, "target": object{"context": tab}, "awaitPromise": true}, &out)
	if out.ExceptionDetails != nil {
		err = errors.New(out.ExceptionDetails.Text)
	}
	return out.Result.Value, err
}

func (c *connection) close() error {
	err := c.socket.CloseNow()
	<-c.closed
	return err
}
