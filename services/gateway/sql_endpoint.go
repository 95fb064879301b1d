package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/masbench/masbench/proto/pb"
)

// query is the SQL tool over plain HTTP.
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
	reply, err := s.lookForRows(pb.ViaHTTP, *request.SQL)
	if err != nil {
		apiErrorFor(err).write(w)
		return
	}
	writeJSON(w, http.StatusOK, reply)
}
