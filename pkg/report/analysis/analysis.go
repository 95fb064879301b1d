// Package analysis turns a run's trials into figures, a verdict and gates, in one pass. It keeps a few counts
// for each task and one number for each trial. Its types are the "analysis" member of results.json.
package analysis

import (
	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/proto/pb"
)

// Analysis is what a run's trials show.
type Analysis struct {
	Run    *pb.Run    `json:"-"`
	Tasks  []*pb.Task `json:"-"`
	briefs []*pb.Brief
	// evidence has what the compared trials say about each task.
	evidence []review.Evidence

	Verdict  Verdict  `json:"verdict"`
	Doubt    Doubt    `json:"doubt"`
	Coverage Coverage `json:"coverage"`
	// Some variant gave no chart or claim, so every variant is scored on its tables alone.
	TablesOnly bool `json:"tables_only"`
	// The decisions of a review that the grades follow.
	Decisions []Decision `json:"decisions,omitempty"`
	// Figures over the compared trials. Empty when no task was finished by every variant.
	Variants []*Variant `json:"arms"`
	// Every two variants, on final success.
	Pairs []Pair `json:"pairs"`
	// Trials that the provider or the harness kept from being finished, by variant and cause.
	// They count against no variant.
	LeftOut []LeftOut `json:"left_out"`
	// The seq of each stored trial that is in no figure: some variant did not finish its task, paraphrase and repeat,
	// or its task is excluded.
	Uncompared []int32 `json:"uncompared_trials,omitempty"`
	// Trials that were taken from earlier runs, by variant and run.
	Reused []Reused `json:"reused,omitempty"`
	// Every stored trial of each variant, compared or not.
	Totals []Total `json:"totals"`
	// All that the run spent: the three usages below together.
	Spent Usage `json:"spent"`
	// What the stored trials spent, lost calls included and reused trials not.
	SpentOnTrials Usage `json:"spent_on_trials"`
	// What attempts that were later run again spent. It is charged to no variant.
	SpentOnRestarts Usage `json:"spent_on_restarts"`
	// What probing the provider spent, before the run and during it. It is charged to no variant.
	SpentOnProbes Usage `json:"spent_on_probes"`
	// What the reused trials spent when they ran. It is in their variants' figures, and not in spent.
	ReusedUsage Usage `json:"reused_usage"`
	// The run's own notes, its providers' warnings, and what is not graded.
	Notes []string `json:"notes"`
}

// Coverage says how much of the planned run the figures rest on.
type Coverage struct {
	// The run has not finished every planned trial. It passes no gate.
	Partial bool `json:"partial"`
	// running, paused, cancelled or finished.
	Status string `json:"status"`
	// Why the run was paused or cancelled.
	Cause   string `json:"cause,omitempty"`
	Planned int    `json:"planned_trials"`
	Stored  int    `json:"stored_trials"`
	// Stored trials that were not cancelled, left out or excluded.
	Finished int `json:"finished_trials"`
	// Stored trials that the provider or the harness kept from being finished.
	LeftOut int `json:"left_out_trials"`
	// Stored trials of tasks that a review has dropped or reworded. They are in no figure, and the run is no less whole.
	Excluded int `json:"excluded_trials,omitempty"`
	// Trials whose task, paraphrase and repeat every variant finished.
	Compared int `json:"compared_trials"`
	// Tasks with a compared trial.
	Tasks int `json:"compared_tasks"`
	// Those tasks, with each conversation counted once: the sample size of every interval and test.
	Clusters int `json:"compared_clusters,omitempty"`
}

// Identity names a variant.
type Identity struct {
	// Unique in the run: the name in variant, followed by @model where --model named several.
	Name string `json:"name"`
	// The name that --variant chose.
	BaseName string `json:"variant"`
	// Empty for a variant that calls none of the run's models, and "a+b" for one whose roles call several.
	Model string `json:"model"`
}

// Total counts a variant's stored trials. Those that are excluded add only their usage.
type Total struct {
	Identity
	Trials int `json:"trials"`
	Right  int `json:"right"`
	// Those of the trials that the provider or the harness kept from being finished.
	LeftOut int   `json:"left_out_trials"`
	Usage   Usage `json:"usage"`
}

