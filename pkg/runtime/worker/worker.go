// Package worker serves roles: it takes a role's steps from its queue, runs each turn, and hands the trial on.
// It also takes over from workers that have gone silent, and answers Hello and Probe requests.
package worker

import (
	"context"
	"maps"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

// Runtime runs roles in one process.
type Runtime struct {
	*service.Env
	Providers *Providers
}

// Serve takes a role's turns until the process drains or ctx ends.
func (r *Runtime) Serve(ctx context.Context, role *agent.Role) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := r.newWorker(ctx, role)

	stopCancels, err := bus.Listen(r.Bus, bus.CancelSubject, func(c *pb.Cancel) {
		w.runs.Each(c.GetRun(), c.GetGeneration(), func(run *activeRun) { run.cancel(errCancelled) })
	})
	if err != nil {
		return err
	}
	defer stopCancels()
	stopHellos, err := bus.Answer(r.Bus, bus.HelloSubject(role.Name), func(model *pb.Model) proto.Message {
		return r.hello(ctx, role, model.GetProvider())
	})
	if err != nil {
		return err
	}
	defer stopHellos()
	stopProbes, err := bus.Answer(r.Bus, bus.ProbeSubject(role.Name), func(probe *pb.Probe) proto.Message {
		return r.Providers.Probe(ctx, probe)
	})
	if err != nil {
		return err
	}
	defer stopProbes()

	for _, cause := range []string{metrics.RetryRefused, metrics.RetryLost, metrics.RetryDatabase} {
		r.Metrics.Retries.WithLabelValues(role.Name, cause) // Dashboards then show zero, not "no data".
	}
	r.Ready()
	r.Consume(ctx, role.Name, w.step)
	return nil
}

func (r *Runtime) hello(ctx context.Context, role *agent.Role, providerName string) *pb.Hello {
	settings := map[string]string{}
	if !role.NoUserDatabase {
		settings[service.SettingDatabase] = r.DatabaseFingerprint
	}
	if role.UsesModel() && providerName != DemoProvider {
		// The probe reports a provider that cannot be resolved.
		if provider, err := r.Providers.resolve(ctx, providerName); err == nil {
			settings[service.SettingEndpoint] = provider.Fingerprint()
		}
	}
	if role.Code != nil {
		settings[service.SettingCode] = role.Code()
	}
	if role.Hello != nil {
		maps.Copy(settings, role.Hello(r.Env))
	}
	return &pb.Hello{Settings: settings}
}
