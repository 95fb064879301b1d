package traces

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// span is part of a trace that has already happened. Times are Unix nanoseconds.
type span struct {
	name       string
	kind       trace.SpanKind
	start, end int64
	attributes []attribute.KeyValue
	// failure is the error's type, for a span that failed.
	failure  string
	children []*span
}

func (s *span) set(attributes ...attribute.KeyValue) {
	s.attributes = append(s.attributes, attributes...)
}

// add makes the span last as long as its new child, since the clocks of two workers may differ.
func (s *span) add(child *span) {
	if child.start == 0 { // A call that was lost with its worker has no time.
		child.start, child.end = s.start, s.start
	}
	s.start, s.end, s.children = min(s.start, child.start), max(s.end, child.end), append(s.children, child)
}

// Send queues a stored trial's trace: the trial, its roles' turns with their model calls and queries, and its grade.
func (s *Sender) Send(ctx context.Context, setup store.Setup, trial *pb.Trial) {
	if s != nil {
		s.emit(ctx, recordedTrial{setup, trial, setup.Run.VariantOf(trial.GetBoard()), s.content}.trace())
	}
}

func (s *Sender) emit(ctx context.Context, from *span) {
	ctx, to := s.tracer.Start(ctx, from.name, trace.WithSpanKind(from.kind),
		trace.WithTimestamp(time.Unix(0, from.start)), trace.WithAttributes(from.attributes...))
	if from.failure != "" {
		to.SetAttributes(semconv.ErrorTypeKey.String(from.failure))
		to.SetStatus(codes.Error, "")
	}
	for _, child := range from.children {
		s.emit(ctx, child)
	}
	if to.SpanContext().IsSampled() {
		s.exporter.unsent.Add(1)
	}
	to.End(trace.WithTimestamp(time.Unix(0, from.end)))
}

type recordedTrial struct {
	store.Setup
	*pb.Trial
	variant *pb.Variant
	content bool
}

func (r recordedTrial) trace() *span {
	board, task, now := r.GetBoard(), r.Tasks[r.GetTask()], time.Now().UnixNano()
	root := &span{name: "invoke_workflow " + r.variant.GetName(), start: now, end: now}
	root.set(semconv.GenAIOperationNameInvokeWorkflow, semconv.GenAIWorkflowName(r.variant.GetName()),
		attribute.String("masbench.run", r.Run.GetId()), attribute.Int("masbench.trial", int(r.GetSeq())),
		attribute.String("masbench.task", task.GetId()), attribute.Int("masbench.repeat", int(r.GetRepeat())),
		attribute.String("masbench.variant", r.variant.GetName()), attribute.String("masbench.outcome", r.GetOutcome()),
		attribute.Bool("masbench.scripted", r.Run.GetScripted()))
	if r.LeftOut() {
		root.failure = r.GetOutcome()
	}
	if r.content {
		root.set(questionAndAnswer(board)...)
	}
	calls := map[int32][]*pb.Exchange{}
	for _, call := range board.GetLog().GetExchanges() {
		calls[call.GetStep()] = append(calls[call.GetStep()], call)
	}
	queries := map[int32][]*pb.QueryRun{}
	for _, query := range board.GetLog().GetQueries() {
		// A driver's own statements would bury the agent's.
		if kind := query.GetKind(); kind != pb.QuerySession && (kind != pb.QueryCatalog || query.GetVia() != pb.ViaPostgres) {
			queries[query.GetStep()] = append(queries[query.GetStep()], query)
		}
	}
	for step, entry := range board.GetHistory() {
		root.add(r.turn(entry, calls[int32(step)], queries[int32(step)]))
	}
	if len(r.GetGrades()) > 0 {
		root.add(r.grade(now))
	}
	return root
}

