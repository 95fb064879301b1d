package structured

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

// maxCandidates bounds the braces that are tried as the start of the object, so that time stays linear in the reply.
const maxCandidates = 64

// Decode reads the JSON object in a model's reply into a pointer to a struct. It passes over thinking, code fences and
// prose, and accepts small mistakes, such as a number for a string or a line break inside one.
// Missing fields are left for the caller to judge. The error is worded for the model.
func Decode(content string, into any) error {
	target := reflect.TypeOf(into).Elem()
	object, err := findObject(content, target)
	if err != nil {
		return err
	}
	err = json.Unmarshal([]byte(object), into)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = json.Unmarshal(appendCoerced(nil, gjson.Parse(object), target), into)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the field %q must be %s", wrong.Field, kindName(wrong.Type))
	}
	return err
}

// AfterThinking returns what follows the model's thinking, and whether there was any. Some templates open the
// block in the prompt, so the closing tag may stand alone. The opening one stands alone when the reply was cut off,
// or when the model forgot to close it; only a reply that ends on an object is taken for the second.
func AfterThinking(content string) (answer string, thought bool) {
	trimmed := strings.TrimSpace(content)
	for _, tag := range [...]string{"think>", "thinking>", "thought>"} {
		opened := strings.HasPrefix(trimmed, "<"+tag)
		before, after, closed := strings.Cut(trimmed, "</"+tag)
		switch {
		case closed && (opened || !insideObject(trimmed, len(before))):
			return after, true
		case opened && strings.HasSuffix(strings.TrimRight(trimmed, "` \r\n"), "}"):
			return trimmed, true
		case opened:
			return "", true
		}
	}
	return content, false
}

// insideObject reports whether an index of text lies within its first JSON object, as a quoted tag would.
func insideObject(text string, index int) bool {
	start := objectStart(text[:index])
	if start < 0 {
		return false
	}
	_, length, err := scanObject(text[start:])
	return err == nil && start+length > index
}

// findObject returns, as valid JSON, the object in content that has most of target's fields. Of equals it takes the
// last, since a model that shows a draft or an example gives its answer afterwards.
func findObject(content string, target reflect.Type) (string, error) {
	if whole := strings.TrimSpace(content); strings.HasPrefix(whole, "{") && gjson.Valid(whole) {
		return unwrap(whole, target)
	}
	text, thought := AfterThinking(content)
	switch {
	case strings.TrimSpace(text) != "":
	case thought:
		return "", errors.New("the reply has only thinking and no answer; think less, then write the JSON object")
	default:
		return "", errors.New("the reply is empty; write one JSON object")
	}

	best, bestFields := "", 0
	problem := errors.New("the reply has no JSON object; write one JSON object and nothing else")
	for range maxCandidates {
		start := objectStart(text)
		if start < 0 {
			break
		}
		object, length, err := scanObject(text[start:])
		source := text[start : start+length]
		text = text[start+length:]
		if err == nil {
			object, err = unwrap(object, target)
		} else if firstKey, _, _ := strings.Cut(strings.TrimLeft(source, "{\" \t\r\n"),
			`"`); fieldsOf(target).typeOf(firstKey) != nil {
			best = "" // a broken answer is not to be replaced by the draft before it
		}
		if err != nil {
			problem = err
		} else if fields := countFields(object, target); fields >= bestFields {
			best, bestFields = object, fields
		}
	}
	if best == "" {
		return "", problem
	}
	return best, nil
}

// Objects returns, as valid JSON, the objects in a model's reply that can be read, in their order.
func Objects(content string) (objects []string) {
	text, _ := AfterThinking(content)
	for range maxCandidates {
		start := objectStart(text)
		if start < 0 {
			break
		}
		object, length, err := scanObject(text[start:])
		if text = text[start+length:]; err == nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// objectStart returns the index of the first brace that a quoted key follows, or -1.
func objectStart(text string) int {
	for i := range len(text) {
		if text[i] == '{' && strings.HasPrefix(strings.TrimLeft(text[i+1:], " \t\r\n"), `"`) {
			return i
		}
	}
	return -1
}

// unwrap returns object if it has one of target's fields, or else its only member that does, as in {"answer": {...}}.
func unwrap(object string, target reflect.Type) (string, error) {
	if target.Kind() != reflect.Struct || countFields(object, target) > 0 {
		return object, nil
	}
	var inner []string
	for _, member := range gjson.Parse(object).ForEach {
		if member.IsObject() && countFields(member.Raw, target) > 0 {
			inner = append(inner, member.Raw)
		}
	}
	if len(inner) == 1 {
		return inner[0], nil
	}
	var names []string
	for _, field := range fieldsOf(target) {
		names = append(names, field.name)
	}
	return "", fmt.Errorf("the JSON object must have the fields %s", strings.Join(names, ", "))
}

func countFields(object string, target reflect.Type) int {
	count, fields := 0, fieldsOf(target)
	for key := range gjson.Parse(object).ForEach {
		if fields.typeOf(key.Str) != nil {
			count++
		}
	}
	return count
}
