// Package chattest is a scriptable Chat Completions server for tests.
package chattest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Request is one request that the server got.
type Request struct {
	Method, Path, Query string
	Header              http.Header
	Body                string
}

// Get returns a part of the body by its gjson path, such as "messages.0.content".
func (r Request) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Response is what the server answers with. The zero Status is 200.
type Response struct {
	Status int
	Header http.Header
	Body   string
	// Events are the data of a stream, sent in place of Body.
	Events []string
	// Drop breaks the connection after whatever else is set has been sent.
	Drop bool
}

// Script answers requests. It may be called from several goroutines at once.
type Script func(Request) Response

// Server is a running mock.
type Server struct {
	// URL is the endpoint, ending in /v1.
	URL string

	mu       sync.Mutex
	requests []Request
}

// Start serves a script on the loopback interface until the test ends.
func Start(t testing.TB, script Script) *Server {
	t.Helper()
	s := &Server{}
	server := httptest.NewServer(Script(func(r Request) Response {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		return script(r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns the requests so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ServeHTTP answers one request.
func (s Script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	response := s(Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Header: r.Header, Body: string(body)})
	w.Header().Set("Content-Type", "application/json")
	if response.Events != nil {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(cmp.Or(response.Status, http.StatusOK))
	_, _ = io.WriteString(w, response.Body)
	for _, event := range response.Events {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", strings.ReplaceAll(event, "\n", "\ndata: "))
		_ = http.NewResponseController(w).Flush()
	}
	if response.Drop {
		panic(http.ErrAbortHandler)
	}
}
