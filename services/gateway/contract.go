package gateway

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// This file is what docs/agents.md promises to agents.

// assignment is what an agent is posted.
type assignment struct {
	Trial string `json:"trial"`
	agent.Input
	Limits  limits `json:"limits"`
	Model   string `json:"model"`
	Token   string `json:"token"`
	BaseURL string `json:"base_url"`
	SQLURL  string `json:"sql_url"`
	// These two hold the token.
	DatabaseURL string `json:"database_url"`
	MCPURL      string `json:"mcp_url"`
}

type limits struct {
	MaxCalls        int32   `json:"max_calls"`
	MaxTokens       int64   `json:"max_tokens"`
	MaxOutputTokens int32   `json:"max_output_tokens"`
	MaxSeconds      float64 `json:"max_seconds"`
	MaxAttempts     int32   `json:"max_attempts"`
	MaxQueries      int32   `json:"max_queries"`
	SQLTimeout      float64 `json:"sql_timeout"`
	MaxRows         int64   `json:"max_rows"`
}

func assignmentOf(t *agent.Turn, token, address string) []byte {
	l, key := t.Limits(), t.Board.GetKey()
	a := assignment{
		Trial: fmt.Sprintf("%s/%d", key.GetRun(), key.GetSeq()),
		Input: t.Input(),
		Limits: limits{
			MaxCalls: l.GetMaxCalls(), MaxTokens: l.GetMaxTokens(), MaxOutputTokens: l.GetMaxOutputTokens(),
			MaxSeconds:  l.MaxWorking().Seconds(),
			MaxAttempts: l.GetMaxAttempts(), MaxQueries: l.MaxLooks(), SQLTimeout: l.SQLTimeout().Seconds(),
			MaxRows: l.GetMaxRows(),
		},
		Model: t.Model().GetName(), Token: token, BaseURL: address + basePath, SQLURL: address + sqlPath,
		DatabaseURL: databaseAddressOf(t, token, address).url(), MCPURL: address + mcpPath + token,
	}
	body, _ := json.Marshal(a) // Text and finite numbers always encode.
	return body
}

// answer is what an agent replies with.
type answer struct {
	sql    string
	report agent.ReportReply
}

// readAnswer leaves a report's faults to the check that every variant meets. A claim may be a number.
func readAnswer(body []byte, hide secrets) (answer, error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) != nil {
		return answer{}, agent.Fail(pb.BadFormat, "the agent's reply is not a JSON object, but %s", hide.excerpt(body))
	}
	text := func(name string) string {
		value := gjson.ParseBytes(members[name])
		if value.Type == gjson.Number && name == "claim" {
			return value.Raw
		}
		return strings.TrimSpace(value.Str)
	}
	a := answer{hide.query(text("sql")), agent.ReportReply{
		Chart: hide.forRecord(text("chart")), Summary: hide.forRecord(text("summary")),
		Claim: hide.forScoring(text("claim")),
	}}
	// Hiding a word of the URL must not cost a summary its claim.
	states := func(summary string) bool { return table.States(summary, a.report.Claim) }
	if !states(a.report.Summary) && states(hide.forScoring(text("summary"))) {
		a.report.Summary += " (" + a.report.Claim + ")"
	}
	if a.sql == "" {
		return a, agent.Fail(pb.BadFormat, `the agent's reply has no query under "sql": %s`, hide.excerpt(body))
	}
	return a, nil
}

// rows is the SQL tool's reply. A query that failed has only Error and Text.
type rows struct {
	Columns []table.Column `json:"columns"`
	Rows    [][]*string    `json:"rows"`
	Error   *string        `json:"error"`
	// Text is what the built-in variants show their model.
	Text string `json:"text"`
}

func rowsOf(result *pb.Table) rows {
	t := table.JSON(result)
	return rows{Columns: t.Columns, Rows: t.Rows, Text: agent.Rows(result, table.Describe(result))}
}

func rowsOfFault(fault *agent.Fault) rows {
	return rows{
		Columns: []table.Column{}, Rows: [][]*string{}, Error: &fault.Reason,
		Text: agent.Sections(agent.WentWrong, fault.Reason),
	}
}
