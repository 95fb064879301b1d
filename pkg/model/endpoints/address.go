package endpoints

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// CompletionsPath is where calls go, below an endpoint.
const CompletionsPath = "chat/completions"

// parseEndpoint turns an address as people type it into the base URL of the API.
// Its errors never quote the address, which may hold a secret.
func parseEndpoint(typed string) (*url.URL, error) {
	typed = strings.TrimSpace(typed)
	hasScheme := strings.Contains(typed, "://")
	if !hasScheme {
		typed = "http://" + typed
	}
	address, err := url.Parse(typed)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, errors.New("is not an HTTP address such as http://localhost:8080/v1")
	case address.User != nil:
		return nil, errors.New("holds a user name or password; give the key in its own variable")
	}
	address.Host, address.Fragment, address.RawPath = strings.ToLower(address.Host), "", ""
	if !hasScheme && !isLocal(address) && (address.Port() == "" || address.Port() == "443") {
		address.Scheme = "https"
	}

	path, isWhole := strings.CutSuffix(strings.TrimRight(address.Path, "/"), "/"+CompletionsPath)
	path = strings.TrimSuffix(path, "/models")
	if path == "/api/chat" || path == "/api/generate" { // Ollama's own API
		path = ""
	}
	address.Path = path
	if vendor := vendorAt(address); vendor.Known() {
		if address.Scheme != "https" {
			return nil, errors.New("would send the key unencrypted; use https://")
		}
		if own := strings.TrimPrefix(vendor.endpoint, "https://"+address.Hostname()); strings.HasPrefix(own, path) {
			address.Path = own
		}
	} else if path == "" && !isWhole {
		address.Path = "/v1"
	}
	return address, nil
}

// isLocal reports whether an address is on this machine or a private network, going by its name alone.
func isLocal(address *url.URL) bool {
	host := address.Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		carrierGrade := netip.MustParsePrefix("100.64.0.0/10") // Tailscale's range
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified() || ip.IsLinkLocalUnicast() || carrierGrade.Contains(ip)
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{"localhost", "local", "internal", "lan", "svc"}, host[dot+1:])
}

// SelfHosted reports whether a probed model runs on a self-hosted server, or on a local one of unknown kind.
func SelfHosted(wire *pb.Wire) bool {
	preset := PresetNamed(wire.GetPreset())
	return preset.SelfHosted || !preset.Known() && isLocal(&url.URL{Host: wire.GetEndpointHost()})
}
