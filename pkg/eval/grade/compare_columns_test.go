package grade

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// However alike its columns are, a table with the reference's columns in their places is right, with its rows in any
// order.
func TestColumnsInTheirPlacesNeedNoSearch(t *testing.T) {
	const width = 24
	tables, random := lookAlikes(), rand.New(rand.NewPCG(3, 4))
	for _, rows := range []int{32, 256} {
		masks := random.Perm(rows - 1)
		tables[fmt.Sprint("parities of ", rows)] = generate(rows, slices.Repeat([]string{"int4"}, width),
			func(row, column int) string {
				return strconv.Itoa(bits.OnesCount(uint(row&(masks[column]+1))) % 2)
			})
	}
	for name, want := range tables {
		for i, column := range want.Columns {
			column.Name = "c" + strconv.Itoa(i)
		}
		got := proto.CloneOf(want)
		rand.New(rand.NewPCG(5, 6)).Shuffle(len(got.Rows),
			func(i, j int) { got.Rows[i], got.Rows[j] = got.Rows[j], got.Rows[i] })
		for i, column := range got.Columns {
			column.Name = "c" + strconv.Itoa(len(got.Columns)-1-i)
		}
		if !comparing(want, got).matches() {
			t.Errorf("%s: wrong when its columns are named from the right", name)
		}
		if !comparing(want, shuffled(got, 1, true)).matches() {
			t.Errorf("%s: wrong with its columns renamed and moved", name)
		}
		if comparing(want, withSwap(got)).matches() {
			t.Errorf("%s: right with two values swapped", name)
		}
		for _, column := range got.Columns {
			column.Name = "sum"
		}
		got.Columns = slices.Insert(got.Columns, 0, &pb.Column{Name: "number", Type: "int4"})
		for i, row := range got.Rows {
			row.Cells = slices.Insert(row.Cells, 0, &pb.Cell{Text: strconv.Itoa(i)})
		}
		if !comparing(want, got).matches() {
			t.Errorf("%s: wrong with a column of its own in front", name)
		}
	}
}
