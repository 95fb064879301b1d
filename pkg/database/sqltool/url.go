package sqltool

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	placeholder    = "{db}"
	connectTimeout = 10 * time.Second
)

// ParseURL reads a PostgreSQL URL or keyword string, with database in place of {db}.
// An error names the setting and never quotes the URL, since a password could be anywhere in a malformed one.
func ParseURL(setting, address, database string) (*pgx.ConnConfig, error) {
	if address = strings.TrimSpace(address); address == "" {
		return nil, usererr.New("no database to query: set %s", setting)
	}
	// One parse with a harmless name shows what the URL itself says, whatever the real name holds.
	config, ok := parseWith(address, "{db}")
	if !ok || misplacesPassword(&config.Config) {
		return nil, usererr.New("%s is not a valid PostgreSQL URL: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, "+
			"with any of @ / ? # %% in the password percent-encoded, and check its options and certificate files", setting)
	}
	if hasPlaceholder(address) && database != placeholder {
		if database == "" || strings.ContainsRune(database, 0) {
			return nil, usererr.New("%s holds {db}, but the task names no database to put there", setting)
		}
		template := config
		if config, ok = parseWith(address, database); !ok || hosts(&config.Config) != hosts(&template.Config) {
			return nil, usererr.New("%s: {db} may stand for a database's name, not for a host", setting)
		}
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "masbench"
	}
	return config, nil
}

// IsURL tells a URL from a string of keywords.
func IsURL(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

func hasPlaceholder(address string) bool { return fill(address, "") != address }

func fill(address, name string) string {
	return strings.NewReplacer(placeholder, name, "%7Bdb%7D", name).Replace(address)
}

func parseWith(address, database string) (*pgx.ConnConfig, bool) {
	escaped := strings.ReplaceAll(url.QueryEscape(database), "+", "%20")
	if !IsURL(address) {
		var keyword strings.Builder
		for _, b := range []byte(database) {
			if b <= ' ' || b == '\\' || b == '\'' {
				keyword.WriteByte('\\')
			}
			keyword.WriteByte(b)
		}
		escaped = keyword.String()
	}
	// pgxpool's parser also takes out the pool_ options, which a server would reject.
	config, err := pgxpool.ParseConfig(fill(address, escaped))
	if err != nil {
		return nil, false
	}
	return config.ConnConfig, true
}

// misplacesPassword reports whether part of a password seems to have landed in a field that messages show.
func misplacesPassword(config *pgconn.Config) bool {
	for name := range config.RuntimeParams {
		if strings.ContainsAny(name, "@:/") {
			return true
		}
	}
	return strings.Contains(config.Database, "@") ||
		strings.Contains(hosts(config), "@") && !strings.HasPrefix(config.Host, "/")
}

func hosts(config *pgconn.Config) string {
	all := config.Host
	for _, fallback := range config.Fallbacks {
		all += "," + fallback.Host
	}
	return all
}

// Describe returns "user@host:port/database" for a URL, which is safe to print.
func Describe(address string) string {
	config, err := ParseURL("", address, placeholder)
	if err != nil {
		return "an invalid database URL"
	}
	return describe(&config.Config)
}

func describe(config *pgconn.Config) string {
	return fmt.Sprintf("%s@%s/%s", config.User, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))),
		config.Database)
}

// Fingerprint identifies a URL's host, port, user and database, and nothing else of it. It is "" for "".
func Fingerprint(address string) string {
	if address == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(Describe(address)))
	return hex.EncodeToString(sum[:8])
}
