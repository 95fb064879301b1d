package gateway

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/secret"
	"github.com/masbench/masbench/pkg/input/textfmt"
)

const (
	excerptBytes = 300
	// A part of a URL under shortestSecret bytes is hidden only in its place. One of longToken bytes that is not made
	// of words does not turn up by chance.
	shortestSecret, longToken = 4, 12
	// longestSecret keeps the pattern that finds secrets small.
	longestSecret = 4 << 10
	// publicWords are those of every agent's traffic. They include the kinds of chart, which decide a score.
	publicWords = "answer question query agent chat completions bar line table number pie true false"

	wordOrNumber = `(?:\pL\p{Ll}{0,14}|\p{Lu}{1,15}|\d{1,11})`
	// compound is words that are run together, as in text2sql, generateSQL or sales2026.
	compound = wordOrNumber + `(?:\p{Lu}\p{Ll}{2,14}|\d\p{Ll}{3,14})*(?:\p{Lu}{2,4}|\d{1,4})?`
)

var (
	// credentialName matches the name of a parameter whose value is a secret however it looks.
	credentialName = regexp.MustCompile(`(?i)(?:key|token|secret|sig|signature|pass|password|pwd|auth)$`)
	// oneWord matches a password that a query or a prompt may hold by chance.
	oneWord = regexp.MustCompile(`^(?:.{0,5}|` + wordOrNumber + `)$`)
	// phrase matches words and numbers, such as "v1", "order_totals" or "New York".
	phrase = regexp.MustCompile(`^(?:(?:` + compound + `)?(?:[^\pL\d]|$))+$`)
)

const tokenPrefix = "mbt_"

func newToken() string { return tokenPrefix + rand.Text() }

// anyToken also matches another trial's token, and one that PostgreSQL has put in lower case.
var anyToken = regexp.MustCompile(tokenPrefix + `[A-Za-z2-7]{26}`)

// withoutTokens returns valid UTF-8 with no trial's token in it. JSON stays JSON.
func withoutTokens(text string) string {
	return anyToken.ReplaceAllLiteralString(textfmt.Valid(text), "[token]")
}

// secrets hides trial tokens, and the parts of an agent's URL, in what the agent sends. Everything that comes
// from an agent goes through forScoring, query or forRecord. The zero value hides tokens alone.
type secrets struct {
	// certain has what cannot turn up by chance. all has every part of the URL, since any may be a secret.
	certain, all secret.Hider
}

// secretsOf finds the secrets in an agent's URL. Whatever also stands in given, the texts that the trial gives the
// agent, is taken for a name that the agent needs, such as a table's.
func secretsOf(address *url.URL, given ...string) secrets {
	var certain, all []string
	known := strings.ToLower(strings.Join(append([]string{publicWords}, given...), "\n"))
	isKnown := func(text string) bool { return strings.Contains(known, strings.ToLower(text)) }
	hide := func(text string, isCertain bool) {
		if isKnown(text) {
			return
		}
		if all = append(all, text); isCertain {
			certain = append(certain, text)
		}
	}
	// add takes a part of the URL, and the texts that may stand before it there.
	add := func(part string, isCredential bool, before ...string) {
		if part == "" {
			return
		}
		isRandom := !phrase.MatchString(part) && !isKnown(part)
		for _, lead := range before {
			hide(lead+part, isCredential || isRandom)
		}
		if len(part) >= shortestSecret {
			hide(part, isCredential && !oneWord.MatchString(part) || isRandom && len(part) >= longToken)
		}
	}
	if address.User != nil {
		user := address.User.Username()
		password, _ := address.User.Password()
		basic := []byte(user + ":" + password)
		hide(base64.StdEncoding.EncodeToString(basic), true)
		hide(base64.RawStdEncoding.EncodeToString(basic), true)
		add(password, true, user+":")
		add(user, password == "", "//")
	}
	// Even plain words are no accident beside the URL's host, or as its whole path and query.
	if target := unescaped(address.RequestURI()); target != "/" {
		hide(target, address.RawQuery != "")
		for _, lead := range []string{"//", "@"} {
			hide(lead+address.Host+target, true)
		}
	}
	for segment := range strings.SplitSeq(address.EscapedPath(), "/") {
		add(unescaped(segment), false, "/")
	}
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		name, value, _ := strings.Cut(unescaped(parameter), "=")
		if strings.Trim(value, "=") == "" {
			add(name, false, "?", "&")
			continue
		}
		add(value, credentialName.MatchString(name), "?"+name+"=", "&"+name+"=")
		hide(name+"="+value, false)
	}
	return secrets{secret.NewHider(certain...), secret.NewHider(all...)}
}

// secretsOfCommand hides the keys and passwords that a command can come by. One made of words stays in a query.
func secretsOfCommand(command *outside.Command) secrets {
	all := slices.DeleteFunc(slices.Clone(command.Secrets), func(text string) bool {
		return len(text) < shortestSecret || len(text) > longestSecret || strings.Contains(publicWords, strings.ToLower(text))
	})
	certain := slices.DeleteFunc(slices.Clone(all), func(text string) bool {
		return oneWord.MatchString(text) || phrase.MatchString(text)
	})
	// A query may need such a value, as it would a schema's name.
	for _, text := range command.Private {
		if len(text) <= longestSecret && !oneWord.MatchString(text) {
			all = append(all, text)
		}
	}
	return secrets{secret.NewHider(certain...), secret.NewHider(all...)}
}

// unescaped undoes percent-encoding, if the text is validly encoded.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// forScoring is for text that decides a score: a query, a claim or a request to the model. It leaves whatever the agent
// may mean as a word. JSON stays JSON.
func (s secrets) forScoring(text string) string { return s.certain.Hide(withoutTokens(text)) }

// forRecord is for text that is only stored or shown. It hides every part of the URL.
func (s secrets) forRecord(text string) string { return s.all.Hide(withoutTokens(text)) }

// query removes any code fence, then is forRecord where that changes only the comments of sql, and otherwise
// forScoring.
func (s secrets) query(sql string) string {
	sql = s.forScoring(syntax.Unfence(sql))
	if hidden := s.forRecord(sql); hidden != sql {
		if bare := withoutComments(sql); bare != "" && bare == withoutComments(hidden) {
			return hidden
		}
	}
	return sql
}

// withoutComments returns sql in a standard form, or "" if it does not parse.
func withoutComments(sql string) string {
	if _, err := syntax.ParseJSON(sql); err != nil {
		return ""
	}
	return syntax.OneLine(sql)
}

// excerpt quotes the start of what an agent sent.
func (s secrets) excerpt(body []byte) string {
	text := s.forRecord(string(body))
	if len(text) > excerptBytes {
		return fmt.Sprintf("%q…", textfmt.ClipBytes(text, excerptBytes, ""))
	}
	return fmt.Sprintf("%q", text)
}
