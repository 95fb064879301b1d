package demomodel

import (
	"encoding/json"
	"strings"
)

type request struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
	ResponseFormat struct {
		JSONSchema struct {
			Name   string          `json:"name"`
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
}

// dialogue returns everything after the system message.
func (r *request) dialogue() string {
	var all strings.Builder
	for _, message := range r.Messages {
		if message.Role != "system" {
			all.WriteString(message.Content + "\n")
		}
	}
	return all.String()
}

// section returns the lines of the dialogue's last section with a title, and all lines after them.
func (r *request) section(title string) []string {
	dialogue := "\n" + r.dialogue()
	at := strings.LastIndex(dialogue, "\n"+title+":")
	if at < 0 {
		return nil
	}
	return strings.Split(strings.TrimSpace(dialogue[at+len(title)+2:]), "\n")
}
