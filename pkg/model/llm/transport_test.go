package llm

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestTheStacksOwnModelIsNotCalledThroughAProxy(t *testing.T) {
	for endpoint, want := range map[string]bool{"http://demo-model:8089/v1": false, "http://llm.example/v1": true} {
		client := NewClient(Provider{Endpoint: endpoint})
		proxy, err := client.transport.Proxy(httptest.NewRequest(http.MethodPost, endpoint, nil))
		if (proxy != nil) != want || err != nil {
			t.Errorf("%s: got proxy %v, %v", endpoint, proxy, err)
		}
	}
}
