package export

import (
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// Trial is one task, paraphrase, variant and repeat, with everything that happened in it.
type Trial struct {
	// Its place in the run's shuffled order, from 0.
	Seq  int32  `json:"seq"`
	Task string `json:"task"`
	// 0 for the task's own question, then its paraphrases.
	Paraphrase int32  `json:"paraphrase"`
	Variant    string `json:"variant"`
	// Empty for a variant that calls no model, and "a+b" for one whose roles call several.
	Model string `json:"model"`
	// From 1.
	Repeat       int32  `json:"repeat"`
	Question     string `json:"question"`
	Outcome      string `json:"outcome"`
	Reason       string `json:"reason,omitempty"`
	FirstSuccess bool   `json:"first_success"`
	FinalSuccess bool   `json:"final_success"`
	ExactSuccess bool   `json:"exact_success"`
	// What the person who asked would have got. Absent if the trial was left out, cancelled or excluded.
	Reply string `json:"reply,omitempty"`
	// What the task expects: answer, decline or clarify.
	Expect string `json:"expect,omitempty"`
	// The task's cluster.
	Cluster string `json:"cluster,omitempty"`
	// The questions that this one follows, oldest first, as the agent was given them.
	Conversation []EarlierQuestion `json:"conversation,omitempty"`
	// What the agent asked the user.
	Asked []Clarification `json:"asked,omitempty"`
	// The main kind of near miss, if that is all that is wrong with the answer's table.
	NearMiss string `json:"near_miss,omitempty"`
	// The provider or the harness kept the trial from being finished. It counts against no variant.
	LeftOut bool `json:"left_out,omitempty"`
	// Present when the trial was taken from an earlier run. Its times are not to be set against this run's.
	Reused *Reuse `json:"reused,omitempty"`
	// The flag of the limit that decided the trial.
	Flag string `json:"flag,omitempty"`
	// Working time: model calls, SQL and repairs. Null for an answer from a file that gives no time.
	Seconds *float64 `json:"seconds" jsonschema:"nullable"`
	// Time in queues, on rate limits, and through lost calls and stalls.
	QueueSeconds float64 `json:"queue_seconds"`
	// For a command, the time from its start to its first request to masbench, if it made one.
	StartupSeconds float64 `json:"startup_seconds,omitempty"`
	Calls          int32   `json:"calls"`
	// Calls lost in flight and made again. They are not among calls.
	LostCalls int32          `json:"lost_calls"`
	Usage     analysis.Usage `json:"usage"`
	// Queries that the agent ran to look at the data, and not as its answer.
	Looks int32 `json:"looks"`
	// Statements that use no look: reads of the catalog, samples of tables, and a session's commands.
	FreeStatements int32 `json:"free_statements,omitempty"`
	// An outside agent answered without masbench's SQL tool, so it may have run queries that looks does not count.
	UnseenQueries bool `json:"unseen_queries,omitempty"`
	// An index into briefs.
	Brief int32 `json:"brief"`
	// The last plan.
	Plan *Plan `json:"plan,omitempty"`
	// Attempts at an answer. The first decides first_success, and the last is the answer.
	Candidates []Candidate `json:"candidates,omitempty"`
	// Numbers in the answer's summary that were not checked: masbench cannot work them out, but they may be true.
	Unbacked []string `json:"unbacked,omitempty"`
	// Present once a person has been shown the answer's summary.
	Reading *Reading `json:"reading,omitempty"`
	// What the agents were told went wrong, oldest first.
	Problems []Problem `json:"problems,omitempty"`
	// Each role's turn, in order.
	History []Turn `json:"history,omitempty"`
	// Each model call, in order.
	Exchanges []Exchange `json:"exchanges,omitempty"`
	// Each statement that was sent to the SQL tool, in the order in which they ended. Older runs have them as notes.
	Queries []Query `json:"queries,omitempty"`
	// The parts of long requests that no earlier trial had, by number. Later trials refer to them too.
	Texts map[int]string `json:"texts,omitempty"`
}

// EarlierQuestion is a question of a conversation, with the answer that the user got.
type EarlierQuestion struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Clarification is what an agent asked the user, and the reply.
type Clarification struct {
	Question string `json:"question"`
	Reply    string `json:"reply"`
}

// Reuse says where and when a reused trial ran.
type Reuse struct {
	// The run that made its calls and paid for them.
	Run string    `json:"run"`
	Ran time.Time `json:"ran"`
}

// Reading is what a person made of a summary, without knowing its variant or its grade.
type Reading struct {
	// faithful, unfaithful or skipped.
	Mark string `json:"mark"`
	By   string `json:"by"`
	// In RFC 3339.
	At string `json:"at"`
}

// Plan is what a planner set out.
type Plan struct {
	Subquestions []string     `json:"subquestions,omitempty"`
	Order        []Assignment `json:"order,omitempty"`
}

// Assignment is a role's part in a plan.
type Assignment struct {
	Role        string `json:"role"`
	Instruction string `json:"instruction"`
}

// Problem is a fault in an earlier attempt.
type Problem struct {
	// sql, report or plan; or review, for a review that could not be read.
	Target string `json:"target"`
	Reason string `json:"reason"`
	SQL    string `json:"sql,omitempty"`
}

// Turn is one role's turn at the blackboard.
type Turn struct {
	Role         string    `json:"role"`
	Started      time.Time `json:"started"`
	Seconds      float64   `json:"seconds"`
	QueueSeconds float64   `json:"queue_seconds"`
	Notes        []Note    `json:"notes,omitempty"`
}

// Note is something that a role recorded of its turn.
type Note struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Exchange is one model call, answered or not.
type Exchange struct {
	Role string `json:"role"`
	// An index into history.
	Turn     int32     `json:"turn"`
	Started  time.Time `json:"started"`
	Messages []Message `json:"messages,omitempty"`
	// An outside agent's request in Chat Completions form, in place of messages.
	RawRequest string `json:"raw_request,omitempty"`
	// In place of a long raw_request: the numbers of the texts that make it up, in order.
	RawRequestParts []int `json:"raw_request_parts,omitempty"`
	// The name of the JSON schema that the reply was asked to follow.
	Schema          string   `json:"schema,omitempty"`
	MaxOutputTokens int32    `json:"max_output_tokens"`
	Temperature     *float64 `json:"temperature,omitempty"`
	Reply           string   `json:"reply"`
	Reasoning       string   `json:"reasoning,omitempty"`
	FinishReason    string   `json:"finish_reason,omitempty"`
	Error           string   `json:"error,omitempty"`
	// Lost in flight, and perhaps billed.
	Lost bool `json:"lost,omitempty"`
	// Times that the provider turned the call away unbilled.
	Refusals     int32          `json:"refusals,omitempty"`
	Seconds      float64        `json:"seconds"`
	QueueSeconds float64        `json:"queue_seconds"`
	Usage        analysis.Usage `json:"usage"`
}

// Message is one message of a request.
type Message struct {
	Role    string  `json:"role"`
	Content *string `json:"content,omitempty"`
	// In place of a long content: the numbers of the texts that make it up, in order.
	Parts []int `json:"parts,omitempty"`
	// What was sent is the text of the trial's brief followed by the content.
	AfterBrief bool `json:"after_brief,omitempty"`
}

// TrialOf describes a stored trial of the given task. It shares its text with the trial.
func TrialOf(trial *pb.Trial, task *pb.Task, unbacked []string) *Trial {
	board := trial.GetBoard()
	spending := board.GetSpending()
	return &Trial{
		Seq: trial.GetSeq(), Task: task.GetId(), Paraphrase: trial.GetParaphrase(),
		Variant: trial.GetVariant(), Model: trial.GetModel(), Repeat: trial.GetRepeat(),
		Question: board.GetQuestion(), Brief: board.GetBrief(),
		Outcome: trial.GetOutcome(), Reason: trial.GetReason(), Flag: board.GetFailure().GetFlag(), LeftOut: trial.LeftOut(),
		FirstSuccess: trial.GetFirstSuccess(), FinalSuccess: trial.GetFinalSuccess(), ExactSuccess: trial.GetExactSuccess(),
		Seconds: timeOf(spending), QueueSeconds: seconds(spending.GetWaitingNanos()),
		Calls: spending.GetCalls(), LostCalls: spending.GetLostCalls(), Usage: analysis.UsageOf(spending.GetUsage()),
		Looks: spending.GetLooks(), FreeStatements: spending.GetFreeStatements(), UnseenQueries: board.GetUnseenQueries(),
		StartupSeconds: seconds(spending.GetStartupNanos()),
		Reply:          analysis.ReplyOf(analysis.OutlineOf(trial)), Expect: expectOf(task), Cluster: clusterOf(task),
		Conversation: each(board.GetConversation(), func(q *pb.EarlierQuestion) EarlierQuestion {
			return EarlierQuestion{q.GetQuestion(), q.GetAnswer()}
		}),
		Asked: each(board.GetClarifications(), func(c *pb.Clarification) Clarification {
			return Clarification{strings.Join(c.GetQuestions(), " "), c.GetReply()}
		}),
		NearMiss:   nearMissOf(trial),
		Reused:     reuseOf(trial.GetReused()),
		Plan:       planOf(board.GetPlan()),
		Candidates: candidatesOf(trial),
		Unbacked:   unbacked,
		Reading:    readingOf(trial.GetReading()),
		Problems: each(board.GetErrors(), func(p *pb.Problem) Problem {
			return Problem{Target: p.GetTarget(), Reason: p.GetReason(), SQL: p.GetSql()}
		}),
		History:   each(board.GetHistory(), turnOf),
		Exchanges: each(board.GetLog().GetExchanges(), exchangeOf),
		Queries:   each(board.GetLog().GetQueries(), queryOf),
	}
}

func timeOf(spending *pb.Spending) *float64 {
	if spending.GetUntimed() {
		return nil
	}
	return new(seconds(spending.GetWorkingNanos()))
}

func nearMissOf(trial *pb.Trial) string {
	grades := trial.GetGrades()
	if len(grades) == 0 || trial.GetOutcome() != pb.WrongTable {
		return ""
	}
	return grades[len(grades)-1].GetMatch().NearMiss()
}

func readingOf(r *pb.Reading) *Reading {
	if r == nil {
		return nil
	}
	return &Reading{Mark: r.GetMark(), By: r.GetBy(), At: r.GetAt()}
}

func reuseOf(reuse *pb.Reuse) *Reuse {
	if reuse == nil {
		return nil
	}
	return &Reuse{Run: reuse.GetRun(), Ran: moment(reuse.GetRanUnixNanos())}
}

func planOf(plan *pb.Plan) *Plan {
	if plan == nil {
		return nil
	}
	return &Plan{Subquestions: plan.GetSubquestions(), Order: each(plan.GetOrder(), func(a *pb.Assignment) Assignment {
		return Assignment{Role: a.GetRole(), Instruction: a.GetInstruction()}
	})}
}

func turnOf(entry *pb.Entry) Turn {
	return Turn{
		Role: entry.GetRole(), Started: moment(entry.GetStartedUnixNanos()),
		Seconds: seconds(entry.GetWorkingNanos()), QueueSeconds: seconds(entry.GetWaitingNanos()),
		Notes: each(entry.GetNotes(), func(n *pb.Note) Note { return Note{Kind: n.GetKind(), Text: n.GetText()} }),
	}
}

func exchangeOf(e *pb.Exchange) Exchange {
	return Exchange{
		Role: e.GetRole(), Turn: e.GetStep(), Started: moment(e.GetStartedUnixNanos()),
		Messages: each(e.GetMessages(), func(m *pb.Message) Message {
			return Message{Role: m.GetRole(), Content: new(m.GetContent()), AfterBrief: m.GetAfterBrief()}
		}),
		RawRequest: e.GetRawRequest(), Schema: e.GetSchemaName(), MaxOutputTokens: e.GetMaxOutputTokens(),
		Temperature: e.Temperature, Reply: e.GetReply(), Reasoning: e.GetReasoning(), FinishReason: e.GetFinishReason(),
		Error: e.GetError(), Lost: e.GetLost(), Refusals: e.GetRefusals(), Usage: analysis.UsageOf(e.GetUsage()),
		Seconds: seconds(e.GetWorkingNanos()), QueueSeconds: seconds(e.GetWaitingNanos()),
	}
}

// each converts every item. The result is never nil, so it is never written as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// seconds divides once, which keeps a decimal such as 1.1 short.
func seconds(nanos int64) float64 { return float64(nanos) / float64(time.Second) }

func moment(unixNanos int64) time.Time { return time.Unix(0, unixNanos).UTC() }
