package pb

import "time"

// DefaultLimits returns the budget of the built-in suites.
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
