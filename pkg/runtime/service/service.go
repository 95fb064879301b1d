// Package service holds what one process shares among the services that it runs.
package service

import (
	"context"
	"time"

	"go.uber.org/zap"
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

// Env is a service's surroundings. A service runs until it has drained, or until its context ends.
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
	// Patience is how long a provider, a database or an agent may stay away before the run pauses.
	Patience time.Duration
	// Slots is the most steps that each service works on at once.
	Slots int
	// Drain is closed when services should finish the work in hand and stop.
	Drain <-chan struct{}
	// Ready is called by each service once it answers requests.
	Ready func()

	warnings warnings
}

// Step works on a blackboard whose turn has come.
type Step func(ctx context.Context, board *blackboard.Board, delivery bus.Delivery) error

// AnswerHello answers Hello requests for a service whose settings are fixed, until stop is called.
func (e *Env) AnswerHello(name string, settings map[string]string) (stop func(), err error) {
	return bus.Answer(e.Bus, bus.HelloSubject(name), func(*pb.Model) proto.Message {
		return &pb.Hello{Settings: settings}
	})
}
