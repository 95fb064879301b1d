package viewer

import (
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// withEcho adds a route that takes a post.
func withEcho(s *Server) {
	post(s, "POST /echo", func(_ *http.Request, in struct{ Text string }) (any, error) { return in.Text, nil })
}

func TestEveryRouteRefusesStrangers(t *testing.T) {
	s := serve(t, newClient(t), withEcho)
	own, token := "http://"+s.host, strings.Trim(s.root, "/")
	_, port, _ := net.SplitHostPort(s.host)
	for _, pattern := range append(s.patterns, "GET /nothing", "OPTIONS /echo") {
		method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " /")
		path = regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "1")
		right := s.URL("") + path
		for name, request := range map[string][]string{
			"no token":               {own + "/" + path},
			"a wrong token":          {own + "/" + strings.Repeat("A", len(token)) + "/" + path},
			"part of the token":      {own + "/" + token[:len(token)-1] + "/" + path},
			"more than the token":    {own + "/" + token + "A/" + path},
			"another host":           {right, "Host", "site.example:" + port},
			"a host that looks like": {right, "Host", "127.0.0.1.site.example:" + port},
			"a rebound host":         {right, "Host", "site.example", "Origin", "http://site.example"},
			"another origin":         {right, "Origin", "http://site.example"},
			"another port's origin":  {right, "Origin", "http://127.0.0.1:1"},
			"an opaque origin":       {right, "Origin", "null"},
			"another site":           {right, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"},
			"another port's page":    {right, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "empty"},
			"a frame":                {right, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe"},
		} {
			got := send(t, method, request[0], "{}", append(request[1:], "Content-Type", "application/json")...)
			if got.status != http.StatusForbidden || strings.Contains(got.body+got.header.Get("Location"), token) {
				t.Errorf("%s with %s: status %d: %s", pattern, name, got.status, got.body)
			}
		}
		got := send(t, method, right, "{}", "Origin", own, "Sec-Fetch-Site", "same-origin")
		if got.status == http.StatusForbidden || got.header.Get("Set-Cookie") != "" ||
			!strings.Contains(got.header.Get("Content-Security-Policy"), "frame-ancestors 'none'") ||
			got.header.Get("Referrer-Policy") != "no-referrer" || got.header.Get("Cache-Control") != "no-store" ||
			got.header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s from its own page: status %d with %v", pattern, got.status, got.header)
		}
	}
}

func TestTheUserGetsIn(t *testing.T) {
	s := serve(t, newClient(t))
	for name, headers := range map[string][]string{
		"by name":             {"Host", "localhost:7420"},
		"through a tunnel":    {"Host", "127.0.0.1:9000", "Origin", "http://127.0.0.1:9000"},
		"from --open's file":  {"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"},
		"by a pasted address": {"Sec-Fetch-Site", "none"},
	} {
		if got := send(t, http.MethodGet, s.URL(""), "", headers...); !strings.Contains(got.body, "No runs are stored yet") {
			t.Errorf("%s: status %d: %s", name, got.status, got.body)
		}
	}
	if got := send(t, http.MethodGet, strings.TrimSuffix(s.URL(""), "/"), ""); got.header.Get("Location") != s.root {
		t.Errorf("without the last slash: status %d with %v", got.status, got.header)
	}
}

func TestAPostIsJSONOfTheRightShape(t *testing.T) {
	s := serve(t, newClient(t), withEcho)
	for _, c := range []struct {
		kind, body string
		want       int
	}{
		{"application/json", `{"Text": "a"}`, http.StatusOK},
		{"text/plain", `{"Text": "a"}`, http.StatusBadRequest},
		{"application/json", `{"Other": "a"}`, http.StatusBadRequest},
		{"application/json", `{"Text": "` + strings.Repeat("a", largestPost) + `"}`, http.StatusBadRequest},
	} {
		if got := send(t, http.MethodPost, s.URL("")+"echo", c.body, "Content-Type", c.kind); got.status != c.want {
			t.Errorf("%s %.20s: status %d: %s", c.kind, c.body, got.status, got.body)
		}
	}
}

func TestAllowedHostsAreThisMachines(t *testing.T) {
	named := allowedHosts("Lab.example", net.ParseIP("192.0.2.1"))
	if !slices.Contains(named, "lab.example") || !slices.Contains(named, "192.0.2.1") {
		t.Errorf("a named interface allows %v", named)
	}
	for _, hosts := range [][]string{allowedHosts("", net.IPv6unspecified), allowedHosts("", net.IPv4(127, 0, 0, 1))} {
		if !slices.Contains(hosts, "127.0.0.1") || slices.Contains(hosts, "") || slices.Contains(hosts, "0.0.0.0") {
			t.Errorf("got %v", hosts)
		}
	}
}

func TestTheDefaultPortGivesWay(t *testing.T) {
	var hosts []string
	for range 2 {
		s, err := Listen(t.Context(), nil, "")
		must(t, err)
		defer s.Close()
		if s.Exposed() || !strings.HasPrefix(s.host, "127.0.0.1:") || slices.Contains(hosts, s.host) {
			t.Errorf("listens on %s after %v", s.host, hosts)
		}
		hosts = append(hosts, s.host)
	}
	if _, err := Listen(t.Context(), nil, hosts[0]); err == nil {
		t.Error("a port that was asked for and is taken was no error")
	}
}
