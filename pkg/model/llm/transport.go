package llm

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/masbench/masbench/pkg/input/httpproxy"
)

const (
	maxReplyBytes = 16 << 20
	maxErrorBytes = 64 << 10
	dialTimeout   = 10 * time.Second
)

// newTransport keeps as many connections as there are calls in flight, each with small buffers.
func newTransport(address *url.URL) *http.Transport {
	idle := 50 * time.Second
	if address.Scheme == "http" {
		// llama.cpp and vLLM drop a connection after 5 idle seconds, and a request that meets the drop is lost.
		idle = 4 * time.Second
	}
	return &http.Transport{
		Proxy:                  httpproxy.FromEnvironment,
		DialContext:            (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout:    dialTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost:    1 << 16,
		IdleConnTimeout:        idle,
		ReadBufferSize:         2 << 10,
		WriteBufferSize:        4 << 10,
		MaxResponseHeaderBytes: maxErrorBytes,
	}
}

// newAPI builds the client by hand: openai.NewClient would add the environment's key, organisation and headers.
func newAPI(p Provider, transport http.RoundTripper) openai.Client {
	base := p.address()
	options := []option.RequestOption{option.WithHTTPClient(oneTrip{transport}), option.WithMaxRetries(0)}
	for name, values := range base.Query() {
		options = append(options, option.WithQuery(name, values[0]))
	}
	base.RawQuery = ""
	options = append(options, option.WithBaseURL(base.String()))
	if p.Key != "" {
		options = append(options, option.WithAPIKey(p.Key))
	}
	return openai.Client{Options: options}
}

// oneTrip is openai-go's HTTP client here. It follows no redirect, and turns each failure into an *Error itself,
// because the library reads an error's body without bound and keeps the text of only one shape.
type oneTrip struct{ transport http.RoundTripper }

func (o oneTrip) Do(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := o.transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil {
		return nil, classifyTransport(err, connected.Load())
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status stands without its body
	return nil, classifyStatus(response.StatusCode, response.Header, string(body))
}

// send makes one request. The caller closes the response, whose status is a success.
func (c *Client) send(
	ctx context.Context, method, path string, body any, options ...option.RequestOption,
) (*http.Response, error) {
	var response *http.Response
	err := c.api.Execute(ctx, method, path, body, &response, options...)
	if err != nil && ctx.Err() == nil && KindOf(err) == 0 {
		err = misdirected.fail("%v", err) // the library would not send it
	}
	return response, err
}

func readBody(response *http.Response) (string, error) {
	var body strings.Builder
	body.Grow(int(min(max(response.ContentLength, 0), maxReplyBytes)))
	limited := http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	if _, err := io.CopyBuffer(&body, limited, make([]byte, 1<<10)); err != nil {
		return "", readFault(err)
	}
	return body.String(), nil
}

func readFault(err error) *Error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge.failBilled("it is over %d MiB", maxReplyBytes>>20)
	}
	return brokenOff.fail("%v", err)
}
