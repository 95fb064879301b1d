package chattest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Key is the API key that Connect gives its clients.
const Key = "sk-test-0123456789abcdefghij"

// QueryReply is the reply that Question asks for.
type QueryReply struct {
	Why   string `json:"why"`
	SQL   string `json:"sql"`
	Chart string `json:"chart" jsonschema:"enum=line,enum=bar"`
}

// QuerySchema is the schema of QueryReply.
var QuerySchema = structured.SchemaOf[QueryReply]("query")

// Model returns a model that has not been probed.
func Model() *pb.Model { return &pb.Model{Name: "acme/m1"} }

// Question returns a request for a QueryReply, with a cap of 700 tokens and a temperature of 0.
func Question(question string) chat.Request {
	return chat.Request{
		Messages: []*pb.Message{{Role: "system", Content: "Write SQL."}, {Role: "user", Content: question}},
		Schema:   QuerySchema, MaxOutputTokens: 700, Temperature: new(0.0),
	}
}

// Connect returns a client for a script behind a real socket.
func Connect(t testing.TB, p endpoints.Provider, script Script) (*chat.Client, *Server) {
	t.Helper()
	server := Start(t, script)
	p.Endpoint, p.Key, p.KeyVar = server.URL, Key, "TEST_KEY"
	client := chat.NewClient(p)
	t.Cleanup(client.Close)
	return client, server
}

// InMemory returns a client whose requests go straight to a script, so that it can run on a fake clock.
func InMemory(p endpoints.Provider, script Script) *chat.Client {
	p.Endpoint = "http://127.0.0.1:1/v1"
	return chat.NewClientWithTransport(p, directTransport{script})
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

// WantCause checks that err is a *chat.Error with the cause, on one short line without the key, and returns it.
func WantCause(t *testing.T, err error, want chat.Cause) chat.Error {
	t.Helper()
	failure, ok := errors.AsType[*chat.Error](err)
	if !ok || failure.Cause != want {
		t.Fatalf("got %v, want %v", err, want)
	}
	if text := err.Error(); strings.ContainsAny(text, "\n\r\x1b") || len(text) > 1000 ||
		strings.Contains(text, Key[:12]) {
		t.Errorf("the message is not one short, safe line: %q", text)
	}
	return *failure
}

// Answer is a QueryReply as JSON.
const Answer = `{"why":"a count","sql":"SELECT 1","chart":"bar"}`

// OK is a completion of Answer.
var OK = Completion(Answer, 100, 20)
