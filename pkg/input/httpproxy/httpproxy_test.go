package httpproxy

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyOutsideAddressesGoThroughTheProxy(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.example:3128")
	t.Setenv("NO_PROXY", ".corp.example")
	for address, want := range map[string]bool{
		"http://demo-model:8089/v1":           false,
		"http://Host.Docker.Internal:8080/v1": false,
		"http://localhost:11434/v1":           false,
		"http://gpu.corp.example/v1":          false,
		"http://api.example/v1":               true,
		"http://[2001:db8::1]:8000/v1":        true,
	} {
		proxy, err := FromEnvironment(httptest.NewRequest(http.MethodGet, address, nil))
		if (proxy != nil) != want || err != nil {
			t.Errorf("%s: got proxy %v, %v", address, proxy, err)
		}
	}
}
