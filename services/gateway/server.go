package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/gateway/modelapi"
)

const (
	basePath = "/v1"
	sqlPath  = "/sql"
)

type object = map[string]any

func (g *gateway) routes() http.Handler {
	mux := http.NewServeMux()
	g.routeModel(mux)
	mux.Handle("POST "+sqlPath, g.authorized((*session).query))
	mux.Handle(mcpPath, g.mcpHandler())
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		apiError{http.StatusNotFound, "not_found", "masbench serves POST /v1/chat/completions, /v1/responses and " +
			"/v1/messages, GET /v1/models, POST /sql and /mcp/TOKEN"}.writeAs(apiOf(r), w)
	})
	return mux
}

// authorized gives a request to the session that its token belongs to.
func (g *gateway) authorized(handle func(*session, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var s *session
		if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			s = g.sessions.enter(strings.TrimSpace(token))
		}
		if key := r.Header.Get(keyHeader); s == nil && key != "" {
			s = g.sessions.enter(key)
		}
		if s == nil {
			apiErrorFor(errTrialEnded).writeAs(apiOf(r), w)
			return
		}
		defer s.requests.Done()
		defer cutOffWhenDone(s.ctx, w)()
		s.startClock(func() agentTime { return s.entry.noteFirstSign(byCallBack, s.left) })
		handle(s, w, r)
		if r.Context().Err() != nil || errors.Is(context.Cause(s.accepting), errTrialEnded) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.hungUp = true
		}
	}
}

// cutOffWhenDone keeps an agent that stops sending, or stops reading, from holding up the end of its trial.
func cutOffWhenDone(ctx context.Context, w http.ResponseWriter) (release func()) {
	conn, cut := http.NewResponseController(w), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(cut)
		// These fail only on a connection that has gone.
		_, _ = conn.SetReadDeadline(time.Now()), conn.SetWriteDeadline(time.Now().Add(grace))
	})
	return func() {
		if !stop() {
			<-cut
			// The agent's client must not keep the broken connection for another trial.
			_ = conn.Flush()
			panic(http.ErrAbortHandler)
		}
	}
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, tooLarge bool, err error) {
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	_, tooLarge = errors.AsType[*http.MaxBytesError](err)
	return body, tooLarge, err
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The agent has gone.
}

// apiError is a refusal of an agent's request.
type apiError struct {
	status        int
	code, message string
}

func invalid(message string) apiError {
	return apiError{http.StatusBadRequest, "invalid_request", message}
}

// apiErrorFor has no status that clients retry by default, since masbench has done the retrying.
func apiErrorFor(err error) apiError {
	fault, isFault := errors.AsType[*agent.Fault](err)
	switch {
	case errors.Is(err, errTrialEnded):
		return apiError{http.StatusUnauthorized, "invalid_api_key", "the key is not the token of a trial in progress; " +
			"send the one that came with the question"}
	case !isFault:
		// The cause is about the run's provider or database, which are not the agent's to know.
		return apiError{http.StatusGone, "trial_suspended", "masbench has put this trial aside, and will post it again"}
	case fault.Outcome == pb.Budget:
		return apiError{http.StatusPaymentRequired, fault.Outcome, fault.Reason}
	}
	return apiError{http.StatusBadRequest, fault.Outcome, fault.Reason}
}

func (r apiError) refusal() modelapi.Error {
	return modelapi.Error{Status: r.status, Code: r.code, Message: r.message}
}

// write sends the error in OpenAI's shape.
func (r apiError) write(w http.ResponseWriter) { r.writeAs(modelapi.ChatCompletions{}, w) }

func (r apiError) writeAs(api modelapi.API, w http.ResponseWriter) {
	w.Header().Set("X-Should-Retry", "false")
	writeJSON(w, r.status, api.ErrorBody(r.refusal()))
}
