package experiment

import (
	"context"
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

// Services that were started a moment ago get this long to answer.
const helloTimeout = 5 * time.Second

// checkWorkers checks that every service of a run is up, and has the database and the endpoints that the user means.
func (c *Client) checkWorkers(ctx context.Context, b *bus.Bus, run *pb.Run) (roleSettings, error) {
	heard := roleSettings{}
	names := append(run.Roles(), schedulerService, collectorService)
	if run.GetBackend() == BackendDemo && len(run.GetModels()) > 0 {
		names = append(names, worker.DemoService)
	}
	for _, name := range names {
		for _, provider := range providersOf(run, name) {
			settings, err := hello(ctx, b, name, provider)
			if err != nil {
				return nil, err
			}
			if heard[roleAndProvider{name, provider}] = settings; name == outside.Gateway {
				c.limitAgents(run, settings)
			}
			ours := run.GetDatabaseFingerprint()
			if theirs, ok := settings[service.SettingDatabase]; ok && ours != "" && theirs != ours {
				return nil, usererr.New("the %s service reads another database than %s: "+
					"put DATABASE_URL=<its URL> in the stack's .env, and start the stack again",
					name, sqltool.Describe(c.databaseURL()))
			}
			if theirs, ok := settings[service.SettingEndpoint]; ok && provider != worker.DemoProvider {
				if err := c.checkEndpoint(name, theirs, provider); err != nil {
					return nil, err
				}
			}
		}
	}
	return heard, c.checkAgents(ctx, b, run)
}

// providersOf returns the providers that a service calls in a run, or the demo's for one that calls none.
func providersOf(run *pb.Run, name string) (providers []string) {
	for _, variant := range run.GetVariants() {
		if model := run.ModelFor(variant, name); model != nil {
			providers = appendNew(providers, model.GetProvider())
		}
	}
	if len(providers) == 0 {
		return []string{worker.DemoProvider}
	}
	return providers
}

// checkEndpoint refuses an endpoint that the user has set if it is not the workers'. With none set, theirs is used.
func (c *Client) checkEndpoint(name, theirs, provider string) error {
	if c.config.Endpoint == "" && c.settings.Get("LLM_ENDPOINT", "OPENAI_BASE_URL") == "" {
		return nil
	}
	ours, err := endpoints.Locate(provider, c.endpoints())
	if err == nil && ours.Fingerprint() != theirs {
		return usererr.New("the %s service calls another endpoint than the one at %s: "+
			"put LLM_ENDPOINT=<its URL> in the stack's .env, and start the stack again", name, ours.Host())
	}
	return err
}

// ServiceSettings returns what a service of the stack says of its settings. It holds no secret.
func (c *Client) ServiceSettings(ctx context.Context, name string) (map[string]string, error) {
	if err := c.connectStack(ctx, "masbench"); err != nil {
		return nil, err
	}
	return hello(ctx, c.stack, name, worker.DemoProvider)
}

// hello asks a service for its settings, as they are for one provider.
func hello(ctx context.Context, b *bus.Bus, name, provider string) (map[string]string, error) {
	waiting, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	reply := &pb.Hello{}
	err := retry.While(waiting, func(error) bool { return true }, func() error {
		// A frozen replica must not use up the wait.
		attempt, cancel := context.WithTimeout(waiting, time.Second)
		defer cancel()
		return b.Ask(attempt, bus.HelloSubject(name), &pb.Model{Provider: provider}, reply)
	})
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("no %s service answers on this NATS: start one with `masbench serve %s`", name, name)
	}
	return reply.GetSettings(), err
}
