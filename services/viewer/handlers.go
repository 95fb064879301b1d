package viewer

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/masbench/masbench/pkg/input/secret"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// largestPost has room for a filter that names each task of the largest suite.
const largestPost = 4 << 20

// notFound marks an error about something that is not stored, or no longer.
type notFound struct{ error }

func (n notFound) Unwrap() error { return n.error }

// describe returns an error's status and its text. What is not the user's mistake may pass, as an outage does.
func describe(err error) (status int, text string) {
	text = secret.HidePasswords(err.Error())
	switch {
	case errors.As(err, &notFound{}):
		return http.StatusNotFound, text
	case usererr.Is(err):
		return http.StatusBadRequest, text
	}
	return http.StatusServiceUnavailable, text
}

// handle adds a route. Its pattern starts after the token.
func (s *Server) handle(pattern string, handler http.HandlerFunc) {
	s.patterns = append(s.patterns, pattern)
	s.mux.Handle(strings.Replace(pattern, "/", s.root, 1), handler)
}

// get adds a route that replies in JSON. An error becomes {"error": TEXT}, which common.js throws.
func (s *Server) get(pattern string, reply func(*http.Request) (any, error)) {
	s.handle(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		value, err := reply(r)
		if err != nil {
			status, text := describe(err)
			value = map[string]string{"error": text}
			w.WriteHeader(status)
		}
		_ = json.NewEncoder(w).Encode(value) // The browser has gone.
	})
}

// post adds a route that takes JSON, changes something, and replies as get does. Such requests are served one at a
// time, under Server.changing.
func post[In any](s *Server, pattern string, change func(*http.Request, In) (any, error)) {
	query(s, pattern, func(r *http.Request, in In) (any, error) {
		s.changing.Lock()
		defer s.changing.Unlock()
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		return change(r, in)
	})
}

// query is post for a question that is too long for an address. It must change nothing.
func query[In any](s *Server, pattern string, reply func(*http.Request, In) (any, error)) {
	s.get(pattern, func(r *http.Request) (any, error) {
		// No form can send this type, and a script of another site cannot without asking first.
		if r.Header.Get("Content-Type") != "application/json" {
			return nil, usererr.New("the request must be application/json")
		}
		var in In
		body := json.NewDecoder(http.MaxBytesReader(nil, r.Body, largestPost))
		body.DisallowUnknownFields()
		if err := body.Decode(&in); err != nil {
			return nil, usererr.New("the request cannot be read: %w", err)
		}
		return reply(r, in)
	})
}
