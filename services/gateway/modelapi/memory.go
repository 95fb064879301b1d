package modelapi

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// Memory is what a vendor's server would keep between the calls of one trial. Its zero value is ready for use, and it
// is safe for concurrent calls.
type Memory struct {
	// conversations has a history up to and including each reply, and items one of each output item, by their ids.
	conversations, items sync.Map

	mu    sync.Mutex
	calls map[string]attached
}

// history is what a later request may refer to by an id. Its slices are shared, so they are only appended to.
type history struct {
	messages []message
	tools    []tool
}

// attached is what the provider sent with a tool call, and the other APIs have no place for.
type attached struct {
	reasoning
	extraContent json.RawMessage
}

// addCall remembers a tool call, and returns its id. That is a new one if the provider gave none or repeated one.
func (m *Memory) addCall(id string, with attached) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.calls == nil {
		m.calls = map[string]attached{}
	}
	for n := len(m.calls); ; n++ {
		if _, taken := m.calls[id]; id != "" && !taken {
			m.calls[id] = with
			return id
		}
		id = fmt.Sprintf("call%05d", n) // Mistral takes only ids of nine letters and digits.
	}
}

// restore gives each remembered tool call what was attached to it, once.
func (m *Memory) restore(messages []message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	restored := map[string]bool{}
	for i := range messages {
		for j, call := range messages[i].ToolCalls {
			if with, known := m.calls[call.ID]; known && !restored[call.ID] {
				messages[i].reasoning, messages[i].ToolCalls[j].ExtraContent = with.reasoning, with.extraContent
				restored[call.ID] = true
			}
		}
	}
}

func recall(from *sync.Map, id string) (history, error) {
	stored, known := from.Load(id)
	if !known {
		return history{}, fmt.Errorf(" is %.80q, which was not made in this trial", id)
	}
	h := stored.(history)
	return history{slices.Clip(h.messages), slices.Clip(h.tools)}, nil
}
