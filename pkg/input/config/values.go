package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// The errors of these parsers go after the name of a flag, key or variable.

// ParseCount reads a whole number above zero.
func ParseCount(text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n <= 0 {
		return 0, fmt.Errorf("must be a whole number above 0, not %q", text)
	}
	return n, nil
}

// ParseSmallCount reads a count that can be multiplied by another without overflow.
func ParseSmallCount(text string) (int32, error) {
	n, err := ParseCount(text)
	if n > 1_000_000 {
		return 0, errors.New("must be at most 1000000")
	}
	return int32(n), err
}

// ParseDuration reads a time above zero: a number of seconds, or a duration such as 500ms or 2m.
func ParseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d <= 0 || d > 30*24*time.Hour {
		return 0, fmt.Errorf("must be a time above 0 and within 30 days, such as 2, 500ms or 5m, not %q", text)
	}
	return d, nil
}

// ParseAmount reads a number that is 0 or more.
func ParseAmount(text string) (float64, error) {
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, fmt.Errorf("must be a number that is 0 or more, not %q", text)
	}
	return amount, nil
}

// limitNames are the limits of a trial, as their flags name them.
var limitNames = []string{
	"max-calls", "max-tokens", "max-output-tokens", "max-seconds", "max-attempts", "sql-timeout", "max-rows",
	"max-result-bytes", "reserve", "retries",
}

// SetLimit sets a limit by its flag's name, such as max-calls.
func SetLimit(limits *pb.Limits, name, text string) (err error) {
	var d time.Duration
	switch name {
	case "max-calls":
		limits.MaxCalls, err = ParseSmallCount(text)
	case "max-tokens":
		limits.MaxTokens, err = ParseCount(text)
	case "max-output-tokens":
		limits.MaxOutputTokens, err = ParseSmallCount(text)
	case "max-seconds":
		d, err = ParseDuration(text)
		limits.MaxWorkingNanos = int64(d)
	case "max-attempts":
		limits.MaxAttempts, err = ParseSmallCount(text)
	case "sql-timeout":
		d, err = ParseDuration(text)
		limits.SqlTimeoutNanos = int64(d)
	case "max-rows":
		limits.MaxRows, err = ParseCount(text)
	case "max-result-bytes":
		limits.MaxResultBytes, err = ParseCount(text)
	case "reserve":
		if limits.ReserveBytes = new(text == "bytes"); text != "bytes" && text != "estimate" {
			return fmt.Errorf("must be estimate or bytes, not %q", text)
		}
	case "retries":
		n, err := strconv.Atoi(text)
		if limits.Retries = new(int32(n)); err != nil || n < 0 || n > 100 {
			return fmt.Errorf("must be from 0 to 100, not %q", text)
		}
	default:
		return errors.New("is no limit")
	}
	return err
}

// Parsed returns a variable's value as parse reads it, or fallback if it is unset. The error says where it was set.
func Parsed[T any](s *Settings, name string, parse func(string) (T, error), fallback T) (T, error) {
	text := s.Get(name)
	if text == "" {
		return fallback, nil
	}
	value, err := parse(text)
	if err != nil {
		return value, usererr.New("%s %w", s.Origin(name), err)
	}
	return value, nil
}
