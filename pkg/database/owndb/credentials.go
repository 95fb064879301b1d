package owndb

import (
	"cmp"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/masbench/masbench/pkg/database/sqltool"
)

// ReaderURL derives the reader's URL, with {db}, from the results database's. Every process gets the same one,
// and it does not reveal the results password. Without that password the reader has none either.
func ReaderURL(resultsURL string) (string, error) {
	config, err := sqltool.ParseURL("RESULTS_URL", resultsURL, "")
	if err != nil {
		return "", err
	}
	database := cmp.Or(config.Database, config.User)
	role := slug(database) + "_reader"
	if slug(database) != database || role == config.User {
		role += "_" + digest(database)[:8]
	}
	password := ""
	if config.Password != "" {
		password = hex.EncodeToString(sign([]byte(config.Password), "masbench reader "+role)[:20])
	}
	return withLogin(strings.TrimSpace(resultsURL), role, password), nil
}

// withLogin keeps an address's hosts and options, and replaces its role, password and database.
func withLogin(address, role, password string) string {
	if !sqltool.IsURL(address) {
		oldPassword := regexp.MustCompile(`(^|\s)password\s*=\s*('(\\.|[^'\\])*'|(\\.|\S)*)`)
		return oldPassword.ReplaceAllString(address, "") + fmt.Sprintf(" user=%s password='%s' dbname={db}", role, password)
	}
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.IndexAny(rest, "@/"); at >= 0 && rest[at] == '@' {
		rest = rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, _, _ := strings.Cut(rest, "/")
	options := slices.DeleteFunc(strings.Split(query, "&"), func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		return slices.Contains([]string{"", "user", "password", "dbname", "database"}, name)
	})
	login := url.User(role)
	if password != "" {
		login = url.UserPassword(role, password)
	}
	return strings.TrimSuffix("postgres://"+login.String()+"@"+hosts+"/{db}?"+strings.Join(options, "&"), "?")
}

// passwordClause sets a password by its SCRAM verifier, so that the password itself reaches no server log.
func passwordClause(password string) (string, error) {
	if password == "" {
		return "PASSWORD NULL", nil
	}
	const iterations = 4096
	salt := []byte(rand.Text())
	salted, err := pbkdf2.Key(sha256.New, norm.NFKC.String(password), salt, iterations, sha256.Size)
	if err != nil {
		return "", err
	}
	stored := sha256.Sum256(sign(salted, "Client Key"))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("PASSWORD 'SCRAM-SHA-256$%d:%s$%s:%s'",
		iterations, encode(salt), encode(stored[:]), encode(sign(salted, "Server Key"))), nil
}

func sign(key []byte, message string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(message))
	return mac.Sum(nil)
}
