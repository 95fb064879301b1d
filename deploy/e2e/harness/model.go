//go:build unix

package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Call is one request for a completion.
type Call struct {
	// Key is the caller's API key, by which a test tells workers apart.
	Key  string
	Body string
}

// Model is a proxy between workers and a scripted model. It records their calls and can hold them back, so that a
// test decides how far a run gets, however fast the machine is. The probe's calls are neither recorded nor held.
type Model struct {
	URL string

	t        testing.TB
	upstream *url.URL

	mu      sync.Mutex
	calls   []*heldCall
	held    []*heldCall
	allowed int
	holds   func(Call) bool
}

type heldCall struct {
	Call
	release chan struct{}
}

// StartModel serves a model that forwards every call to the demo-model at an address.
func StartModel(t testing.TB, address string) *Model {
	m := &Model{t: t, upstream: &url.URL{Scheme: "http", Host: address}}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		m.Release()
		server.Close()
	})
	m.URL = server.URL + "/v1"
	return m
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	call := &heldCall{
		Call{Key: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), Body: string(body)}, make(chan struct{}),
	}
	if r.Method == http.MethodPost && !bytes.Contains(body, []byte(`"probe"`)) {
		m.admit(call)
		select {
		case <-call.release:
		case <-r.Context().Done():
			m.forget(&m.held, call)
			return
		}
	}
	proxy := httputil.NewSingleHostReverseProxy(m.upstream)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		if failed, ok := errors.AsType[*net.OpError](err); !ok || failed.Op != "dial" || r.Context().Err() != nil {
			panic(http.ErrAbortHandler)
		}
		// The scripted model is down, and a request that is turned away is no call.
		m.forget(&m.calls, call)
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	proxy.ServeHTTP(w, r)
}

func (m *Model) admit(call *heldCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = append(m.calls, call)
	if m.holds == nil || !m.holds(call.Call) {
		close(call.release)
		return
	}
	m.held = append(m.held, call)
	m.letThrough()
}

func (m *Model) forget(list *[]*heldCall, call *heldCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*list = slices.DeleteFunc(*list, func(other *heldCall) bool { return other == call })
}

func (m *Model) list(from *[]*heldCall) (calls []Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, call := range *from {
		calls = append(calls, call.Call)
	}
	return calls
}

func (m *Model) letThrough() {
	for ; m.allowed > 0 && len(m.held) > 0; m.allowed-- {
		close(m.held[0].release)
		m.held = m.held[1:]
	}
}

// Hold keeps back, from now on, the calls for which a function is true.
func (m *Model) Hold(which func(Call) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holds, m.allowed = which, 0
}

// Allow lets the next n calls that would be held go through, oldest first.
func (m *Model) Allow(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allowed = n
	m.letThrough()
}

// Release lets every call go through.
func (m *Model) Release() { m.Allow(math.MaxInt) }

// Held returns the calls that are kept back and whose callers still wait.
func (m *Model) Held() []Call { return m.list(&m.held) }

// AwaitHeld waits until exactly n calls are kept back, and returns them.
func (m *Model) AwaitHeld(n int) (calls []Call) {
	m.t.Helper()
	Await(m.t, fmt.Sprint(n, " held calls"), func(context.Context) error {
		if calls = m.Held(); len(calls) != n {
			return fmt.Errorf("there are %d", len(calls))
		}
		return nil
	})
	return calls
}

// Calls returns every call that has arrived, whether or not it was answered.
func (m *Model) Calls() []Call { return m.list(&m.calls) }
