package chat

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"go.uber.org/goleak"
)

func TestTheStacksOwnModelIsNotCalledThroughAProxy(t *testing.T) {
	for endpoint, want := range map[string]bool{"http://demo-model:8089/v1": false, "http://llm.example/v1": true} {
		request := httptest.NewRequest(http.MethodPost, endpoint, nil)
		proxy, err := newTransport(request.URL).Proxy(request)
		if (proxy != nil) != want || err != nil {
			t.Errorf("%s: got proxy %v, %v", endpoint, proxy, err)
		}
	}
}

func TestMain(m *testing.M) {
	// net/http reads these once. Every server of these tests is on loopback, for which it uses no proxy.
	if err := errors.Join(os.Setenv("HTTP_PROXY", "http://proxy.example"),
		os.Setenv("NO_PROXY", "localhost")); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}
