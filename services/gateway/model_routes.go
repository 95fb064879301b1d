package gateway

import (
	"net/http"
	"strings"

	"github.com/masbench/masbench/services/gateway/modelapi"
)

// keyHeader is where Anthropic's clients send their key.
const keyHeader = "X-Api-Key"

// routeModel serves the model's APIs. Clients differ on whether they add /v1, so it may be missing or doubled.
func (g *gateway) routeModel(mux *http.ServeMux) {
	for _, base := range []string{basePath, "", basePath + basePath} {
		for _, path := range []string{"/chat/completions", "/responses", "/messages"} {
			mux.Handle("POST "+base+path, g.authorized((*session).complete))
		}
		for _, path := range []string{"/responses/input_tokens", "/messages/count_tokens"} {
			mux.Handle("POST "+base+path, g.authorized((*session).countTokens))
		}
		mux.Handle("GET "+base+"/models", g.authorized((*session).listModels))
		mux.Handle("GET "+base+"/models/{name...}", g.authorized((*session).describeModel))
	}
}

// apiOf returns the API that a request is in. Where its path does not tell, its headers do.
func apiOf(r *http.Request) modelapi.API {
	path := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, basePath), basePath)
	switch first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); {
	case first == "responses":
		return modelapi.Responses{}
	case first == "messages", first != "chat" && r.Header.Get("Anthropic-Version") != "":
		return modelapi.Messages{}
	}
	return modelapi.ChatCompletions{}
}

func (s *session) listModels(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, apiOf(r).ModelList(s.Model().GetName()))
}

// describeModel gives the run's model for any name, as a call does.
func (s *session) describeModel(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, apiOf(r).Model(s.Model().GetName()))
}
