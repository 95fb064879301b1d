package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestAQuestionThatOpensLikeAConnectionStringIsAsked(t *testing.T) {
	const question = "password = null for how many players?"
	model := startModel(t, shopAgent)
	newStackShell(t, "LLM_ENDPOINT="+model.URL, "DATABASE_URL="+newShop(t).reader).run("ask", question, "--model", "m")
	if !strings.Contains(fmt.Sprint(requestBodies(model)), question) {
		t.Error("the model was not sent the question")
	}
}
