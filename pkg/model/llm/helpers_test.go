package llm

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/sjson"
	"go.uber.org/goleak"

	"github.com/masbench/masbench/pkg/model/llm/llmtest"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) {
	// net/http reads these once. Every server of these tests is on loopback, for which it uses no proxy.
	if err := errors.Join(os.Setenv("HTTP_PROXY", "http://proxy.example"),
		os.Setenv("NO_PROXY", "localhost")); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

const testKey = "sk-test-0123456789abcdefghij"

type queryReply struct {
	Why   string `json:"why"`
	SQL   string `json:"sql"`
	Chart string `json:"chart" jsonschema:"enum=line,enum=bar"`
}

var querySchema = SchemaOf[queryReply]("query")

func testModel() *pb.Model { return &pb.Model{Name: "acme/m1"} }

func testRequest(question string) Request {
	return Request{
		Messages: []*pb.Message{{Role: "system", Content: "Write SQL."}, {Role: "user", Content: question}},
		Schema:   querySchema, MaxOutputTokens: 700, Temperature: new(0.0),
	}
}

// serve returns a client for a script behind a real socket.
func serve(t testing.TB, p Provider, script llmtest.Script) (*Client, *llmtest.Server) {
	t.Helper()
	server := llmtest.Start(t, script)
	p.Endpoint, p.Key, p.KeyVar = server.URL, testKey, "TEST_KEY"
	client := NewClient(p)
	t.Cleanup(client.Close)
	return client, server
}

// inMemory returns a client whose requests go straight to a script, so that it can run on a fake clock.
func inMemory(p Provider, script llmtest.Script) *Client {
	p.Endpoint = "http://127.0.0.1:1/v1"
	client := NewClient(p)
	client.api = newAPI(p, directTransport{script})
	return client
}

type directTransport struct{ http.Handler }

func (d directTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body == nil {
		request.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// with sets parts of a response's body: a path, then its JSON, and so on. Empty JSON removes the part.
func with(response llmtest.Response, pathsAndValues ...string) llmtest.Response {
	for i := 0; i < len(pathsAndValues); i += 2 {
		if path, value := pathsAndValues[i], pathsAndValues[i+1]; value == "" {
			response.Body, _ = sjson.Delete(response.Body, path)
		} else {
			response.Body, _ = sjson.SetRaw(response.Body, path, value)
		}
	}
	return response
}

func wantCause(t *testing.T, err error, want cause) Error {
	t.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.cause != want {
		t.Fatalf("got %v, want %q", err, want.name)
	}
	if text := err.Error(); strings.ContainsAny(text, "\n\r\x1b") || len(text) > 1000 ||
		strings.Contains(text, testKey[:keyFragmentBytes]) {
		t.Errorf("the message is not one short, safe line: %q", text)
	}
	return *failure
}

func wantWarning(t *testing.T, wire *pb.Wire, part string) {
	t.Helper()
	if all := strings.Join(wire.GetWarnings(), "\n"); !strings.Contains(all, part) || part == "" && all != "" {
		t.Errorf("warnings are %q, want %q", all, part)
	}
}
