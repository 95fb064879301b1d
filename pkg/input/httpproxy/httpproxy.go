// Package httpproxy decides which requests go through the proxy that the environment names.
package httpproxy

import (
	"net/http"
	"net/url"
	"strings"
)

// FromEnvironment is http.ProxyFromEnvironment, but it goes straight to names that only this machine can resolve:
// those without a dot, as containers have, and Docker's names for its host.
func FromEnvironment(request *http.Request) (*url.URL, error) {
	host := strings.ToLower(request.URL.Hostname())
	if !strings.ContainsAny(host, ".:") || strings.HasSuffix(host, ".docker.internal") {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}
