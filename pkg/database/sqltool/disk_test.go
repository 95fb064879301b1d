package sqltool

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

// A sort that spills to a full disk fails with this code.
func TestAFullDiskIsNotTheQuerysFault(t *testing.T) {
	f := newFixture(t)
	f.exec(t, `CREATE FUNCTION spill() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE VIEW sorted AS SELECT spill(); GRANT SELECT ON sorted TO PUBLIC`)
	if _, err := f.tool.Query(t.Context(), &pb.Database{}, "SELECT * FROM sorted", nil); !Unavailable(err) {
		t.Errorf("got %v", err)
	}
}
