package pb

import "time"

// DefaultLimits returns the budget of the built-in sales suites.
func DefaultLimits() *Limits {
	return &Limits{
		MaxCalls:        12,
		MaxTokens:       16_000,
		MaxOutputTokens: 700,
		MaxWorkingNanos: int64(120 * time.Second),
		MaxAttempts:     2,
		SqlTimeoutNanos: int64(2 * time.Second),
		MaxRows:         500,
		MaxResultBytes:  1 << 20,
		Retries:         new(int32(2)),
	}
}

// MaxWorking returns the limit on a trial's working time.
func (l *Limits) MaxWorking() time.Duration { return time.Duration(l.GetMaxWorkingNanos()) }

// SQLTimeout returns the limit on one query's time.
func (l *Limits) SQLTimeout() time.Duration { return time.Duration(l.GetSqlTimeoutNanos()) }

// MaxLooks returns how many times an agent that can look at the data may do so in one trial.
func (l *Limits) MaxLooks() int32 { return max(l.GetMaxCalls(), l.GetMaxAttempts()) }

// Limit names a limit by the flag that sets it. Stored trials hold these strings, so they never change.
type Limit string

// The limits of one trial.
const (
	LimitCalls        Limit = "--max-calls"
	LimitTokens       Limit = "--max-tokens"
	LimitOutputTokens Limit = "--max-output-tokens"
	LimitSeconds      Limit = "--max-seconds"
	LimitAttempts     Limit = "--max-attempts"
	LimitSQLTimeout   Limit = "--sql-timeout"
	LimitRows         Limit = "--max-rows"
	LimitResultBytes  Limit = "--max-result-bytes"
)

// The caps on a whole run.
const (
	CapTokens Limit = "--max-run-tokens"
	CapCost   Limit = "--max-run-cost"
)

// Limit returns the limit that caused the failure, or "".
func (f *Failure) Limit() Limit { return Limit(f.GetFlag()) }

// CauseCapReached returns the cause of a pause for a run that has spent all of a cap.
func CauseCapReached(limit Limit) string { return "the run has reached " + string(limit) }

// CauseCapNear returns the cause of a pause for a run whose next call does not fit a cap.
func CauseCapNear(limit Limit) string { return "the next call could pass " + string(limit) }

// CapOf returns the cap that paused a run, given the pause's stored cause. It returns "" for any other cause.
func CapOf(cause string) Limit {
	for _, limit := range []Limit{CapTokens, CapCost} {
		if cause == CauseCapReached(limit) || cause == CauseCapNear(limit) {
			return limit
		}
	}
	return ""
}
