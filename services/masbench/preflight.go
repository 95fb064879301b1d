package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/collector"
	"github.com/masbench/masbench/services/scheduler"
)

const (
	// Services that were started a moment ago get this long to answer.
	helloPatience = 5 * time.Second
	// A local server may have to load its model first, and the model may think for long.
	probePatience = 30 * time.Minute
)

// resolveProviders finds a missing key or a bad endpoint before any server is started.
// On a stack those are the workers' to know.
func (a *app) resolveProviders(run *pb.Run, providers endpoints.Settings) error {
	if a.settings.Get("NATS_URL") != "" || run.GetBackend() == backendDemo {
		return nil
	}
	for _, model := range run.GetModels() {
		if _, err := endpoints.Resolve(model.GetProvider(), providers); err != nil {
			return err
		}
	}
	return nil
}

// greetWorkers checks that every service of a run is up, and has the database and the endpoint that the user means.
func (h *host) greetWorkers(ctx context.Context, run *pb.Run, providers endpoints.Settings) error {
	names := append(roleNames(run), scheduler.Name, collector.Name)
	if run.GetBackend() == backendDemo && len(run.GetModels()) > 0 {
		names = append(names, worker.DemoService)
	}
	models := run.GetModels()
	if len(models) == 0 {
		models = []*pb.Model{{Provider: worker.DemoProvider}}
	}
	for _, name := range names {
		for _, model := range models {
			settings, err := h.hello(ctx, name, model)
			if err != nil {
				return err
			}
			if theirs, ok := settings[service.SettingDatabase]; ok && run.GetDatabaseFingerprint() != "" &&
				theirs != run.GetDatabaseFingerprint() {
				return usererr.New("the %s service reads another database than %s: "+
					"put DATABASE_URL=<its URL> in the stack's .env, and start the stack again",
					name, sqltool.Describe(h.databases.UserURL))
			}
			if theirs, ok := settings[service.SettingEndpoint]; ok && model.GetProvider() != worker.DemoProvider {
				if err := sameEndpoint(name, theirs, model, providers); err != nil {
					return err
				}
			}
		}
	}
	return h.greetAgents(ctx, run)
}

// sameEndpoint refuses an endpoint that the user has set if it is not the workers'.
// Where the user set none, theirs stands.
func sameEndpoint(name, theirs string, model *pb.Model, providers endpoints.Settings) error {
	if providers.Endpoint == "" && providers.Get("LLM_ENDPOINT", "OPENAI_BASE_URL") == "" {
		return nil
	}
	ours, err := endpoints.Locate(model.GetProvider(), providers)
	if err == nil && ours.Fingerprint() != theirs {
		return usererr.New("the %s service calls another endpoint than the one at %s: "+
			"put LLM_ENDPOINT=<its URL> in the stack's .env, and start the stack again",
			name, ours.Host())
	}
	return err
}

func (h *host) hello(ctx context.Context, name string, model *pb.Model) (map[string]string, error) {
	patience, cancel := context.WithTimeout(ctx, helloPatience)
	defer cancel()
	hello := &pb.Hello{}
	err := retry.While(patience, func(error) bool { return true }, func() error {
		// A frozen replica must not use up the wait.
		attempt, cancel := context.WithTimeout(patience, time.Second)
		defer cancel()
		return h.bus.Ask(attempt, bus.HelloSubject(name), &pb.Model{Provider: model.GetProvider()}, hello)
	})
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("no %s service answers on this NATS: start one with `masbench serve %s`", name, name)
	}
	return hello.GetSettings(), err
}

// prober tries a model, with the key of whoever will call it.
type prober func(context.Context, *pb.Probe) (*pb.ProbeReply, error)

// probeByWorker has the first of a run's roles that calls a model do the probing.
func (h *host) probeByWorker(run *pb.Run) prober {
	return func(ctx context.Context, probe *pb.Probe) (*pb.ProbeReply, error) {
		variant := run.GetVariants()[slices.IndexFunc(run.GetVariants(), (*pb.Variant).GetCallsModel)]
		reply := &pb.ProbeReply{}
		return reply, h.bus.Ask(ctx, bus.ProbeSubject(variant.GetRoles()[0]), probe, reply)
	}
}

func (probe prober) wire(ctx context.Context, run *pb.Run, model *pb.Model, maxOutputTokens int32) (*pb.Wire, error) {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	asked := &pb.Model{Name: model.GetName(), Provider: model.GetProvider(), Prices: model.GetPrices(), Wire: &pb.Wire{
		Thinking: model.GetWire().GetThinking(), ParallelCalls: run.GetConcurrency(),
	}}
	if run.GetKind() != pb.KindExperiment {
		asked.Wire.ParallelCalls = 1
	}
	reply, err := probe(ctx, &pb.Probe{Model: asked, MaxOutputTokens: maxOutputTokens})
	switch {
	case err != nil:
		return nil, err
	case reply.GetBadSettings():
		return nil, usererr.New("%s", reply.GetError())
	case reply.GetError() != "":
		return nil, errors.New(reply.GetError())
	}
	return reply.GetWire(), nil
}

// fitter fits a run's limits to its models, once they have been probed. It returns warnings.
type fitter func(context.Context, prober) ([]string, error)

// settleModels probes each of a run's models, and records how every variant will call it.
func (a *app) settleModels(ctx context.Context, run *pb.Run, probe prober, fit fitter) error {
	if err := probeModels(ctx, run, probe, run.GetVariants()[0].GetLimits().GetMaxOutputTokens()); err != nil {
		return err
	}
	warnings, err := fit(ctx, probe)
	if err != nil {
		return err
	}
	run.Notes = append(run.Notes, warnings...)
	for _, model := range run.GetModels() {
		a.sayAll("warning", model.GetWire().GetWarnings())
	}
	a.sayAll("warning", warnings)
	return checkCostCap(run)
}

func checkCostCap(run *pb.Run) error {
	if model := plan.Unpriced(run); model != nil && run.GetCap().GetUsd() > 0 {
		return usererr.New("--max-run-cost cannot be kept, since nothing says what %s costs: "+
			"give --input-price and --output-price", model.GetName())
	}
	return nil
}
