package chat

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/redact"
)

// maxRetryAfter is the longest wait that is waited out. A longer one counts as a spent quota.
const maxRetryAfter = 5 * time.Minute

// An errorPattern matches an error that has one of the statuses and one of the phrases. A nil list matches anything.
type errorPattern struct {
	cause    Cause
	statuses []int
	phrases  []string
}

// errorPatterns are tried in order. Phrases are looked for in the error's message, type and code, in lower case.
var errorPatterns = []errorPattern{
	{NoQuota, nil, []string{
		"insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit_exceeded", "spend limit",
		"credit balance is too low", "insufficient balance", "insufficient credits", "api usage limits", "key limit exceeded",
	}},
	{NoQuota, []int{429}, []string{"perday", "per-day", "per day"}},
	// No wait lets in one request that is larger than the whole limit of tokens a minute.
	{BadRequest, []int{429}, []string{"request too large"}},
	{RateLimited, []int{429}, nil},
	{Overflow, nil, []string{
		"context_length_exceeded", "maximum context length", "exceed_context_size", "context size", "context length",
		"context window", "prompt is too long", "input token count", "maximum model length",
	}},
	{BadTemplate, []int{400, 500}, []string{
		"system message must be", "roles must alternate", "no user query found", "jinja", "chat template",
	}},
	{Filtered, []int{400, 403}, []string{
		"content_filter", "content_policy", "moderation", "flagged", "content exists risk",
	}},
	{BadKey, []int{401, 403, 407}, nil},
	{BadKey, []int{400}, []string{
		"api key not valid", "api_key_invalid", "invalid_api_key", "valid api key", "api key expired", "authentication_error",
	}},
	{NoQuota, []int{402}, nil},
	{BadRequest, []int{404}, []string{"requested parameters"}}, // OpenRouter has no host that takes them all
	{NotFound, []int{404, 405, 410, 501}, nil},
	{NotFound, []int{400, 422, 500}, []string{
		"model_not_found", "model not found", "model not exist", "not a valid model", "invalid model", "unknown model",
		"no such model", "supported api model names", "model_decommissioned",
	}},
	{WrongEndpoint, []int{301, 302, 303, 307, 308}, nil},
	{WrongEndpoint, []int{400}, []string{"http request to an https server", "plain http request was sent to https"}},
	{Overloaded, []int{503, 529}, nil},
	{ServerFailed, []int{408, 409}, nil},
}

// statusOfName gives a status to errors inside a 200 that carry only a name.
var statusOfName = map[string]int{
	"rate_limit_exceeded": 429, "rate_limit_error": 429, "slow_down": 429, "RESOURCE_EXHAUSTED": 429,
	"overloaded_error": 503, "unavailable_error": 503, "invalid_api_key": 401, "authentication_error": 401,
	"model_not_found": 404, "not_found_error": 404, "invalid_request_error": 400,
}

// errorIn returns the error in a body, in any of the shapes that servers use. It may not exist.
func errorIn(body gjson.Result) gjson.Result {
	if body.IsArray() {
		body = body.Get("0")
	}
	if inner := body.Get("error"); inner.Str != "" || inner.IsObject() && len(inner.Map()) > 0 {
		return inner
	}
	if body.Get("object").Str == "error" {
		return body
	}
	return gjson.Result{}
}

// classifyStatus returns the Error for a response whose status is not a success.
func classifyStatus(status int, header http.Header, body string) *Error {
	if location := header.Get("Location"); location != "" {
		target, _, _ := strings.Cut(location, "?")
		body = "it redirects to " + target
	}
	found := gjson.Result{Type: gjson.String, Str: body}
	if gjson.Valid(body) {
		if found = errorIn(gjson.Parse(body)); !found.Exists() {
			found = gjson.Parse(body)
		}
	} else if strings.HasPrefix(strings.TrimSpace(body), "<") {
		found.Str = "" // a proxy's page says no more than its status
	}
	failure := classify(status, header, found)
	failure.withheld = withheldCompletion(found)
	return failure
}

