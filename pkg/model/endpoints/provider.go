// Package endpoints knows where calls to a model go and how each kind of server wants them written.
//
// Resolve turns a user's settings into a Provider: an address, a key and a Preset. A Dialect is one way to write
// requests for it. Nothing here does I/O.
package endpoints

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
)

// Provider is where a worker sends calls, and with which key. It never leaves the worker.
type Provider struct {
	// Name is "" for the default provider.
	Name string
	// Preset is "" for a server of unknown kind.
	Preset string
	// Endpoint is the base URL, to which chat/completions is added.
	Endpoint string
	Key      string
	// KeyVar names the variable that the key comes from, for messages.
	KeyVar string

	// The rest override the preset when set, and the probe leaves them as they are.
	CapField, JSONMode, Thinking, Upstream string
	OmitTemperature                        bool
	Temperature                            *float64
	// ExtraBody is a JSON object.
	ExtraBody string
}

// Host returns the endpoint's host and port, which are safe to record.
func (p Provider) Host() string { return p.URL().Host }

// Fingerprint identifies where calls go, and holds nothing of the key or of the endpoint's query.
func (p Provider) Fingerprint() string {
	address := p.URL()
	sum := sha256.Sum256([]byte(address.Scheme + "://" + address.Host + address.Path))
	return hex.EncodeToString(sum[:8])
}

// String keeps the key out of anything that prints a Provider.
func (p Provider) String() string {
	if label := cmp.Or(p.Name, p.Preset); label != "" {
		return label + " at " + p.Host()
	}
	return p.Host()
}

// URL returns a parsed copy of the endpoint. Its query may hold secrets.
func (p Provider) URL() *url.URL {
	address, err := url.Parse(p.Endpoint)
	if err != nil {
		return &url.URL{}
	}
	return address
}

var secretParameter = regexp.MustCompile(`(?i)key|token|secret|sig|code|pass|auth`)

// Secrets returns the key and any credentials in the endpoint's query, in each form that a server may echo.
func (p Provider) Secrets() []string {
	secrets := []string{p.Key, url.QueryEscape(p.Key)}
	for name, values := range p.URL().Query() {
		if secretParameter.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}
