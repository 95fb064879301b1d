package chattest

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/sjson"
)

// With sets parts of a response's body: a path, then its JSON, and so on. Empty JSON removes the part.
func With(response Response, pathsAndValues ...string) Response {
	for i := 0; i < len(pathsAndValues); i += 2 {
		if path, value := pathsAndValues[i], pathsAndValues[i+1]; value == "" {
			response.Body, _ = sjson.Delete(response.Body, path)
		} else {
			response.Body, _ = sjson.SetRaw(response.Body, path, value)
		}
	}
	return response
}

// NumericFailure is an error with the status as its code, as llama.cpp and OpenRouter write it.
func NumericFailure(status int, code, message string) Response {
	return Response{
		Status: status, Body: fmt.Sprintf(`{"error":{"code":%d,"message":%q,"type":%q}}`, status, message, code),
	}
}

// FlatFailure is an error with no wrapping object, as older vLLM writes it.
func FlatFailure(status int, _, message string) Response {
	return Response{
		Status: status,
		Body:   fmt.Sprintf(`{"object":"error","message":%q,"type":"BadRequestError","code":%d}`, message, status),
	}
}

// ArrayFailure is an error inside a list, as Gemini writes it.
func ArrayFailure(status int, code, message string) Response {
	return Response{
		Status: status, Body: fmt.Sprintf(`[{"error":{"code":%d,"message":%q,"status":%q}}]`, status, message, code),
	}
}

// Always answers every request alike.
func Always(response Response) Script { return func(Request) Response { return response } }

// Completion is a finished reply with its usage.
func Completion(content string, inputTokens, outputTokens int) Response {
	return Response{Body: fmt.Sprintf(
		`{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":%s},`+
			`"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`,
		quote(content), inputTokens, outputTokens, inputTokens+outputTokens)}
}

// Failure is an error in OpenAI's shape.
func Failure(status int, code, message string) Response {
	return Response{Status: status,
		Body: fmt.Sprintf(`{"error":{"message":%s,"type":"invalid_request_error","param":null,"code":%s}}`,
			quote(message), quote(code))}
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}
