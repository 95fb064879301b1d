package gateway

import (
	"net"
	"testing"

	"github.com/masbench/masbench/pkg/agent/outside"
)

func TestAReplicaTellsTheAddressThatTheAgentKnowsItBy(t *testing.T) {
	for _, c := range []struct{ listen, advertise, from, want string }{
		{"127.0.0.1", "", "::1", "http://127.0.0.1:8090"},
		{"::", "", "172.18.0.7", "http://172.18.0.7:8090"},
		{"0.0.0.0", "", "::1", "http://[::1]:8090"},
		{"0.0.0.0", "http://front/", "172.18.0.7", "http://front"},
	} {
		g := &gateway{
			Settings: outside.Settings{Advertise: c.advertise}, listening: &net.TCPAddr{IP: net.ParseIP(c.listen), Port: 8090},
		}
		if got := g.address(connFrom{ip: c.from}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

type connFrom struct {
	net.Conn
	ip string
}

func (c connFrom) LocalAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(c.ip), Port: 50000} }