func (r recordedTrial) turn(entry *pb.Entry, calls []*pb.Exchange, queries []*pb.QueryRun) *span {
	start := entry.GetStartedUnixNanos()
	turn := &span{name: "invoke_agent " + entry.GetRole(), start: start, end: start + entry.GetWorkingNanos()}
	turn.set(semconv.GenAIOperationNameInvokeAgent, semconv.GenAIAgentName(entry.GetRole()))
	for _, call := range calls {
		turn.add(r.call(call))
	}
	for _, query := range queries {
		turn.add(r.query(query))
	}
	return turn
}

func (r recordedTrial) call(call *pb.Exchange) *span {
	model, usage, start := r.Run.ModelFor(r.variant, call.GetRole()), call.GetUsage(), call.GetStartedUnixNanos()
	s := &span{
		name: "chat " + model.GetName(), kind: trace.SpanKindClient,
		start: start, end: start + call.GetWorkingNanos() + call.GetStalledNanos(),
	}
	s.set(semconv.GenAIOperationNameChat, semconv.GenAIRequestModel(model.GetName()), providerOf(model),
		semconv.GenAIRequestMaxTokens(int(call.GetMaxOutputTokens())))
	if call.Temperature != nil {
		s.set(semconv.GenAIRequestTemperature(call.GetTemperature()))
	}
	if reason := call.GetFinishReason(); reason != "" {
		s.set(semconv.GenAIResponseFinishReasons(reason))
	}
	// Unknown usage is left out, so that nothing adds it up as zero.
	if usage.TokensKnown() {
		s.set(semconv.GenAIUsageInputTokensKey.Int64(usage.GetInputTokens()),
			semconv.GenAIUsageOutputTokensKey.Int64(usage.GetOutputTokens()),
			semconv.GenAIUsageCacheReadInputTokensKey.Int64(usage.GetCachedTokens()),
			semconv.GenAIUsageReasoningOutputTokensKey.Int64(usage.GetReasoningTokens()))
	}
	if usage.CostKnown() {
		s.set(attribute.Float64("masbench.cost_usd", usage.GetCostUsd()))
	}
	if call.GetLost() {
		s.failure = "lost"
	} else if call.GetError() != "" {
		s.failure = semconv.ErrorTypeOther.Value.AsString()
	}
	if r.content {
		s.set(requestAndReply(call, r.Briefs[r.GetBoard().GetBrief()])...)
	}
	return s
}

func providerOf(model *pb.Model) attribute.KeyValue {
	name := cmp.Or(model.GetWire().GetPreset(), model.GetProvider(), "openai")
	if name == "gemini" {
		return semconv.GenAIProviderNameGCPGemini
	}
	return semconv.GenAIProviderNameKey.String(name)
}

func (r recordedTrial) query(run *pb.QueryRun) *span {
	const tool = "execute_sql"
	sql, start := run.GetSql(), run.GetStartedUnixNanos()
	s := &span{name: "execute_tool " + tool, start: start, end: start + run.GetWorkingNanos()}
	s.set(semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolName(tool), semconv.GenAIToolType("datastore"),
		semconv.DBSystemNamePostgreSQL)
	if r.content {
		s.set(semconv.DBQueryText(sql))
	} else if !run.GetFailed() { // One that failed may be prose, or hold a value without its quotes.
		s.set(semconv.DBQueryText(syntax.WithoutConstants(sql)))
	}
	if run.GetFailed() {
		s.failure = pb.SQLError
	} else {
		s.set(semconv.DBResponseReturnedRowsKey.Int64(run.GetRows()))
	}
	return s
}

func (r recordedTrial) grade(at int64) *span {
	s := &span{name: "grade", start: at, end: at}
	s.set(semconv.GenAIEvaluationName("final_success"), semconv.GenAIEvaluationScoreLabel(r.GetOutcome()))
	switch {
	case r.GetFinalSuccess():
		s.set(semconv.GenAIEvaluationScoreValue(1))
	case !r.LeftOut():
		s.set(semconv.GenAIEvaluationScoreValue(0))
	}
	// A reason may quote rows.
	if r.content && r.GetReason() != "" {
		s.set(semconv.GenAIEvaluationExplanation(r.GetReason()))
	}
	return s
}
