package chat

import (
	"errors"
	"fmt"
	"time"
)

// Kind says what a caller should do about a failed attempt.
type Kind int

const (
	// Refused is a request turned away unbilled: a rate limit, an overloaded server, a refused connection. Wait it out.
	Refused Kind = iota + 1
	// Lost is a call that failed in flight: a reset, a server error, an unreadable body. Make it again.
	Lost
	// Fatal means that no call will succeed until the user acts: a bad key, an unknown model, a spent quota.
	Fatal
	// Truncated is a reply that was cut off at the output cap.
	Truncated
	// Rejected means that this request cannot succeed, though others may: an overflowing context, a content filter.
	Rejected
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	return [...]string{"none", "refused", "lost", "fatal", "truncated", "rejected"}[k]
}

// Error is a failed attempt.
type Error struct {
	Kind Kind
	// Message is one short line with no key in it.
	Message string
	// RetryAfter is the wait that the provider asked for, or 0. Client.Wait honours it.
	RetryAfter time.Duration
	// Billed says that the provider did, or may have done, work that it charges for. The reply's usage says how much.
	Billed bool
	Cause  Cause
	// ProviderMessage is the provider's own message, for the probe.
	ProviderMessage string
	// withheld is the completion that the provider sent this error in place of, or "".
	withheld string
}

func (e *Error) Error() string { return e.Message }

// KindOf returns the kind of the Error in err's chain, or 0 if there is none.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return 0
}

// Unexplained reports whether the provider rejected a request without naming a fault in it, as it may do to every
// request during an outage.
func Unexplained(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && (failure.Cause == BadRequest || failure.Cause == BadTemplate)
}

// Stalled returns the error of a call that was given up after a time with no reply. Its kind is Lost.
func Stalled(after time.Duration) error {
	return stalled.Errorf("none came in %s", after.Round(time.Millisecond))
}

// A Cause is a kind of failure with the words that name it to the user.
type Cause struct {
	Kind Kind
	name string
}

// The causes of failure. Each message begins with its cause's words.
var (
	RateLimited     = Cause{Refused, "rate limited"}
	Overloaded      = Cause{Refused, "the provider is overloaded"}
	Unreachable     = Cause{Refused, "cannot connect"}
	ServerFailed    = Cause{Lost, "the provider failed"}
	ConnectionBroke = Cause{Lost, "the connection broke"}
	stalled         = Cause{Lost, "the provider sent no reply"}
	Unreadable      = Cause{Lost, "the reply is not a chat completion"}
	BadKey          = Cause{Fatal, "the key was not accepted"}
	NotFound        = Cause{Fatal, "unknown model or address"}
	NoQuota         = Cause{Fatal, "the quota or credit is spent"}
	WrongEndpoint   = Cause{Fatal, "the endpoint is wrong"}
	CutOff          = Cause{Truncated, "the reply was cut off"}
	Overflow        = Cause{Rejected, "context overflow"}
	PromptCut       = Cause{Rejected, "the server silently truncated the prompt"}
	CapIgnored      = Cause{Rejected, "the server ignored the output cap"}
	Filtered        = Cause{Rejected, "blocked by a content filter"}
	BadTemplate     = Cause{Rejected, "the chat template refused the messages"}
	TooLarge        = Cause{Rejected, "the reply is too large"}
	BadRequest      = Cause{Rejected, "the request was refused"}
)

// Errorf returns an Error with this cause. It is Billed only if it is Lost.
func (c Cause) Errorf(format string, args ...any) *Error {
	return &Error{Kind: c.Kind, Message: c.name + ": " + fmt.Sprintf(format, args...), Billed: c.Kind == Lost, Cause: c}
}

// billedErrorf returns the failure of a call that the model worked on.
func (c Cause) billedErrorf(format string, args ...any) *Error {
	failure := c.Errorf(format, args...)
	failure.Billed = true
	return failure
}
