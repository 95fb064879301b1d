// Package service holds what one process shares among the services that it runs.
package service

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/proto/pb"
)

// DefaultPatience is Env.Patience unless the user sets another.
const DefaultPatience = 5 * time.Minute

// The settings in a service's Hello.
const (
	// SettingEndpoint is the address of the demo's model, and a fingerprint of any other provider.
	SettingEndpoint = "endpoint"
	SettingDatabase = "database"
	SettingCode     = "code"
)

// Env is what the services of one process share. A service runs until it has drained, or until its context ends.
type Env struct {
	Bus     *bus.Bus
	Boards  *blackboard.Store
	SQL     *sqltool.Tool
	Metrics *metrics.Metrics
	Log     *zap.Logger
	// Setting returns the first of the named variables that is set for this process.
	Setting func(names ...string) string
	// DatabaseFingerprint identifies the user's database that SQL reads.
	DatabaseFingerprint string
	// Patience is how long a provider, a database or an agent may be unavailable before the run pauses.
	Patience time.Duration
	// Slots is the most steps that each service works on at once.
	Slots int
	// Drain is closed when services should finish the steps that they have begun and stop.
	Drain <-chan struct{}
	// Ready is called by each service once it answers requests.
	Ready func()

	warnings sync.Map // of *rate.Sometimes, by what is unavailable
}

// WarnOfOutage logs that trials are waiting for something, at most once a minute however many they are.
func (e *Env) WarnOfOutage(of string, cause error) {
	limiter, _ := e.warnings.LoadOrStore(of, &rate.Sometimes{Interval: time.Minute})
	limiter.(*rate.Sometimes).Do(func() {
		e.Log.Warn("trials are waiting for "+of, zap.Error(cause), zap.Stringer("patience", e.Patience))
	})
}

// Step works on a blackboard whose turn has come.
type Step func(ctx context.Context, board *blackboard.Board, delivery bus.Delivery) error

// AnswerHello answers Hello requests for a service whose settings are fixed, until stop is called.
func (e *Env) AnswerHello(name string, settings map[string]string) (stop func(), err error) {
	return bus.Answer(e.Bus, bus.HelloSubject(name), func(*pb.Model) proto.Message {
		return &pb.Hello{Settings: settings}
	})
}
