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

// Check says, for the user, why trials could not get to an agent. It sends the agent nothing, and runs no program.
// remote reports that the agent is on another machine.
func (s Settings) Check(ctx context.Context, name string) (remote bool, err error) {
	a := s.Agents[name]
	switch {
	case a == nil:
		return false, usererr.New("nothing says where agent %[1]s is: give --agent %[1]s=URL or --command %[1]s=COMMAND",
			name)
	case a.Command != nil:
		if _, err := a.Command.Program(); err != nil {
			return false, usererr.New("agent %s cannot be run: %w", name, err)
		}
		return false, nil
	case a.URL == nil:
		return false, nil
	}
	conn, err := Dial(ctx, a.URL)
	if err != nil {
		return false, usererr.New("agent %s cannot be reached at %s (%s): start it, or correct its URL",
			name, a.URL.Host, Cause(err))
	}
	defer conn.Close()
	here, there := conn.LocalAddr().(*net.TCPAddr).IP, conn.RemoteAddr().(*net.TCPAddr).IP
	return !there.IsLoopback() && !there.Equal(here), nil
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
