// Package search finds passages for the research agent. It asks only the service that its settings name:
// the address of a result is cited, and never fetched.
package search

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/runtime/retry"
)

const (
	// MaxQueryRunes is Tavily's limit in characters. It holds for every source.
	MaxQueryRunes = 400
	// MaxResults is the most that one search can be asked for.
	MaxResults = 20
)

// Source is somewhere to search.
type Source interface {
	// Search returns at most limit pages, best first. Finding nothing is no error.
	Search(ctx context.Context, query string, limit int) ([]Result, error)
}

// Result is a page, with the parts of its text that match.
type Result struct {
	Title, URL string
	Passages   []string
}

// Kind says what can be done about a failed search.
type Kind int

const (
	// Transient is a rate limit or an outage: the same search may work later.
	Transient Kind = iota + 1
	// Blocked means that no search will work until the user acts.
	Blocked
	// BadQuery means that the source refuses this query.
	BadQuery
	// EnginesFailed means that the source found nothing while its own engines were failing.
	EnginesFailed
)

// Error is a failed search. Its message holds no key.
type Error struct {
	Kind    Kind
	Message string
	// wait is the pause that the service asked for, if it did.
	wait *time.Duration
}

func (e *Error) Error() string { return e.Message }

// Fail returns an Error.
func Fail(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// KindOf returns the kind of the Error in err's chain, or 0.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return 0
}

const (
	maxTries   = 5
	firstPause = 500 * time.Millisecond
	maxPause   = time.Minute
)

// WithRetries searches, and tries again a few times after a Transient failure. It calls waiting before each pause.
func WithRetries(
	ctx context.Context, source Source, query string, limit int, waiting func(error, time.Duration),
) ([]Result, error) {
	for try := 1; ; try++ {
		results, err := source.Search(ctx, query, limit)
		if err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Kind != Transient || try == maxTries {
			return results, err
		}
		pause := firstPause << (try - 1)
		if failure.wait != nil {
			pause = *failure.wait
		}
		if pause > maxPause {
			return nil, Fail(Transient, "%v; it asks for a wait of %s", err, pause.Round(time.Second))
		}
		waiting(err, pause)
		if !retry.Sleep(ctx, pause) {
			return nil, context.Cause(ctx)
		}
	}
}
