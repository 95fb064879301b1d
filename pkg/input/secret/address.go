package secret

import (
	"io"
	"regexp"
	"strings"
	"sync"
)

const (
	databaseScheme = `(?:postgres|psql|pgsql|mysql|mariadb|redshift|cockroach)[\w+]*:/+`
	// char is any character of a word, which may stand in a quoted string.
	char = `(?:\\.|[^\s"\\])`
	// keywordValue is what follows = in a string of keywords.
	keywordValue = `(?:'(?:\\.|[^'\\])*'|\S*)`
)

var (
	databaseAddress = sync.OnceValue(func() *regexp.Regexp {
		const (
			pairs    = `(?:\w+\s*=\s*` + keywordValue + `\s+)*`
			server   = `(?:pg)?(?:host|hostaddr|dbname|database)\s*=\s*` + keywordValue
			password = `(?:pg)?password\s*=\s*` + keywordValue
			// Conditions in a question can look like keywords, but are seldom all of it and written without spaces.
			tight = `\w+=` + keywordValue
		)
		return regexp.MustCompile(`(?i)^\s*(?:\w+=)?['"]?(?:` + strings.Join([]string{
			`(?:jdbc:)?` + databaseScheme + `(?:\S*\s*$|[^\s:/]*:.*@|\S*password=)`,
			pairs + server + `\s+` + pairs + password,
			pairs + password + `\s+` + pairs + server,
			`(?:` + tight + `\s+)*(?:pg)?password=` + keywordValue + `(?:\s+` + tight + `)*['"]?\s*$`,
		}, "|") + `)`)
	})
	// Each pattern's one group that matches is a password.
	passwords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + strings.Join([]string{
			// A password that was not encoded may hold / and @.
			databaseScheme + `[^\s:/"]*:(` + char + `+)@`,
			// A message may have cut the address short.
			databaseScheme + `[^\s:/@"]*:(` + char + `+?)(?:…|\.\.\.)`,
			`\w:/+[^\s:/"]*:([^\s/"]+)@`,
			`[\w.-]:([^\s:/"]+)@[\w.-]+[:/]`,
			`password=('(?:\\.|[^'\\])*'|(?:\\.|[^\s&"\\])+)`,
		}, "|"))
	})
)

// IsDatabaseAddress reports whether text is a database's URL, a keyword connection string with a password, or an
// assignment of either. If other text follows, it counts only when it gives both a server and a password.
func IsDatabaseAddress(text string) bool { return databaseAddress().MatchString(text) }

// HidePasswords masks the password of each URL and keyword string in text.
// The word "password", which examples use, stays.
func HidePasswords(text string) string {
	var hidden strings.Builder
	done := 0
	for _, match := range passwords().FindAllStringSubmatchIndex(text, -1) {
		for i := 2; i < len(match); i += 2 {
			if start, end := match[i], match[i+1]; start >= 0 && !strings.EqualFold(text[start:end], "password") {
				hidden.WriteString(text[done:start] + Mask)
				done = end
			}
		}
	}
	return hidden.String() + text[done:]
}

// Writer applies HidePasswords to each write, which must therefore be a whole message.
type Writer struct{ To io.Writer }

func (w Writer) Write(message []byte) (int, error) {
	if _, err := io.WriteString(w.To, HidePasswords(string(message))); err != nil {
		return 0, err
	}
	return len(message), nil
}
