package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

// query is the SQL tool.
func (s *session) query(w http.ResponseWriter, r *http.Request) {
	var request struct {
		SQL *string `json:"sql"`
	}
	body, _, err := readBody(w, r, largestAnswer)
	if err != nil || json.Unmarshal(body, &request) != nil || request.SQL == nil {
		invalid(fmt.Sprintf(`the body must be JSON of at most %d KiB, such as {"sql": "SELECT 1"}`, largestAnswer>>10)).
			write(w)
		return
	}
	sql := s.secrets.query(*request.SQL)
	result, err := s.look(sql)
	switch fault := agent.Repairable(err); {
	case err == nil:
		s.mu.Lock()
		s.lastSQL, s.lastResult = sql, result
		s.mu.Unlock()
		writeJSON(w, http.StatusOK, rowsOf(result))
	case fault != nil:
		writeJSON(w, http.StatusOK, rowsOfFault(fault))
	default:
		s.halt(err)
		apiErrorFor(err).write(w)
	}
}

func (s *session) look(sql string) (*pb.Table, error) {
	if s.accepting.Err() != nil {
		return nil, context.Cause(s.accepting)
	}
	return s.Look(s.accepting, sql)
}
