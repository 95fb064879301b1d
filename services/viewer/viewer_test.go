package viewer

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/services"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newClient returns a client with these settings, each as NAME=VALUE, and an empty state folder.
func newClient(t testing.TB, environ ...string) *experiment.Client {
	t.Helper()
	settings, err := config.Load(t.TempDir(), environ)
	must(t, err)
	client, err := experiment.New(experiment.Config{Services: services.Builtin(), Settings: settings, State: t.TempDir()})
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

// serve runs a viewer on a free port until the test ends. Each of prepare is called before it answers.
func serve(t testing.TB, client *experiment.Client, prepare ...func(*Server)) *Server {
	t.Helper()
	s, err := Listen(t.Context(), client, "127.0.0.1:0")
	must(t, err)
	for _, step := range prepare {
		step(s)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		must(t, <-done)
	})
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes a request and follows no redirect. Headers are given as names and values in turn.
func send(t testing.TB, method, address, body string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

// fetch returns the body of a GET that succeeds. The path starts after the token's slash.
func fetch(t testing.TB, s *Server, path string) string {
	t.Helper()
	got := send(t, http.MethodGet, s.URL("")+path, "")
	if got.status != http.StatusOK {
		t.Fatalf("%s: status %d: %s", path, got.status, got.body)
	}
	return got.body
}
