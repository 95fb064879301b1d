package usererr

import (
	"errors"
	"slices"
)

// List is several errors that were found in one pass. Its text has a line for each.
type List []error

func (l List) Error() string { return errors.Join(l...).Error() }

// Unwrap lets errors.Is and errors.As see each fault.
func (l List) Unwrap() []error { return l }

// Join returns the faults that are not nil as one flat List. It returns a single fault as it is, and nil for none.
func Join(faults ...error) error {
	var all List
	for _, fault := range faults {
		all = append(all, Split(fault)...)
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return all
}

// Split returns the faults of a List, or else err alone. It returns none for nil.
func Split(err error) []error {
	if list, ok := errors.AsType[List](err); ok && list.Error() == err.Error() { // No wrapper's text may be lost.
		return slices.Clone(list)
	}
	if err == nil {
		return nil
	}
	return []error{err}
}
