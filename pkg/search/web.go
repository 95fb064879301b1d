package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/httpproxy"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// The names of the web sources.
const (
	Tavily  = "tavily"
	SearXNG = "searxng"
)

const (
	requestTimeout = time.Minute
	maxReplyBytes  = 8 << 20
	maxURLBytes    = 600
)

// Web returns the named web source as a process's settings describe it.
func Web(name string, setting func(names ...string) string) (Source, error) {
	if name == Tavily {
		return newTavily(strings.TrimSpace(setting("TAVILY_API_KEY")), setting("TAVILY_URL"))
	}
	return newSearXNG(setting("SEARXNG_URL"))
}

// service is what the web sources share.
type service struct {
	name    string
	address *url.URL
	secret  string
}

func newService(name, variable, base string) (service, error) {
	address, err := url.Parse(strings.TrimSpace(base))
	if err != nil || !isWeb(address) {
		// The value may hold a password.
		return service{}, usererr.New("%s is not an http:// or https:// URL", variable)
	}
	address.Path, address.RawPath = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/search")+"/search", ""
	password, _ := address.User.Password()
	return service{name: name + " at " + address.Host, address: address, secret: password}, nil
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// reply is a service's answer, whatever its status.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// transport is the default one with masbench's own choice of proxy.
var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.Proxy = httpproxy.FromEnvironment
	return t
}()

func (s service) send(ctx context.Context, method, address string, header http.Header, body io.Reader) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return reply{}, s.unreachable(err)
	}
	request.Header = header
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "masbench")
	// A redirect would take the query, and perhaps the key, to an address that no setting names.
	client := http.Client{
		Transport: transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, s.unreachable(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err != nil {
		return reply{}, s.unreachable(err)
	}
	if len(data) > maxReplyBytes {
		return reply{}, Fail(Blocked, "%s sent a reply of more than %d MB", s.name, maxReplyBytes>>20)
	}
	return reply{response.StatusCode, response.Header, data}, nil
}

func (s service) unreachable(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return Fail(Transient, "cannot reach %s: %s", s.name, s.redact(err.Error()))
}

// statusError returns the Error for a reply that is not a 200. advice, if there is any, tells the user what to do.
func (s service) statusError(r reply, advice string) error {
	failure := Fail(Blocked, "%s answered %d", s.name, r.status)
	for _, path := range []string{"detail.error", "detail.0.msg", "detail", "error"} {
		if said := gjson.GetBytes(r.body, path); said.Type == gjson.String {
			failure.Message += fmt.Sprintf(" (%s)", s.redact(said.Str))
			break
		}
	}
	switch {
	case r.status == http.StatusTooManyRequests, r.status == http.StatusRequestTimeout, r.status >= 500:
		failure.Kind, failure.wait = Transient, retryAfter(r.header.Get("Retry-After"))
	case r.status == http.StatusBadRequest, r.status == http.StatusUnprocessableEntity:
		failure.Kind = BadQuery
	case r.status < 400:
		advice = cmp.Or(advice, "redirects are not followed, so set its final address")
	}
	if advice != "" {
		failure.Message += ": " + advice
	}
	return failure
}

func retryAfter(header string) *time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return new(time.Duration(seconds) * time.Second)
	}
	if moment, err := http.ParseTime(header); err == nil {
		return new(max(0, time.Until(moment)))
	}
	return nil
}

func (s service) redact(text string) string {
	if s.secret != "" {
		text = strings.ReplaceAll(text, s.secret, "[hidden]")
	}
	return textfmt.Clip(textfmt.Line(text), 200)
}

// results reads the list that both services send.
// It leaves out pages that cannot be cited: those with no web address or no text.
func (s service) results(body []byte, limit int, passages func(content string) []string) ([]Result, error) {
	var found struct {
		Results []struct{ Title, URL, Content string }
	}
	if err := json.Unmarshal(body, &found); err != nil || found.Results == nil {
		return nil, Fail(Blocked, "%s sent something other than search results: check its address", s.name)
	}
	var results []Result
	for _, page := range found.Results {
		address, err := url.Parse(strings.TrimSpace(page.URL))
		if err != nil || !isWeb(address) || strings.TrimSpace(page.Content) == "" {
			continue
		}
		address.Fragment, address.User = "", nil
		if text := address.String(); len(text) <= maxURLBytes && len(results) < limit {
			results = append(results, Result{cmp.Or(strings.TrimSpace(page.Title), address.Host), text, passages(page.Content)})
		}
	}
	return results, nil
}
