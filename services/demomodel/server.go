// Package demomodel is a scripted Chat Completions server.
// It shows the pipeline at work with no key, and measures no model.
package demomodel

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/masbench/masbench/pkg/model/probing"
	"github.com/masbench/masbench/pkg/runtime/retry"
)

const (
	// Model is the name that runs record for the script.
	Model = "scripted-demo"

	largestRequest = 8 << 20
)

// Handler answers Chat Completions requests from the script, each after a latency, which masbench's probe is spared.
func Handler(latency time.Duration) http.Handler {
	mux := http.NewServeMux()
	complete := func(w http.ResponseWriter, r *http.Request) {
		var req request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestRequest)).Decode(&req); err != nil {
			refuse(w, "the request is not Chat Completions JSON: "+err.Error())
			return
		}
		script := replyTo
		if req.fromToolsDesign() {
			script = toolsReply
		}
		out, err := script(&req)
		if err != nil {
			refuse(w, err.Error())
			return
		}
		if latency == 0 || req.ResponseFormat.JSONSchema.Name == probing.Name || retry.Sleep(r.Context(), latency) {
			out.write(w, &req)
		}
	}
	mux.HandleFunc("POST /v1/chat/completions", complete)
	mux.HandleFunc("POST /chat/completions", complete)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK,
			object{"object": "list", "data": []object{{"id": Model, "object": "model", "owned_by": "masbench"}}})
	})
	return mux
}

// Serve answers on a listener until drain is closed and the calls in progress are done, or until ctx ends.
func Serve(ctx context.Context, listener net.Listener, latency time.Duration, drain <-chan struct{}) error {
	server := &http.Server{Handler: Handler(latency), ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-drain:
	case <-ctx.Done():
	}
	if err := server.Shutdown(ctx); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return server.Close()
}

type object = map[string]any

func refuse(w http.ResponseWriter, message string) {
	writeJSON(w, http.StatusBadRequest, object{"error": object{"message": message, "type": "invalid_request_error"}})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client has gone.
}
