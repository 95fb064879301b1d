package chat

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
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/httpproxy"
	"github.com/masbench/masbench/pkg/model/endpoints"
)

const (
	maxReplyBytes = 16 << 20
	maxErrorBytes = 64 << 10
	dialTimeout   = 10 * time.Second
	pageTimeout   = 5 * time.Second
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
func newAPI(p endpoints.Provider, transport http.RoundTripper) openai.Client {
	base := p.URL()
	options := []option.RequestOption{option.WithHTTPClient(singleAttempt{transport}), option.WithMaxRetries(0)}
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

// singleAttempt is openai-go's HTTP client here. It follows no redirect, and turns each failure into an *Error itself,
// because the library reads an error's body without bound and keeps the text of only one shape.
type singleAttempt struct{ transport http.RoundTripper }

func (o singleAttempt) Do(request *http.Request) (*http.Response, error) {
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
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status is enough without the body
	return nil, classifyStatus(response.StatusCode, response.Header, string(body))
}

// send makes one request. The caller closes the response, whose status is a success.
func (c *Client) send(
	ctx context.Context, method, path string, body any, options ...option.RequestOption,
) (*http.Response, error) {
	var response *http.Response
	err := c.api.Execute(ctx, method, path, body, &response, options...)
	if err != nil && ctx.Err() == nil && KindOf(err) == 0 {
		err = WrongEndpoint.Errorf("%v", err) // the library would not send it
	}
	return response, err
}

func readBody(response *http.Response) (string, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return "", readError(err)
	}
	return string(body), nil
}

func readError(err error) *Error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge.billedErrorf("it is over %d MiB", maxReplyBytes>>20)
	}
	return ConnectionBroke.Errorf("%v", err)
}

// Page returns a JSON page at a path below the endpoint, or nothing on any failure. With atRoot, the path is beside
// the endpoint's /v1.
func (c *Client) Page(ctx context.Context, path string, atRoot bool) gjson.Result {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	var options []option.RequestOption
	if root := c.provider.URL(); atRoot {
		root.Path, root.RawQuery = strings.TrimSuffix(root.Path, "v1"), ""
		options = append(options, option.WithBaseURL(root.String()))
	}
	response, err := c.send(ctx, http.MethodGet, path, nil, options...)
	if err != nil {
		return gjson.Result{}
	}
	defer response.Body.Close()
	body, _ := readBody(response)
	return gjson.Parse(body)
}
