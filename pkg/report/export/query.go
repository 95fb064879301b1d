package export

import (
	"time"

	"github.com/masbench/masbench/proto/pb"
)

// Query is one statement that was sent to the SQL tool.
type Query struct {
	// An index into history.
	Turn    int32     `json:"turn"`
	Started time.Time `json:"started"`
	// answer, look, sample, catalog or session.
	Kind string `json:"kind"`
	// How an outside agent sent it: http, postgres or mcp.
	Via string `json:"via,omitempty"`
	// The text that ran, with the values of any parameters in their places.
	SQL     string  `json:"sql"`
	Rows    int64   `json:"rows"`
	Error   string  `json:"error,omitempty"`
	Seconds float64 `json:"seconds"`
}

func queryOf(q *pb.QueryRun) Query {
	return Query{
		Turn: q.GetStep(), Started: moment(q.GetStartedUnixNanos()), Kind: q.GetKind(), Via: q.GetVia(), SQL: q.GetSql(),
		Rows: q.GetRows(), Error: q.GetError(), Seconds: seconds(q.GetWorkingNanos()),
	}
}
