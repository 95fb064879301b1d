package viewer

import (
	"cmp"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

// policy lets a page load only what the viewer itself serves.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var safeHeaders = map[string]string{
	"Content-Security-Policy":      policy,
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
}

// guard refuses what does not come from the user's own browser tab.
// The token is in the path because a cookie would be sent to every other port of this machine too.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safeHeaders {
			w.Header().Set(name, value)
		}
		path := r.URL.Path + "/"
		switch {
		case !slices.Contains(s.hosts, strings.ToLower((&url.URL{Host: r.Host}).Hostname())):
			http.Error(w, "masbench view does not answer to this host name.", http.StatusForbidden)
		case fromAnotherSite(r):
			http.Error(w, "masbench view does not answer other sites.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(path[:min(len(path), len(s.root))]), []byte(s.root)) == 0:
			http.Error(w, "Open the whole address that masbench view printed. It is new at each start.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// fromAnotherSite reports whether a page of another origin made the request, even one on another port of this machine.
// Unlike http.CrossOriginProtection it covers reading too. It lets through a link that opens in a tab of its own or
// replaces the page, since whoever made that link cannot read what it opens.
func fromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return false
	}
	return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document"
}

// allowedHosts returns the names by which a browser may know a listener. Any other could be a site's own name, which
// it has pointed at this machine. Ports are not compared, since a container or a tunnel may change them.
func allowedHosts(typed string, bound net.IP) []string {
	hosts := []string{"localhost", "127.0.0.1", "::1"}
	if !bound.IsUnspecified() {
		return append(hosts, bound.String(), strings.ToLower(cmp.Or(typed, "localhost")))
	}
	if name, err := os.Hostname(); err == nil {
		hosts = append(hosts, strings.ToLower(name))
	}
	addresses, _ := net.InterfaceAddrs() // Without them, the names above still work.
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			hosts = append(hosts, network.IP.String())
		}
	}
	return hosts
}
