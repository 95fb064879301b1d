package export

import "github.com/masbench/masbench/proto/pb"

// ForReading replaces the JSON of each outside agent's request with messages that a person can read. It returns t.
func (t *Trial) ForReading() *Trial {
	for i := range t.Exchanges {
		if call := &t.Exchanges[i]; call.RawRequest != "" {
			for _, message := range pb.MessagesIn(call.RawRequest) {
				call.Messages = append(call.Messages, Message{Role: message.GetRole(), Content: new(message.GetContent())})
			}
			call.RawRequest = ""
		}
	}
	return t
}
