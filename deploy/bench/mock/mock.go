// Package mock is the benchmark's model: a Chat Completions server that answers the workload rightly, does as little as
// it can, and counts what it is sent.
package mock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/deploy/bench/workload"
)

const (
	// Model is the name to ask for.
	Model = "bench-mock"
	// TrafficPath answers a POST with the Traffic since the last one.
	TrafficPath = "/traffic"
)

// Endpoint returns the base URL under which the server at root answers each call of a trial after latency.
func Endpoint(root string, latency time.Duration) string {
	return fmt.Sprintf("%s/%d/v1", root, latency.Milliseconds())
}

// Traffic describes the calls of trials. A probe is not among them.
type Traffic struct {
	Calls, RequestBytes, MostAtOnce int
	// Span runs from the first request to the last reply.
	Span time.Duration
}

type server struct {
	mu           sync.Mutex
	traffic      Traffic
	first        time.Time
	open, serial int
}

// Handler returns a new server.
func Handler() http.Handler {
	s, mux := &server{}, http.NewServeMux()
	mux.HandleFunc("POST /{milliseconds}/v1/chat/completions", s.complete)
	mux.HandleFunc("POST "+TrafficPath, func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		_ = json.NewEncoder(w).Encode(s.traffic) // the driver reports a reply that it cannot read
		s.traffic = Traffic{}
	})
	return mux
}

func (s *server) complete(w http.ResponseWriter, r *http.Request) {
	milliseconds, err := strconv.Atoi(r.PathValue("milliseconds"))
	body := make([]byte, max(r.ContentLength, 0))
	if err == nil {
		_, err = io.ReadFull(r.Body, body)
	}
	content := `{"answer":"1, 2, 3"}`
	if step := gjson.GetBytes(body, "response_format.json_schema.name").Str; err == nil && step != "" && step != "probe" {
		content, err = answer(step, body, s.begin(len(body)))
		time.Sleep(time.Duration(milliseconds) * time.Millisecond)
		s.end()
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":{"message":%q,"type":"invalid_request_error"}}`, err)
		return
	}
	input, output := len(body)/4, len(content)/4
	fmt.Fprintf(w, `{"id":"chatcmpl-bench","object":"chat.completion","created":1,"model":%q,`+
		`"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":%q}}],`+
		`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`, Model, content, input, output, input+output)
}

// begin counts a call, and returns a number that no other has.
func (s *server) begin(size int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.traffic.Calls == 0 {
		s.first = time.Now()
	}
	s.open++
	s.serial++
	s.traffic.Calls++
	s.traffic.RequestBytes += size
	s.traffic.MostAtOnce = max(s.traffic.MostAtOnce, s.open)
	return s.serial
}

func (s *server) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
	s.traffic.Span = time.Since(s.first)
}

// answer never gives the same query twice, so that no cache of parsed queries or of grades can stand in for the work.
func answer(step string, request []byte, serial int) (string, error) {
	_, rest, _ := bytes.Cut(request, []byte(workload.StoreMark))
	digits, _, _ := bytes.Cut(rest, []byte("?"))
	store, err := strconv.Atoi(string(digits))
	if err != nil {
		return "", errors.New("the prompt holds none of the benchmark's questions")
	}
	region, revenue := workload.Revenue(store, 0)
	claim := strconv.Itoa(revenue)
	if (step == "report" || step == "review") && !bytes.Contains(request, []byte(claim)) {
		return "", errors.New("the prompt lacks the query's rows")
	}
	switch step {
	case "plan":
		return `{"approach":"The orders have it.","ask":"","decline":"",` +
			`"subquestions":["Which of the store's orders are completed?"],"order":"sql_agent,analyst,critic",` +
			`"sql_agent_goal":"Sum the amounts by region.","analyst_goal":"Name one region's revenue.","critic_goal":"Check ` +
			`the filters."}`, nil
	case "query":
		return `{"approach":"Sum completed orders.","ask":"","decline":"",` +
			`"sql":"` + workload.Query(store, "revenue_"+strconv.Itoa(serial)) + `"}`, nil
	case "report":
		return `{"chart":"bar","summary":"Revenue in the ` + region + ` is ` + claim + `.","claim":"` + claim +
			`","decline":""}`, nil
	case "review":
		return `{"reason":"The query counts completed orders, and the summary agrees with the rows.","verdict":"accept"}`, nil
	}
	return "", fmt.Errorf("the benchmark has no step %q", step)
}
