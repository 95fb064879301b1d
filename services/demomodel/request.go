package demomodel

import (
	"encoding/json"
	"strings"
)

type request struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string `json:"role"`
		Content text   `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Function tool `json:"function"`
	} `json:"tools"`
	Stream        bool `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	ResponseFormat struct {
		JSONSchema struct {
			Name   string          `json:"name"`
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
}

type tool struct {
	Name       string          `json:"name"`
	Parameters json.RawMessage `json:"parameters"`
}

// text is a message's content, which may be a string, null or a list of parts.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var parts []struct {
		Text text `json:"text"`
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*t += part.Text + "\n"
	}
	return err
}

// dialogue returns everything after the system message.
func (r *request) dialogue() string {
	var all strings.Builder
	for _, message := range r.Messages {
		if message.Role != "system" {
			all.WriteString(string(message.Content) + "\n")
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
