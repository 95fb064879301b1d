package service

import (
	"sync"
	"time"

	"go.uber.org/zap"
)

// warnings remembers when each kind of outage was last told of.
type warnings struct {
	mu   sync.Mutex
	last map[string]time.Time
}

// WarnOfOutage logs that trials are waiting for something, at most once a minute however many they are.
func (e *Env) WarnOfOutage(of string, cause error) {
	w := &e.warnings
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.last[of]) < time.Minute {
		return
	}
	if w.last == nil {
		w.last = map[string]time.Time{}
	}
	w.last[of] = time.Now()
	e.Log.Warn("trials are waiting for "+of, zap.Error(cause), zap.Stringer("patience", e.Patience))
}
