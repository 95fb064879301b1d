package main

import (
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/service"
)

// patience returns how long an outage is waited out before the run pauses.
func (a *app) patience() (time.Duration, error) {
	patience := span(service.DefaultPatience)
	if text := a.settings.Get("PATIENCE"); text != "" {
		if err := patience.UnmarshalText([]byte(text)); err != nil {
			return 0, usererr.New("%s %w", a.settings.Origin("PATIENCE"), err)
		}
	}
	return time.Duration(patience), nil
}
