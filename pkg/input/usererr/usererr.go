// Package usererr marks errors that are caused by what the user typed or supplied.
// The command exits with status 2 on them.
package usererr

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// New formats an error as fmt.Errorf does, and marks it.
func New(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Is reports whether err, or an error that it wraps, is marked.
func Is(err error) bool { return errors.As(err, &marked{}) }
