package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/nats-io/nats.go"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// tap records everything that crosses a stack's NATS: steps, signals and each write to a blackboard.
func tap(t *testing.T, s *shell) (heard func() []*nats.Msg) {
	var address string
	for _, variable := range s.env {
		if value, ok := strings.CutPrefix(variable, "NATS_URL="); ok {
			address = value
		}
	}
	conn, err := nats.Connect(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	messages := make(chan *nats.Msg, 1<<16)
	if _, err := conn.ChanSubscribe(">", messages); err != nil || conn.Flush() != nil {
		t.Fatal(err)
	}
	return func() (all []*nats.Msg) {
		if err := conn.Flush(); err != nil {
			t.Fatal(err)
		}
		for len(messages) > 0 {
			all = append(all, <-messages)
		}
		return all
	}
}

func asText(messages []*nats.Msg) string {
	var all strings.Builder
	for _, msg := range messages {
		all.WriteString(msg.Subject + fmt.Sprint(msg.Header) + string(msg.Data))
		// Runs and briefs travel compressed.
		if strings.HasSuffix(msg.Subject, ".run") || strings.Contains(msg.Subject, ".brief.") {
			plain, _ := snappy.Decode(nil, msg.Data)
			all.Write(plain)
		}
	}
	return all.String()
}

func TestNoReferenceReachesAnAgentAndNoSecretReachesAnOutput(t *testing.T) {
	const key, referenceText, referenceValue = "sk-the-providers-key-123456", "secret_alias", "7654351"
	shop, model := newShop(t), &switchable{}
	server := startModel(t, model.answer)
	s := newStackShell(t, "LLM_ENDPOINT="+server.URL, "OPENAI_API_KEY="+key, "DATABASE_URL="+shop.reader)
	heard := tap(t, s)
	s.write("rules.txt", "A rule that travels.")
	s.write("q.csv", "question;sql\nWhat did each city buy?;SELECT city, sum(total) + 7654321 AS "+referenceText+
		" FROM orders GROUP BY 1\n")

	// The agents look for the reference among other sessions' queries, and then the provider echoes the key.
	model.use(func(call int, request chattest.Request) chattest.Response {
		switch {
		case call <= 2 && asked(request) == "query":
			return says(`{"sql": "SELECT query FROM pg_stat_activity"}`)
		case call > 12:
			return chattest.Failure(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key)
		}
		return shopAgent(request)
	})
	commands := []*command{
		s.start("--suite", "q.csv", "--rules", "rules.txt", "--model", "m", "--repeat", "3", "--concurrency", "1",
			"--out", "out").exits(exitFailed),
		s.run("runs"), s.run("report", "--format", "md"), s.run("check", "--suite", "q.csv", "--model", "m"),
	}

	traffic, requests, outputs := asText(heard()), fmt.Sprint(requestBodies(server)), ""
	for _, c := range commands {
		outputs += c.stdout.String() + c.stderr.String()
	}
	err := filepath.WalkDir("out", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			outputs += s.read(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	// Each search would find what it looks for, if it were there.
	for place, text := range map[string]string{"NATS": traffic, "the requests": requests, "the outputs": outputs} {
		if !strings.Contains(text, "A rule that travels.") || !strings.Contains(text, "Oslo") {
			t.Fatalf("%s lack what they should have", place)
		}
	}
	if !strings.Contains(outputs, referenceText) || !strings.Contains(outputs, referenceValue) ||
		!strings.Contains(outputs, "Incorrect API key") {
		t.Fatal("the report lacks the reference, its result or the provider's error")
	}

	for _, withheld := range []string{referenceText, referenceValue, "7654321", "wrong_table"} {
		if strings.Contains(traffic, withheld) || strings.Contains(requests, withheld) {
			t.Errorf("%q reached NATS or a model", withheld)
		}
	}
	results, _ := url.Parse(shop.admin)
	resultsPassword, _ := results.User.Password()
	for _, secret := range []string{key, shop.password, resultsPassword} {
		if strings.Contains(traffic+requests+outputs, secret) {
			t.Errorf("the secret %q leaked", secret)
		}
	}
}

func requestBodies(server *chattest.Server) (bodies []string) {
	for _, request := range server.Requests() {
		bodies = append(bodies, request.Body)
	}
	return bodies
}
