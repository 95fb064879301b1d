package plan

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

// A right answer may be written less well than its reference, and may have more columns.
const (
	timeHeadroom  = 3
	rowHeadroom   = 2
	bytesHeadroom = 4
)

// roleBytes allows for what a prompt holds besides the brief, the question and the rows: the role's
// instructions, a plan, a query and an error.
const roleBytes = 3000

// unreadSchemaBytes is the most that a schema counts for in a run whose variants are not handed it. A smaller one
// counts in full, so that the limits are the same as beside other designs.
const unreadSchemaBytes = 64 << 10

// A reply with a query needs approachTokens for its reasoning. Its cap is raised to mostQueryCap at most, which every
// provider takes.
const approachTokens, mostQueryCap = 300, 2000

// Demand is what a variant's limits must leave room for.
type Demand struct {
	Needs
	// Designs are all that a run could have, so that choosing one more changes no limit of the others.
	Designs []*agent.Design
	Briefs  []*pb.Brief
	Tasks   []*pb.Task
	// SchemaUnread is set if no variant of the run is handed the whole schema.
	SchemaUnread bool
	// Models, once probed, say how long they think. OutputCap is the room that they need for it.
	Models    []*pb.Model
	OutputCap int32
}

// Limits returns the default limits, replaced by each one that is set in chosen.
func Limits(chosen *pb.Limits) *pb.Limits {
	limits := pb.DefaultLimits()
	proto.Merge(limits, chosen)
	return limits
}

// fitting raises limits that were not typed, and says so.
type fitting struct{ raised []string }

func raise[N int32 | int64](f *fitting, flag pb.Limit, chosen N, limit *N, to N, shown any, why string) {
	if chosen == 0 && to > *limit {
		*limit = to
		f.raised = append(f.raised, fmt.Sprintf("%s is raised to %v, to fit %s.", flag, shown, why))
	}
}

// FitQueries returns Limits, with those on a query that were not typed raised to what the references need,
// and a sentence for each that it raised.
func FitQueries(chosen *pb.Limits, needs Needs) (*pb.Limits, []string) {
	limits, f := Limits(chosen), &fitting{}
	timeout := roundUp(int64(timeHeadroom*needs.Took), int64(time.Second))
	rows, bytes := roundUp(rowHeadroom*needs.Rows, 100), roundUp(bytesHeadroom*needs.Bytes, 1<<20)
	raise(f, pb.LimitSQLTimeout, chosen.GetSqlTimeoutNanos(), &limits.SqlTimeoutNanos, timeout, time.Duration(timeout),
		"the slowest reference")
	raise(f, pb.LimitRows, chosen.GetMaxRows(), &limits.MaxRows, rows, rows, "the longest reference result")
	raise(f, pb.LimitResultBytes, chosen.GetMaxResultBytes(), &limits.MaxResultBytes, bytes, bytes,
		"the largest reference result")
	return limits, f.raised
}

// Fit is FitQueries that also raises a trial's limits, until every design can finish all its attempts.
func Fit(chosen *pb.Limits, demand Demand) (*pb.Limits, []string) {
	limits, raised := FitQueries(chosen, demand.Needs)
	f, base := &fitting{raised}, pb.DefaultLimits()
	raise(f, pb.LimitOutputTokens, chosen.GetMaxOutputTokens(), &limits.MaxOutputTokens, demand.OutputCap,
		demand.OutputCap, "the model's thinking")
	if chosen.GetMaxTokens() == 0 && !Thinks(demand.Models) {
		outputCap := demand.queryCap()
		raise(f, pb.LimitOutputTokens, chosen.GetMaxOutputTokens(), &limits.MaxOutputTokens, outputCap, outputCap,
			"a query like the longest reference")
	}
	calls, tokens, queries := demand.mostNeeded(limits)
	tokens = roundUp(tokens, 1000)
	// Time for the model grows with the tokens that it must get through, and time for SQL with the timeout.
	working := float64(base.GetMaxWorkingNanos())*max(1, float64(tokens)/float64(base.GetMaxTokens())) +
		float64(queries)*float64(max(0, limits.GetSqlTimeoutNanos()-base.GetSqlTimeoutNanos()))
	easy, _ := easyQuestion(demand.Models)
	working = max(working, float64(calls*thinkingHeadroom*easy.GetWorkingNanos()))
	nanos := roundUp(int64(min(working, float64(24*time.Hour))), int64(10*time.Second))
	raise(f, pb.LimitCalls, chosen.GetMaxCalls(), &limits.MaxCalls, int32(calls), calls, "every design's attempts")
	raise(f, pb.LimitTokens, chosen.GetMaxTokens(), &limits.MaxTokens, tokens, tokens,
		"the prompts and replies of every design's attempts")
	raise(f, pb.LimitSeconds, chosen.GetMaxWorkingNanos(), &limits.MaxWorkingNanos, nanos, time.Duration(nanos).Seconds(),
		"every design's prompts and queries")
	return limits, f.raised
}

// queryCap returns an output cap with room for some reasoning and a query twice as long as any reference.
func (d Demand) queryCap() int32 {
	longest := 0
	for _, task := range d.Tasks {
		for _, reference := range task.GetReferences() {
			longest = max(longest, len(reference))
		}
	}
	want := min(roundUp(approachTokens+chat.EstimateTokens(2*longest, false), 100), mostQueryCap)
	for _, model := range d.Models {
		if context := model.GetWire().GetContextTokens(); context > 0 {
			want = min(want, int64(context)/4)
		}
	}
	return int32(want)
}

// mostNeeded returns the most that any design takes over all its attempts.
func (d Demand) mostNeeded(limits *pb.Limits) (calls, tokens, queries int64) {
	var question, rows int
	for _, task := range d.Tasks {
		beside := len(task.GetHints()) + len(task.GetClarification()) + len(pb.ConversationText(task.GetConversation()))
		for paraphrase := range len(task.GetParaphrases()) + 1 {
			question = max(question, len(task.Wording(int32(paraphrase)))+beside)
		}
		rows = max(rows, len(table.Text(task.GetExpected(), table.ShownRows)))
	}
	attempts := int64(limits.GetMaxAttempts())
	// A reserve's margin is given back after each call, so it is needed once.
	margin := agent.ReserveTokens(limits, 0, 0)
	for _, brief := range d.Briefs {
		schema := len(brief.Text()) - len(brief.GetRules())
		if d.SchemaUnread {
			schema = min(schema, unreadSchemaBytes)
		}
		for _, design := range d.Designs {
			a := design.CostOn(brief)
			size := len(brief.GetRules()) + question + rows + roleBytes + a.ExtraBytes
			without := agent.ReserveTokens(limits, size, limits.GetMaxOutputTokens()) - margin
			withSchema := agent.ReserveTokens(limits, size+schema, limits.GetMaxOutputTokens()) - margin
			all := attempts*int64(a.Calls) + int64(a.CallsToAsk)
			allWithSchema := attempts*int64(a.CallsWithSchema) + int64(min(a.CallsToAsk, a.CallsWithSchema))
			calls, queries = max(calls, all), max(queries, attempts*int64(a.Queries))
			tokens = max(tokens, allWithSchema*withSchema+(all-allWithSchema)*without)
		}
	}
	return calls, tokens + margin, queries
}

func roundUp(n, step int64) int64 { return (n + step - 1) / step * step }
