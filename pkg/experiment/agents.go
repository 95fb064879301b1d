package experiment

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/proto/pb"
)

// The gateway gives up on a connection sooner than this.
const reachTimeout = 15 * time.Second

func isOutside(variant *pb.Variant) bool { return slices.Contains(variant.GetRoles(), outside.Gateway) }

// agentsOf returns the names of a run's outside agents.
func agentsOf(run *pb.Run) (names []string) {
	for _, variant := range run.GetVariants() {
		if isOutside(variant) {
			names = appendNew(names, variant.GetDesign())
		}
	}
	return names
}

// agentNames returns the outside agents that a run can use: this client's, and a stack's.
func (c *Client) agentNames(ctx context.Context) ([]string, error) {
	agents, err := c.agents()
	if err != nil || !c.OnStack() {
		return agents.Names(), err
	}
	if err := c.connectStack(ctx, "masbench"); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	reply := &pb.Hello{}
	// A stack need not have a gateway.
	err = c.stack.Ask(ctx, bus.HelloSubject(outside.Gateway), &pb.Model{}, reply)
	if err != nil && !errors.Is(err, bus.ErrNobody) {
		return nil, err
	}
	return slices.Sorted(slices.Values(appendNew(agents.Names(), outside.NamesIn(reply.GetSettings())...))), nil
}

// limitAgents gives each variant of an outside agent that agent's concurrency. gateway is that service's settings.
func (c *Client) limitAgents(run *pb.Run, gateway map[string]string) {
	agents, _ := c.agents() // checkAgents reports its error.
	limits := agents.Concurrency(gateway, agentsOf(run), run.GetConcurrency())
	for _, variant := range run.GetVariants() {
		variant.Concurrency = limits[variant.GetDesign()]
	}
}

// CheckAgents tries the address, or looks for the program, of each of a plan's outside agents. It sends and runs
// nothing. Submit does so too.
func (c *Client) CheckAgents(ctx context.Context, p *Plan) error {
	if c.OnStack() && len(agentsOf(p.Run)) > 0 {
		if err := c.connectStack(ctx, "masbench"); err != nil {
			return err
		}
	}
	return c.checkAgents(ctx, c.stack, p.Run)
}

// checkAgents has the gateway on a bus check each agent. With no bus, this process does.
func (c *Client) checkAgents(ctx context.Context, b *bus.Bus, run *pb.Run) error {
	for _, name := range agentsOf(run) {
		if err := c.checkAgent(ctx, b, name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) checkAgent(ctx context.Context, b *bus.Bus, name string) error {
	agents, err := c.agents()
	if err != nil {
		return err
	}
	if b == nil {
		_, err := agents.Check(ctx, name)
		return err
	}
	if c.OnStack() {
		settings, err := c.ServiceSettings(ctx, outside.Gateway)
		if err == nil {
			err = agents.AgreeWith(settings, name)
		}
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	reply := &pb.ProbeReply{}
	if err := b.Ask(ctx, outside.ReachSubject, &pb.Variant{Name: name}, reply); err != nil || reply.GetError() == "" {
		return err
	}
	return usererr.New("%s", reply.GetError())
}
