package audit

import (
	"context"
	"sync"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// maxProbes bounds the probes of one task, over all its databases.
	maxProbes = 24
	// sampleRows is the most rows that are read as evidence.
	sampleRows = 1000
)

// prober runs the probes of one task. After an outage, a timeout or maxProbes, every probe finds nothing.
type prober struct {
	*Auditor
	ctx    context.Context //nolint:containedctx // A prober lives for one call.
	task   *pb.Task
	limits *pb.Limits
	// blocks are the SELECTs of the reference. The first is the whole query.
	blocks []*block
	left   int
	err    error
}

func (a *Auditor) newProber(ctx context.Context, task *pb.Task, checked grade.Checked) *prober {
	p := &prober{Auditor: a, ctx: ctx, task: task, left: maxProbes, limits: &pb.Limits{
		SqlTimeoutNanos: int64(time.Second + 3*checked.Took),
		MaxRows:         checked.Rows + sampleRows,
		MaxResultBytes:  2*checked.Bytes + 1<<20,
	}}
	if len(task.GetReferences()) == 0 || checked.Took > Slow {
		return p
	}
	if whole, err := syntax.ParseSelect(task.GetReferences()[0]); err == nil {
		for _, s := range syntax.Selects(whole) {
			if !s.InRecursion { // A change there may never end.
				p.blocks = append(p.blocks, p.newBlock(s))
			}
		}
	}
	return p
}

func (p *prober) stopped() bool { return p.left <= 0 || p.err != nil }

// query returns a query's result, or nil if there is none to be had.
func (p *prober) query(sql string) *pb.Table {
	if p.stopped() || sql == "" {
		return nil
	}
	p.left--
	ran, err := p.tool.Query(p.ctx, p.task.GetDatabase(), sql, p.limits)
	if fault := sqltool.AsQueryError(err); fault == nil {
		p.err = err
	} else if fault.Kind == sqltool.TooSlow {
		p.left = 0
	}
	return ran.Table
}

// first returns the cells of a query's first row, or nil.
func (p *prober) first(sql string) []*pb.Cell { return firstRow(p.query(sql)) }

func firstRow(t *pb.Table) []*pb.Cell {
	if len(t.GetRows()) == 0 {
		return nil
	}
	return t.GetRows()[0].GetCells()
}

type sharedKey struct {
	own           bool
	database, sql string
}

type sharedResult struct {
	sync.Mutex
	done  bool
	table *pb.Table
}

// queryOnce is query for a small result that is kept for other tasks. It does not count towards maxProbes.
func (p *prober) queryOnce(sql string) *pb.Table {
	db := p.task.GetDatabase()
	entry, _ := p.shared.LoadOrStore(sharedKey{db.GetOwn(), db.GetName(), sql}, &sharedResult{})
	result, _ := entry.(*sharedResult)
	result.Lock()
	defer result.Unlock()
	if !result.done && !p.stopped() {
		p.left++
		result.table = p.query(sql)
		result.done = !p.stopped()
	}
	return result.table
}

// edited returns the reference's SQL with edits made.
func (p *prober) edited(edits ...edit) string {
	defer apply(edits...)()
	return syntax.Deparse(p.blocks[0].Stmt)
}

// changesAnswer reports whether the reference still runs with the edits, and is then graded wrong.
func (p *prober) changesAnswer(edits ...edit) bool {
	sql := p.edited(edits...)
	if result := p.query(sql); result == nil || proto.Equal(result, p.task.GetExpected()) {
		return false
	}
	// A query that is stopped this time is graded wrong too, but with no table to compare.
	match := p.grade(sql)
	return !match.GetCorrect() && match.GetExpected() != nil
}

// grade grades a query as an answer to the task. It returns nil if it could not.
func (p *prober) grade(sql string) *pb.Match {
	match, err := p.judge.Query(p.ctx, p.task, p.limits, sql)
	if !usererr.Is(err) {
		p.err = err
	}
	return match
}

// quote writes a value for a warning.
func quote(cell *pb.Cell) string { return textfmt.Quote(cell.GetText(), 40, "…") }

// code writes an expression for a warning.
func code(node *pg.Node) string {
	return "`" + textfmt.ClipRunes(textfmt.Line(sqlOf(node)), 90, "…") + "`"
}
