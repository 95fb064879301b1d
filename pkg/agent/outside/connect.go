package outside

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
)

const dialTimeout = 10 * time.Second

// Connect opens a connection to an agent. Its error is for the user, and names the agent's host.
func (s Settings) Connect(ctx context.Context, name string) (net.Conn, error) {
	address := s.URLs[name]
	if address == nil {
		return nil, usererr.New("nothing says where agent %s is: give --agent %s=URL", name, name)
	}
	conn, err := Dial(ctx, address)
	if err != nil {
		return nil, usererr.New("agent %s cannot be reached at %s (%s): start it, or correct its URL",
			name, address.Host, Cause(err))
	}
	return conn, nil
}

// Dial connects to an agent, with TLS where its address is https.
func Dial(ctx context.Context, address *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if address.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp",
			net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443")))
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "80")))
}

// Cause returns the words of a network error, without the addresses around them.
func Cause(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.Err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
