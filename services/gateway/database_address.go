package gateway

import (
	"cmp"
	"net"
	"net/url"

	"github.com/masbench/masbench/pkg/agent"
)

// mcpPath is followed by the trial's token.
const mcpPath = "/mcp/"

// databaseAddress is where an agent finds the SQL tool as a PostgreSQL server. The password is the trial's token.
type databaseAddress struct{ host, port, user, password, database string }

// databaseAddressOf takes the gateway's base URL, since one port serves both protocols.
func databaseAddressOf(t *agent.Turn, token, address string) databaseAddress {
	a := databaseAddress{user: "masbench", password: token, database: cmp.Or(t.Brief.GetDatabase().GetName(), "masbench")}
	if base, err := url.Parse(address); err == nil {
		a.host, a.port = base.Hostname(), cmp.Or(base.Port(), map[string]string{"http": "80", "https": "443"}[base.Scheme])
	}
	return a
}

// url has no options, because no two drivers take the same ones.
func (a databaseAddress) url() string {
	return (&url.URL{
		Scheme: "postgresql", User: url.UserPassword(a.user, a.password), Host: net.JoinHostPort(a.host, a.port),
		Path: "/" + a.database,
	}).String()
}

// environment returns the address as the variables that drivers read, each as NAME=VALUE.
func (a databaseAddress) environment() []string {
	return []string{
		"DATABASE_URL=" + a.url(), "PGHOST=" + a.host, "PGPORT=" + a.port, "PGUSER=" + a.user,
		"PGPASSWORD=" + a.password, "PGDATABASE=" + a.database,
	}
}
