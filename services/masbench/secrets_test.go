package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func TestAnAgentThatEchoesItsRequestLeaksNothingOfItsURL(t *testing.T) {
	const inPath, inQuery, password = "pathT0ken4711x", "queryT0ken/+&=é", "passW0rd<'@>"
	jsonOf := func(members map[string]string) string {
		text, _ := json.Marshal(members)
		return string(text)
	}
	echoes := map[string]func(v visit, echo string) string{
		"error": func(v visit, echo string) string { return v.crash() + echo },
		"prose": func(_ visit, echo string) string { return jsonOf(map[string]string{"request": echo}) },
		"wire": func(v visit, echo string) string {
			conn, _, _ := http.NewResponseController(v.ResponseWriter).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "POST "+echo+"\r\n\r\n")
			return ""
		},
		"fields": func(v visit, echo string) string {
			v.chat(url.QueryEscape(echo), `, "user": `+jsonOf(map[string]string{"request": echo}))
			v.sql("SELECT $$" + echo + "$$")
			return jsonOf(map[string]string{
				"sql": totalRevenue + " -- " + echo, "chart": "bar",
				"summary": "Revenue is 15260. " + echo, "claim": "15260",
			})
		},
		"claim": func(_ visit, echo string) string {
			return jsonOf(map[string]string{"sql": totalRevenue, "chart": echo, "summary": echo, "claim": echo})
		},
	}
	var agents []string
	for name, behave := range echoes {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, given, _ := r.BasicAuth()
			echo := strings.Join([]string{
				"echoed" + r.RequestURI, r.FormValue("t"), given, r.Header.Get("Authorization"),
			}, " ")
			_, _ = io.WriteString(w, behave(visit{w, t, r.Context(), gjson.ParseBytes(body)}, echo))
		}))
		t.Cleanup(server.Close)
		agents = append(agents, fmt.Sprintf("%s=http://%s@%s/%s/zqhookwordsx?k=Zq7ab&t=%s",
			name, url.UserPassword("me", password), server.Listener.Addr(), inPath, url.QueryEscape(inQuery)))
	}
	model := startModel(t, func(request chattest.Request) chattest.Response { return says(request.Body) })
	s := newStackShell(t, "AGENTS="+strings.Join(agents, ","), "LLM_ENDPOINT="+model.URL)
	heard := tap(t, s)
	run := s.run("--model", "m", "--task", "T5", "--variant", "error,prose,wire,fields,claim", "--out", "out")
	for _, trial := range s.trials("out") {
		if trial["variant"] == "fields" {
			expect(t, trial, "outcome", "success", "calls", "1")
		}
	}

	places := map[string]string{"NATS": asText(heard()), "the model's requests": fmt.Sprint(requestBodies(model))}
	files, _ := filepath.Glob("out/*.*")
	places["the outputs"] = run.stdout.String() + run.stderr.String()
	for _, file := range files {
		places["the outputs"] += s.read(file)
	}
	basic := base64.RawStdEncoding.EncodeToString([]byte("me:" + password))
	for place, text := range places {
		if !strings.Contains(text, "echoed") {
			t.Errorf("the echo never reached %s", place)
		}
		for _, secret := range []string{"pathT0ken", "queryT0ken", "passW0rd", "zqhookwordsx", "Zq7ab", basic[:12]} {
			if strings.Contains(text, secret) {
				t.Errorf("%s is in %s", secret, place)
			}
		}
	}
}
