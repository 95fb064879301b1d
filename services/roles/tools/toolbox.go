package tools

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// tool is a definition with the code behind it. run returns the result for the model. Its error is an unreadable Fault
// for a call that it cannot act on, and any other ends the trial.
type tool struct {
	chat.Tool
	run func(ctx context.Context, s *step, arguments string) (string, error)
}

func newTool[A any](name, description string, run func(context.Context, *step, A) (string, error)) tool {
	return tool{
		chat.Tool{Description: description, Parameters: structured.SchemaOf[A](name)},
		func(ctx context.Context, s *step, text string) (string, error) {
			var arguments A
			if text = strings.TrimSpace(text); !slices.Contains([]string{"", "{}", "null"}, text) {
				if err := structured.Decode(text, &arguments); err != nil {
					return "", agent.Fail(pb.BadFormat, "in the arguments of %s, %v", name, err)
				}
			}
			return run(ctx, s, arguments)
		},
	}
}

const toolAnswer, toolAsk, toolDecline = "answer", "ask_user", "decline"

var (
	closingTools = []tool{
		newTool(toolAnswer, `Gives the final answer. "sql": the final query, `+agent.ReportFields+".", answer),
		newTool(toolAsk, "Asks the user what the question means, and returns the reply.", askUser),
		newTool(toolDecline, "Ends with no answer, because the data cannot tell.", decline),
	}
	everyTool = append([]tool{
		newTool("list_tables", `Lists the tables with their comments. "search": "" for all, `+
			`or words to find in names, columns and comments.`, listTables),
		newTool("describe_tables", "Returns tables' columns, types, keys, comments and example values.", describeTables),
		newTool("run_query", "Runs one SELECT, and returns up to 20 of its rows. It is not your answer.", runQuery),
	}, closingTools...)
)

func definitions(tools []tool) []chat.Tool {
	defined := make([]chat.Tool, len(tools))
	for i, tool := range tools {
		defined[i] = tool.Tool
	}
	return defined
}

func (s *step) run(ctx context.Context, call chat.ToolCall) (string, error) {
	called := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(call.Name)), "functions.")
	if s.Closing && called != toolAnswer && called != toolAsk {
		s.InJSON = true
	}
	var names []string
	for _, tool := range everyTool {
		if tool.Parameters.Name() == called {
			return tool.run(ctx, s, call.Arguments)
		}
		names = append(names, tool.Parameters.Name())
	}
	return "", agent.Fail(pb.BadFormat, "there is no tool %.40q, only %s", call.Name, strings.Join(names, ", "))
}

type listArguments struct {
	Search structured.Text `json:"search"`
}

func listTables(_ context.Context, s *step, a listArguments) (string, error) {
	s.Note("tables", cmp.Or(string(a.Search), "all"))
	return s.Brief.ListTables(string(a.Search)), nil
}

type describeArguments struct {
	Tables []string `json:"tables"`
}

func describeTables(_ context.Context, s *step, a describeArguments) (string, error) {
	s.Described = true
	s.Note("describe", strings.Join(a.Tables, ", "))
	return s.Brief.DescribeTables(a.Tables), nil
}

type queryArguments struct {
	SQL string `json:"sql"`
}

func runQuery(ctx context.Context, s *step, a queryArguments) (string, error) {
	sql := syntax.Unfence(a.SQL)
	switch {
	case sql == "":
		return "", agent.Fail(pb.BadFormat, `run_query has no query under "sql"`)
	case s.LooksLeft() <= 0:
		return "Not run: you have no looks at the data left. Call answer, or decline if the data cannot tell.", nil
	}
	result, err := s.Look(ctx, sql)
	if fault := agent.Repairable(err); fault != nil {
		return "It failed: " + fault.Reason, nil //nolint:nilerr // The failure is the model's to read.
	} else if err != nil {
		return "", err
	}
	return s.show(sql, result, table.Describe(result)), nil
}

// show returns a query's rows for the model, and notes that it has seen them.
func (s *step) show(sql string, result *pb.Table, statistics *pb.Statistics) string {
	const mostBytes = 8 << 10
	s.Seen = append(s.Seen, hash(sql))
	return textfmt.ClipBytes(agent.Rows(result, statistics), mostBytes, "\n(cut short: select fewer columns)")
}

// hash is the same for queries that differ only in their comments, indentation, line breaks and closing semicolon.
func hash(sql string) uint32 { return crc32.ChecksumIEEE([]byte(syntax.OneLine(sql))) }

type answerArguments struct {
	SQL string `json:"sql"`
	agent.ReportReply
}

// answer makes a query the trial's answer. As in every design, a query that fails or is replaced costs an attempt, and
// a report is held against the agent only once it has seen the rows.
func answer(ctx context.Context, s *step, a answerArguments) (string, error) {
	given := s.Board.GetAnswer()
	sql := cmp.Or(syntax.Unfence(a.SQL), given.GetSql())
	if sql == "" {
		return "", agent.Fail(pb.BadFormat, `answer has no query under "sql"`)
	}
	var withdrawal string
	if given.GetTable() != nil && hash(sql) != hash(given.GetSql()) {
		switch {
		case s.QueryAttempt != s.Board.GetAttempts():
			s.Board.Answer = nil // The attempt that ran it has already ended.
		case s.LastAttempt():
			return "Not run: no attempt is left for another query. Report on the one that ran.", nil
		default:
			s.Withdraw()
			withdrawal = s.LastFailure()
		}
	}
	var err error
	if s.Board.GetAnswer().GetTable() == nil {
		s.QueryAttempt, err = s.Board.GetAttempts(), s.Propose(ctx, sql)
	}
	if proposed := s.Board.GetAnswer(); err == nil {
		seen := slices.Contains(s.Seen[:s.read], hash(sql))
		if !seen || given.GetTable() == nil && a.Summary == "" {
			rows := s.show(sql, proposed.GetTable(), proposed.GetStatistics())
			if !s.Supports(a.ReportReply) {
				return withdrawal + rows + "Call answer again, with the same query and a report on these rows.", nil
			}
		}
		err = s.Report(a.ReportReply)
	}
	if s.finished = err == nil; s.finished {
		return "", nil
	}
	err = s.fail(err)
	return withdrawal + s.LastFailure(), err
}

type askArguments struct {
	Question structured.Text `json:"question"`
}

func askUser(_ context.Context, s *step, a askArguments) (string, error) {
	if a.Question == "" {
		return "", agent.Fail(pb.BadFormat, `ask_user has nothing under "question"`)
	}
	if err := s.AskOrDecline(agent.NoAnswer{Ask: a.Question}); err != nil {
		return "", err
	}
	s.Asking = true
	return "Asked.", nil
}

type declineArguments struct {
	Reason structured.Text `json:"reason"`
}

func decline(_ context.Context, s *step, a declineArguments) (string, error) {
	s.Decline(string(a.Reason))
	s.finished = true
	return "", nil
}
