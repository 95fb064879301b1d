package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
)

// query is the SQL tool.
func (s *session) query(w http.ResponseWriter, r *http.Request) {
	var request struct {
		SQL *string `json:"sql"`
	}
	body, _, err := readBody(w, r, largestAnswer)
	if err != nil || json.Unmarshal(body, &request) != nil || request.SQL == nil {
		invalid(fmt.Sprintf(`the body must be JSON of at most %d KiB, such as {"sql": "SELECT 1"}`, largestAnswer>>10)).write(w)
		return
	}
	sql := s.secrets.harmless(strings.TrimSpace(*request.SQL))
	var result *pb.Table
	if err = s.countQuery(); err == nil {
		result, err = s.Query(s.admitting, sql)
	}
	switch fault := worker.Repairable(err); {
	case err == nil:
		s.mu.Lock()
		s.lastSQL, s.lastResult = sql, result
		s.mu.Unlock()
		writeJSON(w, http.StatusOK, rowsOf(result))
	case fault != nil && s.failAttempt(sql, fault):
		writeJSON(w, http.StatusOK, rowsOfFault(fault))
	default:
		s.halt(err)
		refusalFor(err).write(w)
	}
}

func (s *session) countQuery() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch most := mostQueries(s.Limits()); {
	case s.halted != nil:
		return s.halted
	case s.queries >= most:
		return overBudget("--max-calls", "all %d queries are used", most)
	}
	s.queries++
	return nil
}

// failAttempt uses up an attempt, as a built-in variant's failed query does. It reports false if the trial was halted before.
func (s *session) failAttempt(sql string, fault *worker.Fault) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.halted != nil {
		return false
	}
	s.Board.Answer = &pb.Candidate{Sql: sql}
	if _, err := s.Retry(fault, pb.TargetSQL, Name); err != nil {
		s.haltLocked(err)
	}
	return true
}
