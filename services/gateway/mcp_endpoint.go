package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

// mcpTool is one of the tools that a session serves over MCP. The text of run's error is for the agent's model.
type mcpTool struct {
	name, description string
	properties        object
	required          []string
	run               func(s *session, arguments gjson.Result) (*mcp.CallToolResult, error)
}

func textProperty(description string) object {
	return object{"type": "string", "description": description}
}

var mcpTools = []mcpTool{
	{
		name: "execute_sql", description: "Runs one read-only PostgreSQL query, and returns its rows or its error.",
		properties: object{"sql": textProperty("One SELECT")}, required: []string{"sql"}, run: (*session).executeSQL,
	},
	{
		name: "list_tables", description: "Lists the database's tables and views.",
		properties: object{"search": textProperty("Words to find in names, columns and comments. Leave it out for all")},
		run: func(s *session, arguments gjson.Result) (*mcp.CallToolResult, error) {
			return textResult(s.Brief.ListTables(arguments.Get("search").Str)), nil
		},
	},
	{
		name: "get_schema", description: "Returns tables' columns, types, keys, comments and example values, " +
			"and the business rules that an answer must obey.",
		properties: object{"tables": object{
			"type": "array", "items": object{"type": "string"}, "description": "Names of tables. Leave it out for all",
		}},
		run: (*session).getSchema,
	},
	{
		name: "give_answer", description: "Gives the final answer to the user's question: a query, with a report if you " +
			"have one. In place of a query it takes a refusal or a question. Only the last call counts.",
		properties: object{
			"sql":     textProperty("The query whose rows answer the question"),
			"chart":   textProperty("How to show the rows: " + strings.Join(pb.Charts, ", ")),
			"summary": textProperty("The answer in one or two sentences"),
			"claim":   textProperty("A cell or statistic of the rows that the summary states, with no other words"),
			"decline": textProperty("Only if the data cannot answer the question: why not"),
			"ask":     textProperty("Only if the question has several readings: what to ask the user"),
		},
		run: (*session).giveAnswer,
	},
}

type sessionKey struct{}

// mcpHandler serves MCP over streamable HTTP, to the session whose token ends the path. It keeps no state of its own.
func (g *gateway) mcpHandler() http.HandlerFunc {
	server := mcp.NewServer(&mcp.Implementation{Name: "masbench", Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, tool := range mcpTools {
		schema := object{"type": "object", "properties": tool.properties, "required": append([]string{}, tool.required...)}
		server.AddTool(&mcp.Tool{Name: tool.name, Description: tool.description, InputSchema: schema}, tool.call)
	}
	always := func(*http.Request) *mcp.Server { return server }
	streamable := mcp.NewStreamableHTTPHandler(always, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: largestAnswer,
		// The token already keeps web pages out, and a container calls a port on loopback by another name.
		DisableLocalhostProtection: true,
	})
	authorized := g.authorized(func(s *session, w http.ResponseWriter, r *http.Request) {
		streamable.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, s)))
	})
	return func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+strings.Trim(strings.TrimPrefix(r.URL.Path, mcpPath), "/"))
		// Every reply is JSON, so a client need not say that it takes streams too.
		r.Header.Set("Accept", "application/json, text/event-stream")
		authorized(w, r)
	}
}

func (tool mcpTool) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := tool.run(ctx.Value(sessionKey{}).(*session), gjson.ParseBytes(request.Params.Arguments))
	if err != nil {
		result = textResult(err.Error())
		result.IsError = true
	}
	return result, nil
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func (s *session) executeSQL(arguments gjson.Result) (*mcp.CallToolResult, error) {
	sql := arguments.Get("sql")
	if sql.Type != gjson.String {
		return nil, errors.New(`give the query as text, under "sql"`)
	}
	reply, err := s.lookForRows(pb.ViaMCP, sql.Str)
	if err != nil {
		return nil, errors.New(apiErrorFor(err).message)
	}
	result := textResult(reply.Text)
	result.StructuredContent, result.IsError = reply, reply.Error != nil
	return result, nil
}

func (s *session) getSchema(arguments gjson.Result) (*mcp.CallToolResult, error) {
	var names []string
	for _, name := range arguments.Get("tables").Array() {
		names = append(names, name.String())
	}
	schema := s.Brief.GetSchema()
	if len(names) > 0 {
		schema = s.Brief.DescribeTables(names)
	}
	return textResult(agent.Sections("PostgreSQL schema", schema, "Rules", s.Brief.GetRules())), nil
}

// giveAnswer keeps its arguments as the agent's reply. Empty ones are left out, since some models fill in all.
func (s *session) giveAnswer(arguments gjson.Result) (*mcp.CallToolResult, error) {
	fields := arguments.Map()
	maps.DeleteFunc(fields, func(_ string, value gjson.Result) bool { return strings.TrimSpace(value.String()) == "" })
	if fields["sql"].Str == "" && fields["decline"].Str == "" && fields["ask"].Str == "" {
		return nil, errors.New(`give a query under "sql", a refusal under "decline", or a question under "ask"`)
	}
	reply := map[string]json.RawMessage{}
	for name, value := range fields {
		reply[name] = json.RawMessage(value.Raw)
	}
	given, err := json.Marshal(reply)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.given = given
	return textResult("It is noted. You may finish now."), nil
}
