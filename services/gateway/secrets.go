package gateway

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/secret"
)

const excerptBytes = 300

var (
	// credentialName matches the name of a parameter whose value is a secret however short it is.
	credentialName = regexp.MustCompile(`(?i)key|token|secret|sig|code|pass|pwd|auth`)
	// routeWord matches what a path or a parameter holds in the ordinary way, such as "v1" or "completions".
	routeWord = regexp.MustCompile(`^(?:.{0,7}|[a-z]{8,12})$`)
	// ordinaryText matches a word or a number, which a query or a prompt may hold by chance.
	ordinaryText = regexp.MustCompile(`^(?:.{0,5}|[A-Za-z][a-z]{0,14}|[0-9]{0,11})$`)
)

// secrets hides trial tokens, and the credentials in an agent's URL, in what the agent sends. Everything that comes
// from an agent goes through harmless or forRecord. The zero value hides tokens alone.
type secrets struct {
	// certain has what cannot turn up by chance. all also has weak secrets, such as a password that is a word.
	certain, all secret.Hider
}

// secretsOf finds the secrets in an agent's URL. Whatever also stands in given, the texts that the trial gives the
// agent, is taken for a name that the agent needs, such as a table's.
func secretsOf(address *url.URL, given ...string) secrets {
	var certain, weak []string
	// add takes a part of the URL, and the text before it there.
	add := func(before, part string, isCredential bool) {
		isGiven := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(part)) }
		if part == "" || !isCredential && (routeWord.MatchString(part) || slices.ContainsFunc(given, isGiven)) {
			return
		}
		if before != "" {
			certain = append(certain, before+part)
		}
		switch {
		case len(part) < 4 || slices.ContainsFunc(given, isGiven):
		case ordinaryText.MatchString(part) || !isCredential && len(part) < 12:
			weak = append(weak, part)
		default:
			certain = append(certain, part)
		}
	}
	if address.User != nil {
		user := address.User.Username()
		password, _ := address.User.Password()
		basic := []byte(user + ":" + password)
		certain = append(certain, base64.StdEncoding.EncodeToString(basic), base64.RawStdEncoding.EncodeToString(basic))
		add(user+":", password, true)
		add("", user, password == "")
	}
	for segment := range strings.SplitSeq(address.EscapedPath(), "/") {
		add("/", unescaped(segment), false)
	}
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		add("?", unescaped(name), false)
		add(unescaped(name)+"=", unescaped(value), credentialName.MatchString(name))
	}
	return secrets{secret.NewHider(certain...), secret.NewHider(append(weak, certain...)...)}
}

// unescaped undoes percent-encoding, if the text is validly encoded.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// harmless is for text that decides a score: a query, a claim or a request to the model. It leaves a weak secret
// that stands by itself, since the agent may well mean the word. JSON stays JSON.
func (s secrets) harmless(text string) string { return s.certain.Hide(withoutTokens(text)) }

// forRecord is for text that is only stored or shown. It hides weak secrets too.
func (s secrets) forRecord(text string) string { return s.all.Hide(withoutTokens(text)) }

// summary is forRecord, unless that would take the claim out of the summary that must cite it.
func (s secrets) summary(text, claim string) string {
	if s.forRecord(claim) != s.harmless(claim) {
		return s.harmless(text)
	}
	return s.forRecord(text)
}

// excerpt quotes the start of what an agent sent.
func (s secrets) excerpt(body []byte) string {
	text := s.forRecord(string(body))
	if len(text) > excerptBytes {
		return fmt.Sprintf("%q…", text[:excerptBytes])
	}
	return fmt.Sprintf("%q", text)
}
