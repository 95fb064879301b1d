// Package pb holds masbench's messages and the words that they share.
package pb

// The outcomes of a trial. Each trial ends in exactly one.
const (
	Success       = "success"
	WrongTable    = "wrong_table"
	WrongChart    = "wrong_chart"
	BadReport     = "bad_report"
	Declined      = "declined"
	ShouldDecline = "should_decline"
	SQLError      = "sql_error"
	BadFormat     = "bad_format"
	Truncated     = "truncated"
	Rejected      = "rejected"
	NoTemplate    = "no_template"
	NoAnswer      = "no_answer"
	Budget        = "budget"
	ProviderError = "provider_error"
	HarnessError  = "harness_error"
	Cancelled     = "cancelled"
	// Excluded is the outcome of a trial whose task a person has since dropped or reworded.
	Excluded = "excluded"
)

// Outcomes lists every outcome, in the order that reports show them.
var Outcomes = []string{
	Success, WrongTable, WrongChart, BadReport, ShouldDecline, Declined, SQLError, BadFormat, Truncated,
	Rejected, NoTemplate, NoAnswer, Budget, ProviderError, HarnessError, Cancelled, Excluded,
}

// The kinds of run.
const (
	KindExperiment = "experiment"
	KindAsk        = "ask"
	KindResearch   = "research"
)

// The statuses of a run.
const (
	StatusRunning   = "running"
	StatusPaused    = "paused"
	StatusCancelled = "cancelled"
	StatusFinished  = "finished"
)

// The kinds of chart.
const (
	ChartBar    = "bar"
	ChartLine   = "line"
	ChartTable  = "table"
	ChartNumber = "number"
	ChartPie    = "pie"
)

// Charts lists every kind of chart.
var Charts = []string{ChartBar, ChartLine, ChartTable, ChartNumber, ChartPie}

// What a task may expect in place of a plain answer.
const (
	ExpectDecline = "decline"
	ExpectClarify = "clarify"
)

// What a problem or a rejection points at.
const (
	TargetSQL    = "sql"
	TargetReport = "report"
	TargetPlan   = "plan"
	TargetReview = "review"
)

// What a statement that an agent sent to the SQL tool was for. Only a look uses one of the trial's looks.
const (
	QueryAnswer = "answer"
	QueryLook   = "look"
	// QuerySample takes the first few rows of a table as they are.
	QuerySample = "sample"
	// QueryCatalog reads only the system's tables, or none.
	QueryCatalog = "catalog"
	// QuerySession is a command such as BEGIN or SET.
	QuerySession = "session"
)

// The ways in which an outside agent sends a statement.
const (
	ViaHTTP     = "http"
	ViaPostgres = "postgres"
	ViaMCP      = "mcp"
)
