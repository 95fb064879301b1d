package main

import (
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// newLogger logs to standard error: JSON from info up for a service, and lines from warn up for a person.
// LOG_LEVEL moves the level.
func (a *app) newLogger(forService bool) (*zap.Logger, error) {
	fields := zap.NewProductionEncoderConfig()
	fields.EncodeTime = zapcore.ISO8601TimeEncoder
	level, encoder := zapcore.WarnLevel, zapcore.NewConsoleEncoder(fields)
	if forService {
		level, encoder = zapcore.InfoLevel, zapcore.NewJSONEncoder(fields)
	}
	if text := a.settings.Get("LOG_LEVEL"); text != "" {
		var err error
		if level, err = zapcore.ParseLevel(text); err != nil {
			return zap.NewNop(), usererr.New("%s must be debug, info, warn or error, not %q",
				a.settings.Origin("LOG_LEVEL"), text)
		}
	}
	core := zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(a.stderr)), level)
	// An outage touches every trial in flight at once, and must not bury the log.
	return zap.New(zapcore.NewSamplerWithOptions(core, time.Second, 100, 100)), nil
}
