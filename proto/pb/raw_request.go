package pb

import (
	"strings"

	"github.com/tidwall/gjson"
)

// MessagesIn returns a Chat Completions request's tools, its messages, and then its other members as "settings".
func MessagesIn(request string) (messages []*Message) {
	members := gjson.Parse(request)
	if !members.Get("messages").IsArray() {
		return []*Message{{Role: "body", Content: request}}
	}
	add := func(role string, lines []string) {
		if len(lines) > 0 {
			messages = append(messages, &Message{Role: role, Content: strings.Join(lines, "\n")})
		}
	}
	var tools, settings []string
	for _, tool := range members.Get("tools.#.function").Array() {
		tools = append(tools, tool.Get("name").Str+": "+strings.TrimSpace(tool.Get("description").Str),
			"  "+tool.Get("parameters|@ugly").Raw)
	}
	add("tools", tools)
	for _, message := range members.Get("messages").Array() {
		add(message.Get("role").Str, linesOf(message))
	}
	members.ForEach(func(name, value gjson.Result) bool {
		if name.Str != "messages" && name.Str != "tools" {
			settings = append(settings, name.Str+": "+value.Get("@ugly").Raw)
		}
		return true
	})
	add("settings", settings)
	return messages
}

// linesOf returns a message's text, and its tool calls as the record of a reply has them.
func linesOf(message gjson.Result) (lines []string) {
	for _, part := range message.Get("content").Array() {
		if part.IsObject() {
			part = part.Get("text")
		}
		if part.Str != "" {
			lines = append(lines, part.Str)
		}
	}
	for _, call := range message.Get("tool_calls.#.function").Array() {
		lines = append(lines, call.Get("name").Str+" "+call.Get("arguments").String())
	}
	return lines
}
