package vote

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// keptBytes is the largest result that travels on the blackboard. A larger one is fetched again when it is needed.
const keptBytes = 64 << 10

// ballot is one attempt's samples. It is stored as JSON in paused runs, so its keys must not change.
type ballot struct {
	Samples int
	// Groups are in order of first appearance.
	Groups []*group
	// Failed is the first sample that gave no result, or better, the first whose query failed.
	Failed struct {
		SQL   string
		Fault *agent.Fault
	} `json:"Spoilt"`
}

// group is the samples that gave one result, or all that asked, or all that declined.
type group struct {
	// Queries has one for each sample, and "" for one that asked or declined.
	Queries []string
	// NoAnswer is the first sample's question or refusal.
	NoAnswer agent.NoAnswer `json:",omitzero"`
	// Kept is the first query's result, encoded, unless it is too large.
	Kept []byte
	// ShownBytes is the size of the result in a prompt.
	ShownBytes int

	whole *pb.Table
}

// cast runs a sample, and adds it to those with the same result, whatever their labels and their order.
func (b *ballot) cast(ctx context.Context, t *agent.Turn, sql string) error {
	for _, g := range b.Groups {
		if slices.Contains(g.Queries, sql) {
			g.Queries = append(g.Queries, sql)
			return nil
		}
	}
	if sql == b.Failed.SQL {
		return b.Failed.Fault
	}
	result, err := t.Query(ctx, sql)
	if err != nil {
		return err
	}
	for _, g := range b.Groups {
		if g.NoAnswer.Given() {
			continue
		}
		theirs, err := g.result(ctx, t)
		if err != nil {
			return err
		}
		if grade.SameResult(theirs, result) {
			g.Queries = append(g.Queries, sql)
			return nil
		}
	}
	g := &group{Queries: []string{sql}, ShownBytes: len(table.Text(result, table.ShownRows)), whole: result}
	if proto.Size(result) <= keptBytes {
		g.Kept, err = proto.Marshal(result)
	}
	b.Groups = append(b.Groups, g)
	return err
}

// castNoAnswer adds a sample to those that also asked, or also declined, whatever their words.
func (b *ballot) castNoAnswer(t *agent.Turn, n agent.NoAnswer) error {
	if t.Asks(n) && !t.CanAskUser() {
		return t.AskOrDecline(n)
	}
	for _, g := range b.Groups {
		if g.NoAnswer.Given() && t.Asks(g.NoAnswer) == t.Asks(n) {
			g.Queries = append(g.Queries, "")
			return nil
		}
	}
	b.Groups = append(b.Groups, &group{Queries: []string{""}, NoAnswer: n})
	return nil
}

func (g *group) result(ctx context.Context, t *agent.Turn) (_ *pb.Table, err error) {
	switch {
	case g.whole != nil:
	case g.Kept == nil:
		g.whole, err = t.Query(ctx, g.Queries[0])
	default:
		g.whole = &pb.Table{}
		err = proto.Unmarshal(g.Kept, g.whole)
	}
	return g.whole, err
}

func (b *ballot) noteFailure(sql string, fault *agent.Fault) {
	if b.Failed.Fault == nil || b.Failed.SQL == "" && sql != "" {
		b.Failed.SQL, b.Failed.Fault = sql, fault
	}
}

// leader returns the group with most votes, the earliest of equals, and whether no samples still to come could
// overtake it.
func (b *ballot) leader() (leader *group, safe bool) {
	if len(b.Groups) == 0 {
		return nil, false
	}
	leader = slices.MaxFunc(b.Groups, func(x, y *group) int { return len(x.Queries) - len(y.Queries) })
	toCome, needed := maxSamples-b.Samples, len(leader.Queries)
	for _, g := range b.Groups {
		if g == leader {
			// From here on a rival needs more than a tie.
			needed++
		} else if len(g.Queries)+toCome >= needed {
			return leader, false
		}
	}
	return leader, toCome < needed
}

func (b *ballot) decided() bool {
	_, safe := b.leader()
	return safe || b.Samples == maxSamples
}

func (b *ballot) shownBytes() (most int) {
	for _, g := range b.Groups {
		most = max(most, g.ShownBytes)
	}
	return most
}
