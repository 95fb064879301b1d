package gateway

import (
	"encoding/json"
	"fmt"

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
