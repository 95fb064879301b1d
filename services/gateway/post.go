package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/proto/pb"
)

const (
	largestHeader = 64 << 10
	// largestAnswer also bounds a request to the SQL tool. Several answers of that size fit a blackboard.
	largestAnswer = 128 << 10
)

// causeOf returns the words of a network error, without addresses or tokens.
func causeOf(err error) string { return withoutTokens(outside.Cause(err)) }

// reply is an agent's HTTP response, or a command's output, which has no status.
type reply struct {
	status int
	body   []byte
	// answer is what the body holds, unless unreadable says why it holds none.
	answer     answer
	unreadable error
	// failedLook is the last query that failed before it, if any did.
	failedLook *pb.Candidate
}

// post sends an assignment over a connection of its own: one that was kept could be closing, which would
// pass for a crash. It follows no redirect and uses no proxy, so the token goes to the agent alone.
func post(ctx context.Context, conn net.Conn, address *url.URL, body []byte, hide secrets) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return reply{}, errors.New(causeOf(err))
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "masbench")
	if user := address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	opened := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	transport := &http.Transport{
		DialContext: opened, DialTLSContext: opened, DisableKeepAlives: true, MaxResponseHeaderBytes: largestHeader,
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return reply{}, context.Cause(ctx)
	case err != nil:
		return reply{}, agent.Fail(pb.BadFormat, "the agent's connection broke before it had answered: %s",
			hide.forRecord(causeOf(err)))
	case len(body) > largestAnswer && response.StatusCode/100 == 2:
		return reply{}, agent.Fail(pb.BadFormat, "the agent's reply is over %d KiB", largestAnswer>>10)
	}
	return reply{status: response.StatusCode, body: body}, nil
}

// fromProxy reports whether the status is one that a router or a proxy gives in place of the agent.
func (r reply) fromProxy() bool {
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusTooManyRequests, http.StatusNotImplemented, http.StatusBadGateway, http.StatusServiceUnavailable:
		return true
	}
	return r.status/100 == 3
}

// describe returns the status and the start of the body.
func (r reply) describe(hide secrets) string {
	text := fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status))
	// A router's page may quote the URL.
	if len(r.body) == 0 || r.fromProxy() {
		return text
	}
	return text + ": " + hide.excerpt(r.body)
}
