package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/proto/pb"
)

// The gateway gives up on a connection sooner than this.
const reachPatience = 15 * time.Second

type outsideFlag struct {
	Agent []string `sep:"none" placeholder:"NAME=URL" help:"Your own agent, as one more variant. Repeat it for several. See docs/agents.md."`
}

// readAgents settles where outside agents are, for this process.
func (f outsideFlag) readAgents(a *app) (err error) {
	a.gateway, err = outside.ReadSettings(a.settings, f.Agent, append(variantNames(), "all"))
	return err
}

// outsideVariants returns the outside agents that --variant can choose: this process's, and a stack's.
func (a *app) outsideVariants(ctx context.Context) (agents []*agent.Design, err error) {
	names := a.gateway.Names()
	h, err := a.newHost("")
	if err != nil {
		return nil, err
	}
	defer h.close()
	if h.onStack() {
		if err := h.connectBus(ctx, "masbench"); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, helloPatience)
		defer cancel()
		hello := &pb.Hello{}
		// A stack need not have a gateway.
		if err := h.bus.Ask(ctx, bus.HelloSubject(outside.Gateway), &pb.Model{}, hello); err != nil &&
			!errors.Is(err, bus.ErrNobody) {
			return nil, err
		}
		names = append(names, outside.NamesIn(hello.GetSettings())...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		agents = append(agents, outside.Design(name))
	}
	return agents, nil
}

// chooseWithAgents returns the variants that --variant names, and the agents that --agent does.
func (a *app) chooseWithAgents(ctx context.Context, flag outsideFlag, names []string) ([]*agent.Design, error) {
	if err := flag.readAgents(a); err != nil {
		return nil, err
	}
	names = slices.Concat(names, a.gateway.Typed)
	if !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(variantNames(), name) }) {
		if idle := a.gateway.Names(); len(idle) > 0 {
			a.say("note: no outside agent takes part; add %s to --variant", strings.Join(idle, " or "))
		}
		return chooseVariants(names)
	}
	agents, err := a.outsideVariants(ctx)
	if err != nil {
		return nil, err
	}
	return chooseVariants(names, agents...)
}

// agentsOf returns the names of a run's outside agents.
func agentsOf(run *pb.Run) (names []string) {
	for _, variant := range run.GetVariants() {
		if slices.Contains(variant.GetRoles(), outside.Gateway) {
			names = slices.Compact(append(names, variant.GetDesign()))
		}
	}
	return names
}

// greetAgents has the gateway that will post a run's trials try each agent's address.
func (h *host) greetAgents(ctx context.Context, run *pb.Run) error {
	for _, name := range agentsOf(run) {
		if h.onStack() {
			hello, err := h.hello(ctx, outside.Gateway, &pb.Model{})
			if err != nil {
				return err
			}
			if err := h.app.gateway.AgreeWith(hello, name); err != nil {
				return err
			}
		} else if slices.Contains(h.app.gateway.Typed, name) {
			h.resumeFlags += fmt.Sprintf(" --agent %s=URL", name)
		}
		if err := h.reachAgent(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) reachAgent(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, reachPatience)
	defer cancel()
	reply := &pb.ProbeReply{}
	if err := h.bus.Ask(ctx, outside.ReachSubject, &pb.Variant{Name: name}, reply); err != nil || reply.GetError() == "" {
		return err
	}
	return usererr.New("%s", reply.GetError())
}

// checkAgents tries a run's agents for `check`, which starts no gateway.
func (h *host) checkAgents(ctx context.Context, run *pb.Run) error {
	if h.onStack() && len(agentsOf(run)) > 0 {
		if err := h.connectBus(ctx, "masbench"); err != nil {
			return err
		}
		return h.greetAgents(ctx, run)
	}
	for _, name := range agentsOf(run) {
		conn, err := h.app.gateway.Connect(ctx, name)
		if err != nil {
			return err
		}
		conn.Close()
	}
	return nil
}