// Variant holds a variant's figures over the compared trials.
type Variant struct {
	Identity
	Trials int     `json:"trials"`
	First  Success `json:"first_success"`
	Final  Success `json:"final_success"`
	Exact  Success `json:"exact_success"`
	// Trials whose final success the strict textual match would change.
	StrictChanges int `json:"strict_changes"`
	// The chance that k trials of a task are all right.
	PassK float64 `json:"pass_k"`
	// The run's repeats, or fewer in a partial run.
	K int `json:"k"`
	// Those of the trials that were taken from an earlier run.
	Reused int `json:"reused_trials,omitempty"`
	// Working time of a trial, failures included. Null when any was reused, since times from different runs are not
	// compared, or came from a file that gives no time.
	Seconds *Timing `json:"seconds" jsonschema:"nullable"`
	// Mean time that a trial waited: in queues, on rate limits, and through lost calls and stalls. Null as seconds is.
	QueueSeconds *float64 `json:"mean_queue_seconds" jsonschema:"nullable"`
	// For a command, the time from its start to its first request to masbench, over the trials that made one.
	StartupSeconds *Timing `json:"startup_seconds,omitempty"`
	// Calls that went through masbench's meter.
	Calls int `json:"calls"`
	// Trials that may have called a model past the meter, as an outside agent can. Their calls are unknown.
	BypassedMeter int `json:"trials_past_meter,omitempty"`
	// Calls lost in flight and made again. They are not among calls.
	LostCalls int `json:"lost_calls"`
	// What the calls spent. Lost calls are charged to no variant.
	Usage Usage `json:"usage"`
	// Trials with some of that usage missing.
	Unmetered int `json:"unmetered_trials"`
	// Null when the cost is unknown or no answer was right.
	CostPerRight *float64 `json:"cost_per_right_usd" jsonschema:"nullable"`
	// Trials that an outside agent answered without masbench's SQL tool, perhaps after queries on its own connection.
	UnseenQueries int `json:"trials_with_unseen_queries,omitempty"`
	// Trials in which it gave a query with no chart or claim.
	TableOnly int `json:"table_only_trials,omitempty"`
	// Trials by what the person who asked would have got, and by whether the agent asked what was meant.
	Replies *Replies `json:"replies,omitempty"`
	// Trials by outcome.
	Outcomes map[string]int `json:"outcomes"`
	// Failed trials that a limit or a failed request decided, most first.
	Forced []ForcedFailure `json:"accidents,omitempty"`
	// In the order of their first turns.
	Roles []Role `json:"roles,omitempty"`
	// Absent when no candidate was reviewed.
	Critic *Critic `json:"critic,omitempty"`
	// Answers that have a summary and a whole table to check it against.
	Summaries int `json:"checked_summaries"`
	// Those with a number that was not checked: masbench cannot work it out, but it may be true.
	UnbackedSummaries int `json:"unbacked_summaries"`
	// The first few of them.
	Unbacked []Unbacked `json:"unbacked_examples,omitempty"`
	// Absent until a person has marked one of its summaries. It is no part of any success.
	Faithfulness *Faithfulness `json:"faithfulness,omitempty"`

	// ByTask has an entry for each of the run's tasks. One that was not compared has no trials.
	ByTask []TaskScore `json:"-"`

	run   *pb.Run
	setup *pb.Variant
}

// TaskScore counts a variant's compared trials of one task.
type TaskScore struct {
	Trials, First, Final, Exact int32
	// Limited counts the failed trials that a limit decided.
	Limited int32
	// LostOverReport counts the failed trials that had the right table, and LimitedOverReport those of them in Limited.
	LostOverReport, LimitedOverReport int32

	wrong, rightRefusals, needlessRefusals, asked int32
	// wrongOverReport counts the wrong answers that are in LostOverReport.
	wrongOverReport int32
	// cluster is the same for the tasks of one conversation.
	cluster                         int32
	expectsRefusal, expectsQuestion bool
}

// Success is one kind of success.
type Success struct {
	Right int `json:"right"`
	// The mean over tasks of each one's share of right trials. A conversation counts as one task.
	Rate stats.Estimate `json:"rate"`
}

// Timing describes durations, in seconds.
type Timing struct {
	Mean   float64 `json:"mean"`
	Median float64 `json:"median"`
	P95    float64 `json:"p95"`
}

// Role holds a role's totals over a variant's compared trials.
type Role struct {
	Name string `json:"name"`
	// Empty for a role that calls no model.
	Model string `json:"model,omitempty"`
	Calls int    `json:"calls"`
	// Null when any of the variant's compared trials was reused.
	Seconds *float64 `json:"seconds" jsonschema:"nullable"`
	Usage   Usage    `json:"usage"`
}

// Critic compares a variant's reviews with the grades of the same candidates.
type Critic struct {
	WrongCaught   int `json:"wrong_caught"`
	WrongMissed   int `json:"wrong_missed"`
	RightRejected int `json:"right_rejected"`
	RightAccepted int `json:"right_accepted"`
	// Trials that succeeded after their first reviewed candidate, a wrong one, was rejected.
	Saved int `json:"trials_saved"`
	// Trials that failed after their first reviewed candidate, a right one, was rejected.
	Harmed      int      `json:"trials_harmed"`
	SavedTasks  []string `json:"saved_tasks,omitempty"`
	HarmedTasks []string `json:"harmed_tasks,omitempty"`
}

// Unbacked is a summary with numbers that were not checked: masbench cannot work them out, but they may be true.
type Unbacked struct {
	Seq     int32    `json:"seq"`
	Task    string   `json:"task"`
	Numbers []string `json:"numbers"`
}

// Verdict is the run's conclusion, in the order that it is to be read.
type Verdict struct {
	// What limits the meaning of the figures: a script, a partial run, limits that decided many trials.
	Caveats  []string `json:"caveats,omitempty"`
	Headline string   `json:"headline"`
	// The evidence, and what to choose.
	Details []string `json:"details,omitempty"`
	// The variant that is shown to be better than every other, if one is and no limit decided a gap.
	Best string `json:"best,omitempty"`
}
