package table

import (
	"encoding/json"
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestJSON(t *testing.T) {
	head := &pb.Table{Columns: []*pb.Column{{Name: "n", Type: "int4"}}, TotalRows: 9,
		Rows: []*pb.Row{{Cells: []*pb.Cell{{Text: "1"}}}, {Cells: []*pb.Cell{{Null: true}}}, {Cells: []*pb.Cell{{}}}}}
	for want, result := range map[string]*pb.Table{
		`null`: nil,
		`{"columns":[],"rows":[],"total_rows":0}`:                                            {},
		`{"columns":[{"name":"n","type":"int4"}],"rows":[["1"],[null],[""]],"total_rows":9}`: head,
	} {
		if got, err := json.Marshal(JSON(result)); err != nil || string(got) != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}
