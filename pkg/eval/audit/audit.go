// Package audit looks in the data for signs that a task's reference is wrong, or that the data cannot tell it from a
// wrong query. docs/checking.md lists the warnings.
//
// A check finds a doubtful piece of the reference's syntax tree (block.go), looks for evidence with small queries
// (probe.go), and repairs the piece. It warns only if the grader would fail the repaired query.
package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/proto/pb"
)

// Slow is the time above which a reference is not audited, to spare the server.
const Slow = 2 * time.Second

// Auditor audits the first reference of tasks. It is safe for concurrent use.
//
// A query of its own that fails or takes too long gives no warning. An error means that the database is unavailable.
type Auditor struct {
	judge *grade.Judge
	tool  grade.Tool
	// shared has the results of probes that many tasks need, such as a table's columns, by sharedKey.
	shared sync.Map
}

// New returns an Auditor that runs its queries with tool. The judge should be the one that checked the references.
func New(judge *grade.Judge, tool grade.Tool) *Auditor { return &Auditor{judge: judge, tool: tool} }

// checks each return the rest of a sentence that starts with "the reference", or "".
var checks = []func(*block) string{
	nullSortedFirst, numbersAsText, countedTwice, periodSkipped, namesMerged, valuesMerged, notInNull, fractionLost,
	lastDayCut, wrongLetterCase,
}

// Suspicions returns a sentence for each kind of mistake that changes the reference's answer, on the task's database
// or else on a twin. Each starts with "the reference".
func (a *Auditor) Suspicions(ctx context.Context, task *pb.Task, checked grade.Checked) ([]string, error) {
	p := a.newProber(ctx, task, checked)
	found := make([]string, len(checks))
	for i, db := range append([]*pb.Database{task.GetDatabase()}, task.GetTwins()...) {
		subject := "the reference "
		p.task = proto.CloneOf(task)
		if p.task.Database, p.task.Twins = db, nil; i > 0 {
			subject, p.task.Expected = fmt.Sprintf("the reference on the twin database %s ", db.Title()), nil
		}
		for kind, check := range checks {
			for _, b := range p.blocks {
				if found[kind] != "" || p.stopped() {
					break
				}
				if sentence := check(b); sentence != "" {
					found[kind] = subject + sentence
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(sentence string) bool { return sentence == "" }), p.err
}
