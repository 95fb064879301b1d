package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/proto/pb"
)

// A local server may have to load its model first, and the model may think for long.
const probeTimeout = 30 * time.Minute

// probeFunc sends the probe for one of a run's models to whoever holds its key.
type probeFunc func(context.Context, *pb.Model, *pb.Probe) (*pb.ProbeReply, error)

// probeByWorker has each model probed by a role that will call it.
func probeByWorker(b *bus.Bus, run *pb.Run) probeFunc {
	return func(ctx context.Context, model *pb.Model, probe *pb.Probe) (*pb.ProbeReply, error) {
		reply := &pb.ProbeReply{}
		for _, variant := range run.GetVariants() {
			for _, role := range variant.GetRoles() {
				if run.ModelFor(variant, role) == model {
					return reply, b.Ask(ctx, bus.ProbeSubject(role), probe, reply)
				}
			}
		}
		return nil, fmt.Errorf("no role calls the model %s", model.GetName())
	}
}

// wire tries a model under an output cap, and returns how requests to it must be written.
func (send probeFunc) wire(ctx context.Context, run *pb.Run, model *pb.Model, outputCap int32) (*pb.Wire, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	asked := proto.CloneOf(model)
	asked.Wire = &pb.Wire{Thinking: model.GetWire().GetThinking(), ParallelCalls: run.GetConcurrency()}
	if run.GetKind() != pb.KindExperiment {
		asked.Wire.ParallelCalls = 1
	}
	tools := slices.ContainsFunc(run.GetVariants(), func(v *pb.Variant) bool {
		return v.GetCallsTools() && slices.Contains(run.ModelsOf(v), model)
	})
	switch reply, err := send(ctx, model, &pb.Probe{Model: asked, MaxOutputTokens: outputCap, Tools: tools}); {
	case err != nil:
		return nil, err
	case reply.GetBadSettings():
		return nil, usererr.New("%s", reply.GetError())
	case reply.GetError() != "":
		return nil, errors.New(reply.GetError())
	default:
		return reply.GetWire(), nil
	}
}

// prober probes each of a run's models once for each output cap that a variant asks about.
type prober struct {
	run     *pb.Run
	send    probeFunc
	results map[probeKey]probeResult
	// largest is each model's largest cap that worked. The run keeps the wire settings of that probe.
	largest map[*pb.Model]int32
}

type probeKey struct {
	model     *pb.Model
	outputCap int32
}

type probeResult struct {
	wire *pb.Wire
	err  error
}

// under returns copies of the models, as they behave under an output cap.
func (p *prober) under(ctx context.Context, models []*pb.Model, outputCap int32) (probed []*pb.Model, err error) {
	for _, model := range models {
		result, known := p.results[probeKey{model, outputCap}]
		if !known {
			result.wire, result.err = p.send.wire(ctx, p.run, model, outputCap)
			p.results[probeKey{model, outputCap}] = result
		}
		if result.err != nil {
			return nil, result.err
		}
		if !known {
			calls := slices.Concat(model.GetWire().GetProbe(), result.wire.GetProbe())
			if outputCap > p.largest[model] {
				p.largest[model], model.Wire = outputCap, result.wire
			}
			model.Wire.Probe, p.run.Scripted = calls, p.run.GetScripted() || result.wire.GetScripted()
		}
		probed = append(probed, &pb.Model{Name: model.GetName(), Wire: result.wire})
	}
	return probed, nil
}

// probeModels records how each of a plan's models is called, and fits the limits to them.
func (c *Client) probeModels(ctx context.Context, p *Plan, send probeFunc) error {
	run := p.Run
	warnings, err := p.fitLimits(ctx, &prober{run, send, map[probeKey]probeResult{}, map[*pb.Model]int32{}})
	if err != nil {
		return err
	}
	var ofModels []string
	for _, variant := range run.GetVariants() {
		for _, model := range run.ModelsOf(variant) {
			wire := model.GetWire()
			ofModels = appendNew(ofModels, wire.GetWarnings()...)
			if isOutside(variant) && wire.Temperature != nil && model.Temperature == nil {
				warnings = appendNew(warnings, fmt.Sprintf(
					"the provider's temperature of %g for %s replaces the one that an outside agent asks for",
					wire.GetTemperature(), model.GetName()))
			}
		}
	}
	run.Notes = appendNew(run.Notes, slices.Concat(p.Raised, warnings)...)
	c.notifyAll(Warning, append(ofModels, warnings...))
	return checkCostCap(run)
}