// withheldCompletion returns the completion that an error stands for, or "". Groq answers 400 when the model's
// reply is not the JSON or the tool call that was asked for, also when the cap cut it off, and reports no usage.
func withheldCompletion(found gjson.Result) string {
	if code := found.Get("code").Str; code != "json_validate_failed" && code != "tool_use_failed" {
		return ""
	}
	const capReached = "max completion tokens reached"
	content, finish := found.Get("failed_generation").Str, "stop"
	if strings.HasPrefix(content, capReached) {
		content = ""
	}
	trimmed := strings.TrimSpace(content)
	unfinished := strings.HasPrefix(trimmed, "{") && !strings.HasSuffix(trimmed, "}")
	if trimmed == "" || unfinished || strings.Contains(found.Get("message").Str, capReached) {
		finish = "length"
	}
	return fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"finish_reason":%q,`+
		`"message":{"role":"assistant","content":%s}}]}`, finish, gjson.AppendJSONString(nil, content))
}

// classifyEmbedded returns the Error for one that arrived with status 200, in the body or in a stream.
func classifyEmbedded(header http.Header, found gjson.Result) *Error {
	status := int(found.Get("code").Int())
	if status < 400 || status > 599 {
		status = cmp.Or(statusOfName[found.Get("code").Str], statusOfName[found.Get("type").Str],
			http.StatusInternalServerError)
	}
	return classify(status, header, found)
}

func classify(status int, header http.Header, found gjson.Result) *Error {
	message := cmp.Or(found.Str, found.Get("message").Str, found.Get("detail").String(), found.Raw,
		http.StatusText(status))
	if upstream := found.Get("metadata.raw").Str; upstream != "" {
		message += ": " + upstream
	}
	said := strings.ToLower(message + " " +
		found.Get(`[type,code,status,details.#.reason,details.#.violations.#.quotaId]`).Raw)
	wait := retryAfter(header, found)

	why := causeOf(status, said)
	if status == http.StatusPaymentRequired && wait > 0 {
		why = RateLimited // OpenRouter holds credit for the calls in flight
	}
	if why.Kind == Refused && wait > maxRetryAfter {
		why, message = NoQuota, fmt.Sprintf("the provider asks for a wait of %v: %s", wait.Round(time.Second), message)
	}
	failure := why.Errorf("%s (HTTP %d)", redact.Shorten(message, redact.MaxQuoteBytes), status)
	failure.RetryAfter = wait
	failure.ProviderMessage = redact.Shorten(found.Get("param").Str+" "+message, 4*redact.MaxQuoteBytes)
	return failure
}

func causeOf(status int, said string) Cause {
	for _, s := range errorPatterns {
		if (s.statuses == nil || slices.Contains(s.statuses, status)) &&
			(s.phrases == nil || containsAny(said, s.phrases...)) {
			return s.cause
		}
	}
	if status >= 400 && status < 500 {
		return BadRequest
	}
	return ServerFailed
}

// retryAfter returns the wait that a provider asked for, or 0.
func retryAfter(header http.Header, found gjson.Result) time.Duration {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := parseWait(header.Get("Retry-After"), time.Second); ok {
		return wait
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		// The server's own clock is the one that the date was written by.
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		return max(until.Sub(now), 0)
	}
	wait, _ := parseWait(strings.TrimSuffix(found.Get("details.#.retryDelay|0").Str, "s"), time.Second) // Gemini
	return wait
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(text, 64)
	if err != nil || count < 0 || math.IsNaN(count) {
		return 0, false
	}
	return time.Duration(min(count*float64(unit), float64(24*time.Hour))), true
}

// classifyTransport returns the Error for a request that got no response. sent says that a connection was made.
func classifyTransport(err error, sent bool) *Error {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		sent = sent && opErr.Op != "dial"
	}
	switch {
	case badCertificate:
		return WrongEndpoint.Errorf("%v", err)
	case notTLS:
		return WrongEndpoint.Errorf("the server does not speak HTTPS; try http://")
	case !sent:
		return Unreachable.Errorf("%v", err)
	}
	return ConnectionBroke.Errorf("%v", err)
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
